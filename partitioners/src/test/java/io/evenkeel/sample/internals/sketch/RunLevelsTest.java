package io.evenkeel.sample.internals.sketch;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.sample.Weight;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunLevelsTest {
  private static final int RESOLUTION = 64;
  private static final int BATCHES = 64;
  private static final int KEYS = 20_000;

  @ParameterizedTest
  @ValueSource(strings = {"uniform", "ascending", "zipf"})
  void ranksAndCountsStayWithinTheDocumentedBound(String order) {
    Random random = new Random(1);
    RunLevels levels = new RunLevels(RESOLUTION);
    RecentKeys batch = new RecentKeys();
    long[] truth = new long[KEYS];
    int total = BATCHES * 4 * RESOLUTION;
    for (int i = 1; i <= total; i++) {
      int key =
          switch (order) {
            case "uniform" -> random.nextInt(KEYS);
            case "ascending" -> i;
            default -> (int) Math.pow(KEYS, random.nextDouble());
          };
      truth[key]++;
      byte[] bytes = ByteBuffer.allocate(Long.BYTES).putLong(key).array();
      if (!batch.increase(bytes, bytes.length, 1, 0)) {
        batch.insert(bytes, bytes.length, 0, 1, 0);
      }
      if (i % (4 * RESOLUTION) == 0) {
        levels.add(batch.drain(RESOLUTION));
      }
    }
    SortedRun run = levels.with(SortedRun.EMPTY);
    long bound = (2L * Integer.numberOfTrailingZeros(BATCHES) + 2) * total / RESOLUTION;

    assertThat(run.error(Weight.RECORDS)).isPositive().isLessThanOrEqualTo(bound);
    long rank = 0;
    for (int i = 0; i < run.size(); i++) {
      int key = (int) ByteBuffer.wrap(run.key(i)).getLong();
      long own = run.own(i, Weight.RECORDS);
      rank += run.gap(i, Weight.RECORDS) + own;
      assertThat(Math.abs(rank - Arrays.stream(truth, 0, key + 1).sum()))
          .isLessThanOrEqualTo(bound);
      assertThat(truth[key]).isBetween(own, own + run.error(Weight.RECORDS));
    }
    assertThat(rank).isEqualTo(total);
  }
}
