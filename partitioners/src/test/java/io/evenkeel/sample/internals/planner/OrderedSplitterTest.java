package io.evenkeel.sample.internals.planner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OrderedSplitterTest {
  @Test
  void aHeavyAtomStandsAloneAndTheOthersAreEvenedOut() {
    OrderedSplitter splitter = new OrderedSplitter(new double[] {9, 1, 1, 1, 1}, new double[3]);
    double cap = splitter.leastCap(13);

    assertThat(cap).isCloseTo(2, within(1e-9));
    assertThat(splitter.cut(cap, splitter.evenly(cap))).containsExactly(1, 3, 5);
  }

  @Test
  void aPreloadedPartitionTakesLess() {
    OrderedSplitter splitter =
        new OrderedSplitter(new double[] {1, 1, 1, 1, 1, 1}, new double[] {4, 0});
    double cap = splitter.leastCap(10);

    assertThat(splitter.cut(cap, splitter.evenly(cap))).containsExactly(1, 6);
  }

  @Test
  void anyChoiceOfCutsGivesTheLeastLargestPartition() {
    Random random = new Random(1);
    for (int round = 0; round < 1000; round++) {
      double[] weights = random.ints(1 + random.nextInt(10), 1, 30).asDoubleStream().toArray();
      int partitions = 1 + random.nextInt(4);
      OrderedSplitter splitter = new OrderedSplitter(weights, new double[partitions]);

      // Weights are whole, so half a unit allows for rounding and admits no other cut.
      int[] ends =
          splitter.cut(
              splitter.leastCap(300) + 0.5,
              (partition, start, earliest, latest) -> random.nextInt(earliest, latest + 1));

      assertThat(ends).isSorted().endsWith(weights.length);
      assertThat(
              IntStream.range(0, partitions)
                  .mapToDouble(p -> Arrays.stream(weights, p == 0 ? 0 : ends[p - 1], ends[p]).sum())
                  .max())
          .hasValue(best(weights, 0, partitions));
    }
  }

  /** The least largest partition, by trying every cut. */
  private static double best(double[] weights, int start, int partitions) {
    return IntStream.rangeClosed(partitions == 1 ? weights.length : start, weights.length)
        .mapToDouble(
            end ->
                Math.max(
                    Arrays.stream(weights, start, end).sum(),
                    partitions == 1 ? 0 : best(weights, end, partitions - 1)))
        .min()
        .orElseThrow();
  }
}
