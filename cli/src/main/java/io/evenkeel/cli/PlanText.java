package io.evenkeel.cli;

import static java.util.stream.Collectors.joining;

import io.evenkeel.cli.source.KeyText;
import io.evenkeel.cli.terminal.Table;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.PlanDiff;
import io.evenkeel.sample.Weight;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Plans and their differences in a few lines, safe for a terminal. */
final class PlanText {
  private static final int MOVES_LISTED = 5;
  private static final int PARTITIONS_LISTED = 8;

  private PlanText() {}

  static String describe(Plan plan) {
    return Text.safe(plan.toString());
  }

  /** What a new plan would do to the traffic that it was made for. */
  static List<String> outlook(@Nullable Plan previous, Plan plan, KeySummary keys, Weight weight) {
    long records = keys.total(Weight.RECORDS);
    if (records == 0) {
      return List.of("There were no records, so it balances nothing.");
    }
    List<String> lines = new ArrayList<>();
    lines.add(
        "Skew %s by %s, predicted from %s."
            .formatted(Text.ratio(keys.skew(plan, weight)), weight, Text.count(records, "record")));
    if (plan.subKey() != null && plan.rules().stream().anyMatch(r -> r.partitions().size() > 1)) {
      lines.add(
          Text.safe(
              "That holds only if each spread key has many values of %s, none of them heavy."
                  .formatted(plan.subKey())));
    }
    lines.addAll(unseenKeys(plan, keys));
    if (previous != null && previous.keySpec().readsValue() == plan.keySpec().readsValue()) {
      try {
        lines.addAll(lines(PlanDiff.between(previous, plan, keys, weight), weight));
      } catch (KeyException otherColumns) {
        lines.add("The previous plan reads other columns, so most keys may move.");
      }
    }
    return lines;
  }

  /** A rule by hand for a key that never occurs is often one for a key of another type. */
  private static List<String> unseenKeys(Plan plan, KeySummary keys) {
    Set<Key> unseen = new TreeSet<>();
    plan.rules().stream().filter(Rule::byHand).forEach(rule -> unseen.add(rule.key()));
    if (!unseen.isEmpty()) {
      keys.heaviest(Weight.RECORDS, keys.distinctKeys()).forEach(held -> unseen.remove(held.key()));
    }
    return unseen.stream()
        .map(KeyText::shown)
        .map(
            "The key %s is rare or absent in the source. If keys are not text, give --key a type."
                ::formatted)
        .toList();
  }

  static String summary(PlanDiff diff, Weight weight) {
    return "Moves %s of the %s. Skew goes from %s to %s."
        .formatted(
            Text.percent(diff.movedShare()),
            weight,
            Text.ratio(diff.skewBefore()),
            Text.ratio(diff.skewAfter()));
  }

  static List<String> lines(PlanDiff diff, Weight weight) {
    List<String> lines = new ArrayList<>(List.of(summary(diff, weight)));
    if (!diff.heaviestMoves().isEmpty()) {
      Table moves = new Table("lrll").row("heaviest keys moved", "share", "from", "to");
      for (PlanDiff.Move move : diff.heaviestMoves().stream().limit(MOVES_LISTED).toList()) {
        moves.row(
            KeyText.shown(move.key()),
            Text.percent(move.share()),
            few(move.from()),
            few(move.to()));
      }
      lines.addAll(moves.lines());
    }
    return lines;
  }

  static String all(List<Integer> partitions) {
    return partitions.stream().map(String::valueOf).collect(joining(","));
  }

  private static String few(List<Integer> partitions) {
    return partitions.size() <= PARTITIONS_LISTED
        ? all(partitions)
        : partitions.size() + " partitions";
  }
}
