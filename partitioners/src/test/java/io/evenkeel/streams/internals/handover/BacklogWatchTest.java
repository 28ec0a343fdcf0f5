package io.evenkeel.streams.internals.handover;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BacklogWatchTest {
  private static final Strategy STRATEGY = Strategy.hash(2).withKey("k string");
  private static final Plan ALL_ON_FIRST =
      new Plan(STRATEGY.keySpec(), 2, new Base.Hash(KeyHash.KAFKA, List.of(0)), List.of(), null);

  private final BacklogWatch watch = new BacklogWatch(STRATEGY);

  @Test
  void plansForABurstThatStillWaits() {
    assertThat(observe(ALL_ON_FIRST, 50_000, 0, 50_000)).isEmpty();
    assertThat(observe(ALL_ON_FIRST, 0, 1000, 50_000)).isEmpty();
    assertThat(observe(ALL_ON_FIRST, 0, 2000, 50_000)).isEmpty();

    Plan relief = observe(ALL_ON_FIRST, 0, 3000, 50_000).orElseThrow();

    assertThat(traffic(50_000).skew(relief, Weight.RECORDS)).isLessThan(1.05);
    for (int interval = 4; interval < 12; interval++) {
      assertThat(observe(relief, 0, 1000L * interval, 50_000)).isEmpty();
    }
  }

  @Test
  void findsABurstBehindLaterTrafficThatWasRead() {
    Plan plan = Plan.hash(KeyHash.KAFKA, STRATEGY.keySpec(), 2);
    List<Queue> queues = List.of(new Queue(0, 20_000, true), new Queue(0, 0, true));
    watch.observe(trafficOn(plan, 0, 50_000), plan, queues, false);
    watch.observe(trafficOn(plan, 1, 10_000), plan, queues, false);
    watch.observe(trafficOn(plan, 1, 10_000), plan, queues, false);

    assertThat(watch.observe(traffic(0), plan, queues, false)).isPresent();
  }

  @Test
  void leavesTheBacklogOfATaskThatWasDownUnderEvenTraffic() {
    Plan plan = Plan.hash(KeyHash.KAFKA, STRATEGY.keySpec(), 2);
    for (int interval = 1; interval < 30; interval++) {
      List<Queue> queues = List.of(new Queue(0, 2000L * interval, true), new Queue(0, 0, true));
      assertThat(watch.observe(traffic(4000), plan, queues, false)).isEmpty();
    }
  }

  @Test
  void plansForTheLatestTrafficWhileSlowStepsHoldTheSendersUp() {
    List<Queue> read = List.of(new Queue(0, 0, true), new Queue(0, 0, true));

    assertThat(
            IntStream.range(0, 4)
                .mapToObj(i -> watch.observe(traffic(900), ALL_ON_FIRST, read, true).isPresent()))
        .containsExactly(false, false, false, true);
  }

  @Test
  void leavesABurstThatWillSoonBeRead() {
    for (int interval = 0; interval <= 5; interval++) {
      assertThat(observe(ALL_ON_FIRST, interval == 0 ? 50_000 : 0, 10_000L * interval, 50_000))
          .isEmpty();
    }
  }

  @Test
  void leavesABacklogThatIsCheaperToProcessThanToMove() {
    for (int interval = 0; interval < 9; interval++) {
      List<Queue> queues = List.of(new Queue(0, 50_000, false), new Queue(0, 0, true));
      assertThat(watch.observe(traffic(interval == 0 ? 50_000 : 0), ALL_ON_FIRST, queues, false))
          .isEmpty();
    }
  }

  private Optional<Plan> observe(Plan active, int records, long position, long end) {
    return watch.observe(
        traffic(records),
        active,
        List.of(new Queue(position, end, true), new Queue(0, 0, false)),
        false);
  }

  private static KeySummary trafficOn(Plan plan, int partition, int records) {
    KeySummary summary = STRATEGY.newSummary();
    IntStream.iterate(0, i -> i + 1)
        .mapToObj(i -> Key.of(STRATEGY.keySpec(), "k" + i))
        .filter(key -> plan.base().partition(key) == partition)
        .limit(100)
        .forEach(key -> summary.add(key, records / 100, 1));
    return summary;
  }

  private static KeySummary traffic(int records) {
    KeySummary summary = STRATEGY.newSummary();
    IntStream.range(0, records)
        .forEach(i -> summary.add(Key.of(STRATEGY.keySpec(), "k" + i % 1000), 1));
    return summary;
  }
}
