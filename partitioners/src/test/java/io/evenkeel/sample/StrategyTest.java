package io.evenkeel.sample;

import static io.evenkeel.sample.Workload.TEXT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.evenkeel.key.Key;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.plan.Router;
import io.evenkeel.plan.Rule;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StrategyTest {
  private static final Key HOT = Key.of(TEXT, "key-500-hot");
  private static final Workload UNIFORM = Workload.of(equalKeys("key-", 100_000, 1));
  private static final Workload ONE_HOT = oneHot();

  @Test
  void aPlanFromNoDataIsKafkasPlacement() {
    assertThat(Strategy.hash(12).plan()).isEqualTo(Plan.kafkaDefault(12));
    assertThat(Strategy.hash(12).withHotKeys(HotKeys.SPREAD).plan())
        .isEqualTo(Plan.kafkaDefault(12));
  }

  @Test
  void rangesNeedKeysThatAreNotAllNull() {
    Strategy range = strategy("range", 4);
    KeySummary nulls = range.newSummary();
    nulls.add(Key.of(TEXT, (Object) null), 1);

    assertThatThrownBy(range::plan).hasMessageContaining("no records");
    assertThatThrownBy(() -> range.plan(nulls))
        .hasMessageContaining("Every key in the sample is null");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hash", "range"})
  void fewerKeysThanPartitionsGetOneEach(String by) {
    Workload three = Workload.of(equalKeys("k", 3, 100));
    Workload one = Workload.of(Map.of("k", 1000));

    assertThat(three.loads(three.plan(strategy(by, 8)))).containsOnly(0, 100);
    assertThat(one.loads(one.plan(strategy(by, 8)))).containsOnly(0, 1000);
    assertThat(one.skew(one.plan(strategy(by, 8).withHotKeys(HotKeys.SPREAD)))).isLessThan(1.05);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hash", "range"})
  void anIsolatedKeyIsAloneAndTheOthersAreEven(String by) {
    Plan plan = ONE_HOT.plan(strategy(by, 16).withHotKeys(HotKeys.ISOLATE));
    Router router = plan.router();
    int alone = router.partition(HOT);
    long[] loads = ONE_HOT.loads(plan);

    assertThat(loads[alone]).isEqualTo(40_000);
    assertThat(Stream.of("key-500-hos", "key-500-hot\0", "key-500-").map(k -> Key.of(TEXT, k)))
        .noneMatch(neighbour -> router.partition(neighbour) == alone);
    assertThat(plan.sharedPartitions()).allMatch(p -> loads[p] < 1.08 * 60_000 / 15);
    assertThat(plan.keepsKeyOrder()).isEqualTo(by.equals("range"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"hash", "range"})
  void aHotKeyIsSpreadOverNoMorePartitionsThanItNeeds(String by) {
    Plan plan = ONE_HOT.plan(strategy(by, 16).withHotKeys(HotKeys.SPREAD));

    assertThat(plan.router().partitionsOf(HOT)).hasSizeBetween(7, 8);
    assertThat(plan.rules()).filteredOn(rule -> rule.kind() == Rule.Kind.SPREAD).hasSize(1);
    assertThat(ONE_HOT.skew(plan)).isLessThan(1.03);
  }

  @Test
  void keysThatAThinSampleMissedAlsoMakeRoomForASpreadKey() {
    Strategy strategy = strategy("hash", 12).withHotKeys(HotKeys.SPREAD);
    KeySummary thin = strategy.newSummary();
    ONE_HOT.records().subList(0, 3_000).forEach(key -> thin.add(key, 1));
    Router router = strategy.plan(thin).router();
    long[] loads = ONE_HOT.loads(router.plan());

    assertThat(router.partitionsOf(HOT)).allMatch(p -> loads[p] < 1.05 * 100_000 / 12);
  }

  @Test
  void growingFrom12To16MovesLittleMoreThanAQuarter() {
    Plan before = Strategy.hash(12).withKey(TEXT).plan();
    Strategy grown = Strategy.hash(16).from(before);

    for (Plan after : List.of(UNIFORM.plan(grown), grown.plan())) {
      assertThat(UNIFORM.moved(before, after)).isBetween(0.23, 0.26);
      assertThat(UNIFORM.skew(after)).isLessThan(1.05);
      assertThat(PlanDiff.between(before, after, UNIFORM.summarize(grown)).movedShare())
          .isCloseTo(UNIFORM.moved(before, after), within(0.01));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"hash", "range"})
  void replanningOnTheSameTrafficChangesNothing(String by) {
    for (HotKeys hotKeys : HotKeys.values()) {
      Strategy strategy = strategy(by, 16).withHotKeys(hotKeys);
      Plan plan = ONE_HOT.plan(strategy);

      assertThat(ONE_HOT.plan(strategy.from(plan))).as("%s", hotKeys).isEqualTo(plan);
    }
  }

  @Test
  void aHotKeyIsIsolatedOnAnAddedPartitionAndNoOtherKeyMoves() {
    Plan before = Strategy.hash(12).withKey(TEXT).plan();
    Plan ranges = UNIFORM.plan(strategy("range", 12));
    Map<Plan, Plan> changes =
        Map.of(
            ONE_HOT.plan(Strategy.hash(13).from(before).withHotKeys(HotKeys.ISOLATE)), before,
            Strategy.hash(16).from(before).isolate(HOT).plan(), before,
            Strategy.range(13).from(ranges).isolate(HOT).plan(), ranges);

    changes.forEach(
        (after, old) -> {
          assertThat(after.router().partition(HOT)).isEqualTo(12);
          assertThat(UNIFORM.moved(old, after)).isZero();
        });
  }

  @Test
  void rulesByHandNeedNoSampleAndSurviveReplanning() {
    Plan plan = Strategy.hash(8).withKey("k").pin("a", 3).isolate("b").spread("c", 4).plan();
    Plan replanned = ONE_HOT.plan(Strategy.hash(8).from(plan));

    assertThat(plan.keySpec()).isEqualTo(TEXT);
    assertThat(plan.router().partition(Key.of(TEXT, "a"))).isEqualTo(3);
    assertThat(plan.router().partitionsOf(Key.of(TEXT, "c"))).hasSize(4);
    assertThat(UNIFORM.loads(plan)[plan.router().partition(Key.of(TEXT, "b"))]).isZero();
    assertThat(UNIFORM.moved(Strategy.hash(8).withKey(TEXT).plan(), plan)).isBetween(0.11, 0.14);
    assertThat(replanned.rules()).containsAll(plan.rules());
  }

  @Test
  void rulesByHandTakeTheirPlaceInTheRanges() {
    Plan plan = ONE_HOT.plan(strategy("range", 12).isolate("key-2").spread(HOT, 4));
    Router router = plan.router();

    assertThat(plan.keepsKeyOrder()).isTrue();
    assertThat(ONE_HOT.loads(plan)[router.partition(Key.of(TEXT, "key-2"))]).isEqualTo(10);
    assertThat(router.partitionsOf(HOT)).hasSize(4);
  }

  @Test
  void replanningTreatsHotKeysAsThePreviousPlanDid() {
    Plan spread = ONE_HOT.plan(strategy("hash", 12).withHotKeys(HotKeys.SPREAD));
    Strategy grown = Strategy.hash(16).from(spread);

    assertThat(ONE_HOT.skew(ONE_HOT.plan(grown))).isLessThan(1.05);
    assertThat(ONE_HOT.plan(grown.withHotKeys(HotKeys.WHOLE)).keepsKeysWhole()).isTrue();
  }

  @Test
  void refusesWhatWouldQuietlyDoNothing() {
    Plan ranges = UNIFORM.plan(strategy("range", 12));

    assertThatThrownBy(() -> Strategy.range(16).from(ranges).plan())
        .hasMessageContaining("give a sample");
    assertThatThrownBy(() -> Strategy.hash(4).spread("a", 2).withSubKey("user").plan())
        .hasMessageContaining("would spread nothing");
  }

  @Test
  void namesWhatCannotBeDoneByHand() {
    assertThatThrownBy(() -> Strategy.hash(4).pin("a", 4).plan()).hasMessageContaining("0 to 3");
    assertThatThrownBy(() -> Strategy.hash(4).spread("a", 5).plan()).hasMessageContaining("has 4");
    assertThatThrownBy(() -> Strategy.hash(2).isolate("a").isolate("b").plan())
        .hasMessageContaining("add partitions");
    assertThatThrownBy(() -> Strategy.hash(4).pin("a", 1).isolate("a").plan())
        .hasMessageContaining("two ways");
  }

  @Test
  void equalTenantsGetTwoToAPartitionAndALargeOneASet() {
    Strategy strategy = Strategy.hash(12).withKey("tenant string, order int").groupedBy("tenant");
    KeySummary summary = strategy.newSummary();
    IntStream.range(0, 24)
        .forEach(t -> summary.add(Key.of(strategy.keySpec(), "t" + t), 1000 + t, 0));
    Router router = strategy.plan(summary).router();
    int[] tenants = new int[12];
    IntStream.range(0, 24).forEach(t -> partitionsOf(router, "t" + t).forEach(p -> tenants[p]++));

    summary.add(Key.of(strategy.keySpec(), "large"), 12_000, 0);
    Plan spread = strategy.withHotKeys(HotKeys.SPREAD).plan(summary);

    assertThat(tenants).containsOnly(2);
    assertThat(partitionsOf(spread.router(), "large")).hasSize(4);
    assertThat(spread.keepsKeysWhole()).isTrue();
  }

  @Test
  void balancesBytesWhenAsked() {
    Strategy strategy = strategy("range", 2).withWeight(Weight.BYTES);
    KeySummary summary = strategy.newSummary();
    IntStream.range(0, 10).forEach(i -> summary.add(Key.of(TEXT, "k" + i), i == 0 ? 900 : 100));

    assertThat(summary.loads(strategy.plan(summary), Weight.BYTES)).containsExactly(900, 900);
  }

  @Test
  void anyTrafficGivesASoundPlanOrAClearError() {
    Random random = new Random(12);
    int made = 0;
    for (int round = 0; round < 1500; round++) {
      Strategy strategy = randomStrategy(random, random.nextBoolean() ? "hash" : "range");
      try {
        Plan plan = soundPlan(strategy, random);
        soundPlan(randomStrategy(random, strategy.isRange() ? "range" : "hash").from(plan), random);
        made++;
      } catch (PlanException e) {
        assertThat(e.getMessage())
            .as("round %d", round)
            .containsAnyOf(
                "dd partitions",
                "Cannot spread",
                "two ways",
                "no records",
                "is null",
                "anew",
                "add a partition",
                "give a sample",
                "Cannot pin");
      }
    }
    assertThat(made).isGreaterThan(800);
  }

  private static Strategy randomStrategy(Random random, String by) {
    Strategy strategy =
        strategy(by, 1 + random.nextInt(20))
            .withHotKeys(List.of(HotKeys.values()).get(random.nextInt(3)));
    String key = "k" + random.nextInt(10);
    return switch (random.nextInt(8)) {
      case 0 -> strategy.pin(key, random.nextInt(strategy.partitions()));
      case 1 -> strategy.isolate(key);
      case 2 -> strategy.spread(key, 2 + random.nextInt(2));
      default -> strategy;
    };
  }

  private static Plan soundPlan(Strategy strategy, Random random) {
    KeySummary summary = strategy.newSummary();
    Set<Key> keys = new HashSet<>();
    for (int i = random.nextInt(random.nextBoolean() ? 5 : 60); i > 0; i--) {
      Key key = Key.of(TEXT, random.nextInt(30) == 0 ? null : "k" + random.nextInt(40));
      summary.add(key, 1L << random.nextInt(14), 0);
      keys.add(key);
    }
    Plan plan = strategy.plan(summary);
    Router router = plan.router();

    assertThat(Arrays.stream(summary.loads(plan, Weight.RECORDS)).sum())
        .isCloseTo((double) summary.total(Weight.RECORDS), within(1e-3));
    for (Rule rule : plan.rules()) {
      if (rule.kind() == Rule.Kind.ISOLATE) {
        assertThat(keys)
            .filteredOn(key -> !key.equals(rule.key()) && !(key.isAbsent() && plan.dealsKeyless()))
            .as(plan::toJson)
            .noneMatch(key -> router.partitionsOf(key).containsAll(rule.partitions()));
      }
    }
    if (strategy.isRange() && !keys.isEmpty()) {
      boolean pinned = plan.rules().stream().anyMatch(r -> r.byHand() && r.kind() == Rule.Kind.PIN);
      assertThat(pinned || plan.keepsKeyOrder()).as(plan::toJson).isTrue();
    }
    return plan;
  }

  private static Set<Integer> partitionsOf(Router router, String tenant) {
    Set<Integer> partitions = new HashSet<>();
    for (int order = 0; order < 200; order++) {
      partitions.add(
          router.partition("t", Map.of("tenant", tenant, "order", order), null, null, null));
    }
    return partitions;
  }

  private static Strategy strategy(String by, int partitions) {
    return (by.equals("hash") ? Strategy.hash(partitions) : Strategy.range(partitions))
        .withKey(TEXT);
  }

  private static Map<String, Integer> equalKeys(String prefix, int keys, int count) {
    Map<String, Integer> counts = new HashMap<>();
    IntStream.range(0, keys).forEach(i -> counts.put(prefix + i, count));
    return counts;
  }

  private static Workload oneHot() {
    Map<String, Integer> counts = equalKeys("key-", 6_000, 10);
    counts.put("key-500-hot", 40_000);
    return Workload.of(counts);
  }
}
