package io.evenkeel.internals;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;

/** Skew: the largest partition's load over the mean of all partitions, empty ones included. */
public final class Skew {
  /** Partitions count as even up to this skew. */
  public static final double EVEN = 1.2;

  /** How seldom even traffic may be taken for skewed. */
  private static final double FALSE_ALARMS = 0.01;

  private Skew() {}

  /** The skew of one load for each partition; 1 if there is no traffic. */
  public static double of(long[] loads) {
    return of(Arrays.stream(loads).asDoubleStream().toArray(), loads.length);
  }

  /** The skew that even traffic may show on so few records, by Bernstein's inequality. */
  public static double byChance(int partitions, long records) {
    double tail = Math.log(partitions / FALSE_ALARMS) * partitions / (double) records;
    return 1 + Math.sqrt(2 * tail) + 2 * tail / 3;
  }

  /** The skew over that many partitions, of which those past the loads are empty. */
  public static double of(double[] loads, int partitions) {
    DoubleSummaryStatistics all = Arrays.stream(loads).summaryStatistics();
    return all.getSum() == 0 ? 1 : all.getMax() * partitions / all.getSum();
  }
}
