package io.evenkeel.cli.analysis;

import io.evenkeel.internals.Skew;
import io.evenkeel.key.Key;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.plan.Rule;
import io.evenkeel.plan.internals.Transition;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import io.evenkeel.sample.internals.planner.PlanningInput;
import io.evenkeel.sample.internals.planner.Rebalancer;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Changes to a plan that move one key and no other, or else as little as they can. */
public final class Amendments {
  /** The skew up to which no key is moved for balance. */
  private static final double EVEN_ENOUGH = 1.1;

  private Amendments() {}

  /** The strategy that keeps a plan's kind, key, hash, sub-key and rules by hand. */
  public static Strategy from(Plan plan, int partitions) {
    return (plan.base() instanceof Base.Range
            ? Strategy.range(partitions)
            : Strategy.hash(partitions))
        .from(plan);
  }

  /** Restores balance. A hot key is spread, unless the plan isolates the ones that it has met. */
  public static Plan balanced(Plan plan, int partitions, KeySummary traffic, Weight weight) {
    Strategy usual = from(plan, partitions).withWeight(weight);
    double evenEnough = evenEnough(partitions, traffic);
    if (Skew.of(traffic.loads(plan, weight), partitions) <= evenEnough) {
      return plan;
    }
    boolean spreads =
        usual.hotKeys() == HotKeys.WHOLE
            && !Rebalancer.hotKeys(traffic, weight, partitions).isEmpty();
    return Rebalancer.replan(
        spreads ? usual.withHotKeys(HotKeys.SPREAD) : usual,
        plan,
        traffic,
        new TreeSet<>(PlanningInput.measured(plan, Rule.Kind.SPREAD)),
        evenEnough);
  }

  /**
   * Restores balance and keeps each key's order. A hot key takes a free partition, for which no
   * other has to wait, unless it can be spread by a sub-key and no backlog stands in the way.
   */
  public static Plan balancedInOrder(
      Plan plan, int partitions, KeySummary traffic, Weight weight, boolean backlog) {
    if (plan.subKey() != null && !backlog) {
      return balanced(plan, partitions, traffic, weight);
    }
    Plan isolating = plan;
    for (Key key : Rebalancer.hotKeys(traffic, weight, partitions)) {
      isolating =
          Transition.inUse(isolating).size() < partitions
              ? isolate(isolating, key, partitions, traffic)
              : isolating;
    }
    double[] loads = traffic.loads(plan, weight);
    double[] shared = plan.sharedPartitions().stream().mapToDouble(p -> loads[p]).toArray();
    boolean even =
        Skew.of(shared, shared.length + partitions - plan.partitions())
            <= evenEnough(partitions, traffic);
    if (!isolating.equals(plan) || (even && !plan.dealsInTurn())) {
      return isolating;
    }
    return plan.subKey() != null
        ? balanced(plan, partitions, traffic, weight)
        : from(plan, partitions).withWeight(weight).withHotKeys(HotKeys.ISOLATE).plan(traffic);
  }

  private static double evenEnough(int partitions, KeySummary traffic) {
    return Math.max(EVEN_ENOUGH, Skew.byChance(partitions, traffic.total(Weight.RECORDS)));
  }

  /** Deals a key evenly over so many of the emptiest shared partitions, or over all of them. */
  public static Plan spread(
      Plan plan, Key key, @Nullable Integer count, KeySummary traffic, Weight weight) {
    Plan rest = release(typed(plan, key), key);
    List<Integer> shared = rest.sharedPartitions();
    int wanted = Objects.requireNonNullElse(count, shared.size());
    if (wanted < 2 || wanted > shared.size()) {
      throw new PlanException(
          "Cannot spread %s over %d partitions: it takes at least 2, and %d are open to it."
              .formatted(key, wanted, shared.size()));
    }
    // Spread over all, the key adds alike to each, and so leaves the others' order.
    double[] loads =
        traffic.loads(rest.withSubKey(null).withRule(Rule.spread(key, shared)), weight);
    return rest.withRule(
        Rule.spread(
            key,
            shared.stream()
                .sorted(Comparator.comparingDouble(p -> loads[p]))
                .limit(wanted)
                .sorted()
                .toList()));
  }

  public static Plan pin(Plan plan, Key key, int partition) {
    return typed(plan, key).withRule(Rule.pin(key, partition));
  }

  /** Takes a free partition of the topic. If there is none, the key's neighbours have to leave. */
  public static Plan isolate(Plan plan, Key key, int partitions, KeySummary traffic) {
    if (plan.rules().stream()
        .anyMatch(rule -> rule.key().equals(key) && rule.kind() == Rule.Kind.ISOLATE)) {
      return plan;
    }
    Plan rest = release(typed(plan, key), key);
    Set<Integer> used = Transition.inUse(rest);
    int free = IntStream.range(0, partitions).filter(p -> !used.contains(p)).findFirst().orElse(-1);
    if (free >= 0) {
      return Rebalancer.widened(rest, Math.max(rest.partitions(), free + 1))
          .withRule(Rule.isolate(key, free));
    }
    Strategy clearing = from(rest, rest.partitions()).isolate(key);
    return clearing.isRange() ? clearing.plan(traffic) : clearing.plan();
  }

  /**
   * Undoes a key's rule. If the last version did nothing but add it, that is the version before;
   * otherwise the key goes where the plan's base puts it.
   */
  public static Plan undo(Plan plan, Key key, @Nullable Plan before) {
    Rule rule =
        plan.rules().stream()
            .filter(each -> each.key().equals(key))
            .findAny()
            .orElseThrow(
                () ->
                    new PlanException(
                        "The plan has no rule for %s, so there is nothing to release."
                            .formatted(key)));
    Plan rest = release(plan, key);
    boolean onlyAdded =
        before != null
            && before.rules().stream()
                .noneMatch(old -> old.key().equals(key) && (old.byHand() || !rule.byHand()))
            && release(before, key).rules().equals(rest.rules())
            && (before.base().equals(plan.base())
                || (rule.kind() == Rule.Kind.ISOLATE && before.keySpec().equals(plan.keySpec())))
            && (Objects.equals(before.subKey(), plan.subKey())
                || rest.withSubKey(before.subKey()).placesAlike(rest));
    return before != null && onlyAdded ? before : rest;
  }

  private static Plan release(Plan plan, Key key) {
    return new Plan(
        plan.keySpec(),
        plan.partitions(),
        plan.base(),
        plan.rules().stream().filter(rule -> !rule.key().equals(key)).toList(),
        plan.subKey(),
        plan.formats());
  }

  /** A plan with no rule may leave its types open, and one with a rule may not. */
  private static Plan typed(Plan plan, Key key) {
    return new Plan(
        key.spec(), plan.partitions(), plan.base(), plan.rules(), plan.subKey(), plan.formats());
  }
}
