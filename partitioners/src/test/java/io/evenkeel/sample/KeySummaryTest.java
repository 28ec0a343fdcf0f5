package io.evenkeel.sample;

import static io.evenkeel.sample.Weight.BYTES;
import static io.evenkeel.sample.Weight.RECORDS;
import static io.evenkeel.sample.Workload.TEXT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class KeySummaryTest {
  private static final Workload ZIPF = Workload.zipf(1_000_000, 400_000, 8);
  private static final Strategy HASH = Strategy.hash(12).withKey(TEXT);
  private static final Strategy RANGE = Strategy.range(12).withKey(TEXT);

  @Test
  void theTrueWeightOfAHeavyKeyLiesWithinItsBounds() {
    KeySummary summary = ZIPF.summarize(RANGE);

    assertThat(summary.isExact()).isFalse();
    assertThat(summary.heaviest(RECORDS, 5))
        .hasSize(5)
        .allSatisfy(
            heavy -> {
              long truth = Collections.frequency(ZIPF.records(), heavy.key());
              assertThat(truth).isBetween(heavy.atLeast(), heavy.atMost());
              assertThat(heavy.atMost() - heavy.atLeast()).isLessThan(400);
            });
  }

  @Test
  void findsAKeyThatIsHeavyOnlyInBytes() {
    KeySummary summary = RANGE.newSummary();
    for (int i = 0; i < 200_000; i++) {
      summary.add(
          Key.of(TEXT, i % 20_000 == 0 ? "video" : "k" + i), i % 20_000 == 0 ? 200_000 : 10);
    }

    assertThat(summary.heaviest(BYTES, 1).get(0).key()).isEqualTo(Key.of(TEXT, "video"));
    assertThat(summary.heaviest(BYTES, 1).get(0).atLeast()).isEqualTo(2_000_000);
  }

  @Test
  void countsAKeyThatTurnsHotAfterALongRunOfDistinctOnes() {
    KeySummary summary = HASH.newSummary();
    for (int i = 0; i < 300_000; i++) {
      summary.add(Key.of(TEXT, i >= 100_000 && i % 2 == 0 ? "hot" : "k" + i), 3);
    }

    assertThat(summary.heaviest(RECORDS, 1).get(0).atLeast()).isEqualTo(100_000);
    assertThat(Arrays.stream(summary.loads(RANGE.plan(summary), BYTES)).sum()).isEqualTo(900_000);
  }

  @Test
  void predictsTheSkewThatRoutingGives() {
    KeySummary summary = ZIPF.summarize(HASH);
    for (Strategy strategy : List.of(HASH, RANGE)) {
      for (HotKeys hotKeys : HotKeys.values()) {
        Plan plan = strategy.withPartitions(24).withHotKeys(hotKeys).plan(summary);

        assertThat(summary.skew(plan, RECORDS)).isCloseTo(ZIPF.skew(plan), withinPercentage(2));
      }
    }
  }

  @Test
  void mergedSummariesWeighUnequalPartsByTheirRecords() {
    KeySummary merged = RANGE.newSummary();
    List<Key> sorted = ZIPF.records().stream().sorted().toList();
    int[] cuts = {0, 0, 100, 50_000, sorted.size()};
    for (int part = 1; part < cuts.length; part++) {
      KeySummary summary = RANGE.newSummary();
      sorted.subList(cuts[part - 1], cuts[part]).forEach(key -> summary.add(key, 10));
      merged.merge(RANGE.readSummary(summary.toBytes()));
    }

    assertThat(merged.total(RECORDS)).isEqualTo(400_000);
    assertThat(ZIPF.skew(RANGE.plan(merged))).isLessThan(1.01 * ZIPF.bestContiguous(12));
  }

  @Test
  void theSameRecordsGiveTheSamePlanHoweverOftenTheSummaryIsRead() {
    KeySummary watched = HASH.newSummary();
    for (int i = 0; i < ZIPF.records().size(); i++) {
      watched.add(ZIPF.records().get(i), 10);
      if (i % 70_000 == 0) {
        HASH.plan(watched);
      }
    }

    assertThat(RANGE.plan(watched).toJson()).isEqualTo(ZIPF.plan(RANGE).toJson());
    assertThat(HASH.plan(watched).toJson()).isEqualTo(ZIPF.plan(HASH).toJson());
  }

  @Test
  void longKeysTakeBoundedSpaceAndStillBalance() {
    Random random = new Random(9);
    KeySummary summary = RANGE.newSummary();
    for (int i = 0; i < 20_000; i++) {
      summary.add(Key.of(TEXT, "x".repeat(2_000) + random.nextInt()), 1);
    }

    assertThat(summary.distinctKeys()).isLessThan(12_000);
    assertThat(summary.skew(RANGE.plan(summary), RECORDS)).isLessThan(1.02);
    assertThatThrownBy(() -> summary.add(Key.of(TEXT, "x".repeat(40_000)), 1))
        .hasMessageContaining("up to 32768");
    assertThat(summary.total(RECORDS)).isEqualTo(20_000);
  }

  @Test
  void learnsTypesFromTheKeysAndRefusesAChange() {
    KeySummary summary = Strategy.range(2).newSummary();
    summary.add(Key.of(KeySpec.WHOLE_KEY, 1L), 1);

    assertThat(summary.spec()).hasToString("* bigint");
    assertThatThrownBy(() -> summary.add(Key.of(KeySpec.WHOLE_KEY, "a"), 1))
        .hasMessageContainingAll("bigint", "string", "Declare its type");
  }

  @Test
  void tellsGrowingKeysFromSteadyOnes() {
    Random random = new Random(10);
    IntFunction<String> origin = i -> "airport-" + random.nextInt(200);

    assertThat(summarize("k", i -> new Object[] {new UUID(i, random.nextLong())}).growth())
        .hasValueSatisfying(g -> assertThat(g.advice()).contains("last partition", "by hash"));
    assertThat(summarize("k desc", i -> new Object[] {i}).growth())
        .hasValueSatisfying(g -> assertThat(g.last()).isFalse());
    assertThat(summarize("date, origin", i -> new Object[] {i / 50, origin.apply(i)}).growth())
        .hasValueSatisfying(g -> assertThat(g.advice()).contains("\"origin string, date int\""));
    assertThat(summarize("origin, date", i -> new Object[] {origin.apply(i), i}).growth())
        .isEmpty();
    assertThat(summarize("k", i -> new Object[] {"one"}).growth()).isEmpty();
  }

  @Test
  void aStoredSummaryOfFormat1StillOpens() throws IOException {
    try (InputStream in = getClass().getResourceAsStream("summary-format-1.bin")) {
      KeySummary summary = HASH.readSummary(in.readAllBytes());

      assertThat(summary.total(BYTES)).isEqualTo(75);
      assertThat(summary.keyless(RECORDS)).isEqualTo(1);
      assertThat(summary.heaviest(RECORDS, 9))
          .containsExactly(
              new HeavyKey(Key.of(TEXT, "ORD"), 5, 5), new HeavyKey(Key.of(TEXT, "ATL"), 2, 2));
      assertThat(Arrays.stream(summary.loads(Plan.kafkaDefault(12), RECORDS)).sum())
          .isCloseTo(8, withinPercentage(0.001));
    }
  }

  @Test
  void refusesDamagedAndForeignSummaries() {
    byte[] bytes = Workload.zipf(100, 1000, 1).summarize(HASH).toBytes();
    byte[] truncated = Arrays.copyOf(bytes, bytes.length - 1);
    byte[] altered = bytes.clone();
    altered[bytes.length - 20] ^= 0x55;
    byte[] newer = bytes.clone();
    newer[0] = 3;

    assertThatThrownBy(() -> HASH.readSummary(truncated)).hasMessageContaining("damaged");
    assertThatThrownBy(() -> HASH.readSummary(altered)).hasMessageContaining("damaged");
    assertThatThrownBy(() -> HASH.readSummary(newer)).hasMessageContaining("newer release");
    assertThatThrownBy(() -> HASH.withKey("k int").readSummary(bytes))
        .hasMessageContaining("cannot be merged");
  }

  /** Through a merge and the stored form, as the sampler's are. */
  private static KeySummary summarize(String spec, IntFunction<Object[]> values) {
    Strategy strategy = Strategy.range(12).withKey(spec);
    KeySummary summary = strategy.newSummary();
    for (int i = 0; i < 5_000; i++) {
      summary.add(Key.of(strategy.keySpec(), values.apply(i)), 1);
    }
    return strategy.readSummary(summary.toBytes());
  }
}
