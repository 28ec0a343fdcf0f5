package io.evenkeel.sample.internals.planner;

import io.evenkeel.key.Key;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.internals.sketch.WeightedKeys;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * All that a planner needs, with every key read by the traffic's spec.
 *
 * @param requests what the user asks for now
 * @param previous the plan to move away from as little as possible
 * @param previousRules its rules
 */
public record PlanningInput(
    int partitions,
    HotKeys hotKeys,
    WeightedKeys traffic,
    NavigableMap<Key, KeyRequest<Key>> requests,
    @Nullable Plan previous,
    NavigableMap<Key, Rule> previousRules) {

  private static final int WEIGHT_SCALE = 10_000;
  private static final double NOT_WORTH_A_MOVE = 1.015;

  boolean hasData() {
    return traffic.total() > 0;
  }

  /** One partition's share of the traffic. */
  double fairShare() {
    return traffic.total() / partitions;
  }

  /** The previous rules that stay: those made by hand, or all if nothing says better. */
  List<Rule> keptRules() {
    return previousRules.values().stream()
        .filter(rule -> !requests.containsKey(rule.key()) && !isFree(rule.key()))
        .toList();
  }

  /** Whether the planner is free to place this key. */
  boolean isFree(Key key) {
    Rule rule = previousRules.get(key);
    return !requests.containsKey(key) && (rule == null || (!rule.byHand() && hasData()));
  }

  /** The indexes in the traffic of free keys above this weight, the heaviest first. */
  List<Integer> freeKeysAbove(double weight) {
    return IntStream.range(0, traffic.size())
        .filter(i -> traffic.own(i) > weight && isFree(traffic.key(i)))
        .boxed()
        .sorted(Comparator.comparingDouble(i -> -traffic.own(i)))
        .toList();
  }

  /** The previous plan, if it does all that the fresh one does and is about as even. */
  public Plan previousOr(Plan fresh) {
    boolean stands =
        previous != null
            && hasData()
            && requests.isEmpty()
            && previous.partitions() == partitions
            && previous.keySpec().equals(fresh.keySpec())
            && measured(previous, Rule.Kind.ISOLATE).equals(measured(fresh, Rule.Kind.ISOLATE))
            && (hotKeys == HotKeys.SPREAD || measured(previous, Rule.Kind.SPREAD).isEmpty())
            && largestSharedLoad(previous) <= NOT_WORTH_A_MOVE * largestSharedLoad(fresh);
    return previous != null && stands ? previous : fresh;
  }

  /** The keys to which a planner, and no user, gave a rule of this kind. */
  public static List<Key> measured(Plan plan, Rule.Kind kind) {
    return plan.rules().stream()
        .filter(r -> r.kind() == kind && !r.byHand())
        .map(Rule::key)
        .toList();
  }

  private double largestSharedLoad(Plan plan) {
    double[] loads = traffic.loads(plan);
    return plan.sharedPartitions().stream().mapToDouble(p -> loads[p]).max().orElseThrow();
  }

  /** A planner's rule that gives each partition its weight of the key: a pin, if there is one. */
  static Rule measuredRule(Key key, SortedMap<Integer, Double> weights) {
    double total = weights.values().stream().mapToDouble(Double::doubleValue).sum();
    List<Integer> scaled = new ArrayList<>();
    weights
        .values()
        .forEach(w -> scaled.add(Math.max(1, (int) Math.round(w / total * WEIGHT_SCALE))));
    if (Collections.min(scaled).equals(Collections.max(scaled))) {
      Collections.fill(scaled, 1);
    }
    Rule.Kind kind = weights.size() == 1 ? Rule.Kind.PIN : Rule.Kind.SPREAD;
    return new Rule(key, kind, List.copyOf(weights.keySet()), scaled, false);
  }

  static Rule isolation(Key key, int partition, boolean byHand) {
    return new Rule(key, Rule.Kind.ISOLATE, List.of(partition), List.of(1), byHand);
  }
}
