package io.evenkeel.benchmarks.operators;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Suite;
import java.io.IOException;
import java.util.Random;

/** A sum over keys that hardly repeat, where the combiner should step aside. */
public final class UniformSumSuite implements Suite {
  private static final int KEYS = 2_000_000;

  @Override
  public void run(Report report) throws IOException {
    Random random = new Random(1);
    Sums sums = Sums.byValue(new Race(), KEYS, () -> "key" + random.nextInt(KEYS));
    sums.warmUp(Sums.AT_LEAST_ONCE, KEYS / 4);
    sums.report(report, "sum over 2 million uniform keys", Sums.AT_LEAST_ONCE, 0.95);
  }
}
