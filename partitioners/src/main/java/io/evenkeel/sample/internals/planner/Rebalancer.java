package io.evenkeel.sample.internals.planner;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.sample.HeavyKey;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Restores balance with the fewest moves.
 *
 * <p>A planner makes room for a hot key by moving others. But a key that is dealt evenly over every
 * partition needs no room: no other key moves, and the partitions stay even when it grows, cools or
 * takes turns with another. So under a hash that is tried first, and others move only if it is not
 * enough.
 */
public final class Rebalancer {
  private Rebalancer() {}

  /**
   * The plan for this traffic.
   *
   * @param kept the keys that stay spread, though they may not be hot now
   * @param evenEnough the skew up to which no other key is moved
   */
  public static Plan replan(
      Strategy strategy, Plan from, KeySummary traffic, Set<Key> kept, double evenEnough) {
    if (!spreadsEverywhere(strategy) || from.partitions() > strategy.partitions()) {
      return strategy.from(from).plan(traffic);
    }
    Plan start = strategy.from(from).plan();
    Set<Key> held = new TreeSet<>(kept);
    List<Rule> rules = new ArrayList<>(start.rules());
    List<Key> hot = hotKeys(traffic, strategy.weight(), strategy.partitions());
    KeySpec spec = hot.isEmpty() ? start.keySpec() : traffic.spec().untypedAsString();
    for (Key key : hot) {
      if (start.sharedPartitions().size() > 1
          && rules.stream()
              .noneMatch(
                  rule ->
                      rule.key().equals(key)
                          && (rule.byHand() || rule.kind() == Rule.Kind.ISOLATE))) {
        rules.removeIf(rule -> rule.key().equals(key));
        rules.add(marked(Rule.spread(key, start.sharedPartitions()), false));
        held.add(key);
      }
    }
    rules.removeIf(
        rule -> rule.kind() == Rule.Kind.SPREAD && !rule.byHand() && !held.contains(rule.key()));
    Plan amended =
        new Plan(spec, start.partitions(), start.base(), rules, start.subKey(), start.formats());
    if (traffic.skew(amended, strategy.weight()) <= evenEnough) {
      return amended;
    }
    held.retainAll(PlanningInput.measured(amended, Rule.Kind.SPREAD));
    // A planner leaves alone only what was placed by hand.
    return marked(strategy.from(marked(amended, held, true)).plan(traffic), held, false);
  }

  /** A range plan keeps its keys in order, so it deals a key over neighbours only. */
  public static boolean spreadsEverywhere(Strategy strategy) {
    return !strategy.isRange() && strategy.hotKeys() == HotKeys.SPREAD;
  }

  /** The keys that surely have more than one partition's share, the heaviest first. */
  public static List<Key> hotKeys(KeySummary traffic, Weight weight, int partitions) {
    return traffic.heaviest(weight, partitions).stream()
        .filter(heavy -> (double) heavy.atLeast() * partitions > (double) traffic.total(weight))
        .map(HeavyKey::key)
        .toList();
  }

  private static Plan marked(Plan plan, Set<Key> keys, boolean byHand) {
    List<Rule> rules =
        plan.rules().stream()
            .map(rule -> keys.contains(rule.key()) ? marked(rule, byHand) : rule)
            .toList();
    return new Plan(
        plan.keySpec(), plan.partitions(), plan.base(), rules, plan.subKey(), plan.formats());
  }

  private static Rule marked(Rule rule, boolean byHand) {
    return new Rule(rule.key(), rule.kind(), rule.partitions(), rule.weights(), byHand);
  }

  /** The same placement, in a plan that may use this many partitions. */
  public static Plan widened(Plan plan, int partitions) {
    return new Plan(
        plan.keySpec(), partitions, plan.base(), plan.rules(), plan.subKey(), plan.formats());
  }
}
