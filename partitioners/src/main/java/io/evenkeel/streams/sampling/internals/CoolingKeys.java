package io.evenkeel.streams.sampling.internals;

import io.evenkeel.key.Key;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.internals.planner.PlanningInput;
import io.evenkeel.sample.internals.planner.Rebalancer;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Hysteresis for hot keys: a key that was spread or isolated keeps its rule for ten minutes after
 * it was last hot, so that keys which take turns do not cause a version at each turn.
 */
final class CoolingKeys {
  private static final Duration COOL_OFF = Duration.ofMinutes(10);

  private record Heat(Instant at, double share) {}

  private final Strategy strategy;
  private final Map<Key, Heat> keys = new TreeMap<>();

  CoolingKeys(Strategy strategy) {
    this.strategy = strategy;
  }

  /** Notes which of the keys that a plan treats as hot still are. */
  void observe(Plan plan, KeySummary traffic, Instant now) {
    Set<Key> ruled = new TreeSet<>(PlanningInput.measured(plan, Rule.Kind.SPREAD));
    ruled.addAll(PlanningInput.measured(plan, Rule.Kind.ISOLATE));
    keys.keySet().removeIf(key -> !key.spec().equals(plan.keySpec()));
    keys.keySet().retainAll(ruled);
    ruled.forEach(key -> keys.putIfAbsent(key, new Heat(now, 0)));
    if (!ruled.isEmpty()) {
      shares(traffic)
          .forEach(
              (key, share) -> {
                if (share * strategy.partitions() > 1) {
                  keys.computeIfPresent(
                      key, (same, old) -> new Heat(now, Math.max(share, old.share())));
                }
              });
    }
  }

  /** A plan for this traffic, in which the keys that are cooling keep their rules. */
  Plan replan(Plan from, KeySummary traffic, double evenEnough, Instant now) {
    Map<Key, Heat> cooling = new TreeMap<>(keys);
    cooling.values().removeIf(heat -> heat.at().plus(COOL_OFF).isBefore(now));
    boolean needsWeight = !cooling.isEmpty() && !Rebalancer.spreadsEverywhere(strategy);
    return Rebalancer.replan(
        strategy,
        from,
        needsWeight ? asIfHot(traffic, cooling) : traffic,
        cooling.keySet(),
        evenEnough);
  }

  /** The traffic, with each of these keys as heavy beside the rest as it was when hot. */
  private KeySummary asIfHot(KeySummary traffic, Map<Key, Heat> cooling) {
    Map<Key, Double> shares = shares(traffic);
    double total = (double) traffic.total(strategy.weight());
    double rest =
        total
            * (1
                - cooling.keySet().stream()
                    .mapToDouble(key -> shares.getOrDefault(key, 0.0))
                    .sum());
    KeySummary both = strategy.newSummary();
    both.merge(traffic);
    cooling.forEach(
        (key, heat) -> {
          double share = Math.min(heat.share(), 0.99);
          long missing =
              Math.round(rest * share / (1 - share) - total * shares.getOrDefault(key, 0.0));
          if (missing > 0) {
            both.add(key, missing, missing);
          }
        });
    return both;
  }

  private Map<Key, Double> shares(KeySummary traffic) {
    Map<Key, Double> shares = new TreeMap<>();
    double total = (double) traffic.total(strategy.weight());
    traffic
        .heaviest(strategy.weight(), 2 * strategy.partitions())
        .forEach(heavy -> shares.put(heavy.key(), (double) heavy.atLeast() / total));
    return shares;
  }
}
