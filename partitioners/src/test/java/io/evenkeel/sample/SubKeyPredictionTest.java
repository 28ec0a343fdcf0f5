package io.evenkeel.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.evenkeel.internals.Skew;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubKeyPredictionTest {
  private static final Strategy STRATEGY =
      Strategy.hash(12)
          .withKey("tenant string")
          .withSubKey("value.user bigint")
          .withHotKeys(HotKeys.SPREAD);
  private static final KeySpec USER = STRATEGY.subKey().orElseThrow();

  @ParameterizedTest
  @CsvSource({"2, false", "7, false", "60, false", "1000000, false", "1000000, true"})
  void predictedSkewIsWithinTwoPercentThroughMergingAndStoring(int users, boolean zipf) {
    Random random = new Random(users);
    List<List<Key>> records = new ArrayList<>();
    KeySummary summary = STRATEGY.newSummary();
    for (int part = 0; part < 2; part++) {
      KeySummary half = STRATEGY.newSummary();
      for (int i = 0; i < 100_000; i++) {
        Key tenant =
            Key.of(
                STRATEGY.keySpec(), random.nextInt(10) < 4 ? "acme" : "t" + random.nextInt(2000));
        Key user =
            Key.of(
                USER, zipf ? (long) Math.pow(users, random.nextDouble()) : random.nextLong(users));
        records.add(List.of(tenant, user));
        half.add(tenant, user, 1, 0);
      }
      summary.merge(STRATEGY.readSummary(half.toBytes()));
    }
    Plan plan = STRATEGY.plan(summary);

    long[] loads = new long[12];
    Router router = plan.router();
    records.forEach(record -> loads[router.partition(record.get(0), record.get(1))]++);

    assertThat(summary.hasMeasured(USER)).isTrue();
    assertThat(summary.skew(plan, Weight.RECORDS)).isCloseTo(Skew.of(loads), withinPercentage(2));
  }
}
