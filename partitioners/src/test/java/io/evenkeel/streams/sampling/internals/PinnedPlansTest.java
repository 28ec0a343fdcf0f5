package io.evenkeel.streams.sampling.internals;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.key.Key;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PinnedPlansTest {
  private static final Strategy PLAIN = Strategy.hash(6).withKey("page string");

  @Test
  void findsNoDifferenceFromTheStrategyThatMadeThePlan() {
    for (Strategy strategy :
        List.of(
            PLAIN,
            PLAIN.withHotKeys(HotKeys.SPREAD),
            PLAIN.withHotKeys(HotKeys.ISOLATE),
            PLAIN.spread("hot", 3).pin("a", 0).isolate("b"))) {
      assertThat(PinnedPlans.difference(planOf(strategy), strategy)).as("%s", strategy).isEmpty();
    }
  }

  @Test
  void namesWhatTheCodeNowAsksFor() {
    assertThat(PinnedPlans.difference(planOf(PLAIN), PLAIN.withHotKeys(HotKeys.SPREAD)))
        .contains("its hot keys are handled as whole");
    assertThat(PinnedPlans.difference(planOf(PLAIN.withHotKeys(HotKeys.SPREAD)), PLAIN))
        .contains("its hot keys are handled as spread");
    assertThat(PinnedPlans.difference(planOf(PLAIN.spread("hot", 3)), PLAIN.spread("hot", 4)))
        .get()
        .asString()
        .contains("by hand");
    assertThat(PinnedPlans.difference(planOf(PLAIN), PLAIN.withPartitions(12)))
        .get()
        .asString()
        .contains("partitions");
  }

  private static Plan planOf(Strategy strategy) {
    KeySummary summary = strategy.newSummary();
    summary.add(Key.of(strategy.keySpec(), "hot"), 1000, 0);
    IntStream.range(0, 1000).forEach(i -> summary.add(Key.of(strategy.keySpec(), "k" + i), 1, 0));
    return strategy.plan(summary);
  }
}
