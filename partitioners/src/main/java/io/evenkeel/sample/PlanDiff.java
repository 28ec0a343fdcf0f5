package io.evenkeel.sample;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.internals.Rekey;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import io.evenkeel.plan.Rule;
import io.evenkeel.sample.internals.sketch.WeightedKeys;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleBinaryOperator;

/**
 * What replacing one plan by another would do to some traffic.
 *
 * @param movedShare the part of the traffic, from 0 to 1, that would go to another partition
 * @param heaviestMoves up to ten of the keys that move, the heaviest first
 */
public record PlanDiff(
    double movedShare, List<Move> heaviestMoves, double skewBefore, double skewAfter) {
  private static final int MOVES_SHOWN = 10;

  /** A key that moves, and its part of all traffic. */
  public record Move(Key key, double share, List<Integer> from, List<Integer> to) {}

  public PlanDiff {
    heaviestMoves = List.copyOf(heaviestMoves);
  }

  /** Compares the plans by records. */
  public static PlanDiff between(Plan before, Plan after, KeySummary summary) {
    return between(before, after, summary, Weight.RECORDS);
  }

  /**
   * Compares the plans. Records with no key have nowhere to move from, and count as staying.
   *
   * @throws KeyException if a plan reads columns that the summary lacks
   */
  public static PlanDiff between(Plan before, Plan after, KeySummary summary, Weight weight) {
    WeightedKeys traffic = summary.traffic(weight, before.dealsKeyless() || after.dealsKeyless());
    double total = Math.max(1, traffic.total());
    Router from = before.router();
    Router to = after.router();
    double moved = 0;
    List<Move> moves = new ArrayList<>();
    for (int i = 0; i < traffic.size(); i++) {
      Key key = traffic.key(i);
      Key old = Rekey.to(before.keySpec(), key);
      Key now = Rekey.to(after.keySpec(), key);
      if (before.base().partition(old) != after.base().partition(now)) {
        moved += traffic.gap(i);
      }
      Map<Integer, Double> oldShares = shares(from, old);
      Map<Integer, Double> newShares = shares(to, now);
      boolean redealt =
          oldShares.size() > 1
              && newShares.size() > 1
              && !Objects.equals(before.subKey(), after.subKey());
      if (redealt || !oldShares.equals(newShares)) {
        // Under another sub-key, a record stays only by chance.
        moved +=
            traffic.own(i)
                * (1 - overlap(oldShares, newShares, redealt ? (a, b) -> a * b : Math::min));
        moves.add(
            new Move(key, traffic.own(i) / total, from.partitionsOf(old), to.partitionsOf(now)));
      }
    }
    moves.sort(Comparator.comparingDouble(move -> -move.share()));
    return new PlanDiff(
        moved / total,
        moves.subList(0, Math.min(MOVES_SHOWN, moves.size())),
        summary.skew(before, weight),
        summary.skew(after, weight));
  }

  private static Map<Integer, Double> shares(Router router, Key key) {
    Rule rule = router.ruleOf(key).orElse(null);
    if (rule == null) {
      return Map.of(router.plan().base().partition(key), 1.0);
    }
    Map<Integer, Double> shares = new HashMap<>();
    double[] parts = rule.shares();
    for (int i = 0; i < parts.length; i++) {
      shares.put(rule.partitions().get(i), parts[i]);
    }
    return shares;
  }

  private static double overlap(
      Map<Integer, Double> a, Map<Integer, Double> b, DoubleBinaryOperator stays) {
    return a.entrySet().stream()
        .mapToDouble(
            share -> stays.applyAsDouble(share.getValue(), b.getOrDefault(share.getKey(), 0.0)))
        .sum();
  }
}
