package io.evenkeel.cli;

import static java.util.stream.Collectors.joining;

import io.evenkeel.cli.source.KeyText;
import io.evenkeel.cli.terminal.Table;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.PlanDiff;
import io.evenkeel.sample.Weight;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
    lines.addAll(caveats(plan, keys));
    if (previous != null && previous.keySpec().readsValue() == plan.keySpec().readsValue()) {
      try {
        lines.addAll(lines(PlanDiff.between(previous, plan, keys, weight), weight));
      } catch (KeyException otherColumns) {
        lines.add("The previous plan reads other columns, so most keys may move.");
      }
    }
    return lines;
  }

  /** What a prediction for this traffic rests on, and what it may have missed. */
  static List<String> caveats(Plan plan, KeySummary keys) {
    List<String> lines = new ArrayList<>();
    KeySpec subKey = plan.subKey();
    if (subKey != null
        && !keys.hasMeasured(subKey)
        && plan.rules().stream().anyMatch(r -> r.partitions().size() > 1)) {
      lines.add(
          Text.safe(
              "The sub-key %s could not be read there, so that holds only if each spread key has many values of it, none of them heavy."
                  .formatted(subKey)));
    }
    if (plan.keySpec().equals(keys.spec())) {
      lines.addAll(unseenKeys(plan, keys));
    }
    return lines;
  }

  static List<String> fromAndTo(Plan before, Plan after) {
    List<String> lines =
        new ArrayList<>(List.of("From " + describe(before), "To   " + describe(after)));
    changes(before, after, MOVES_LISTED).forEach(change -> lines.add("     " + change));
    if (before.keepsKeyOrder() && after.base() instanceof Base.Range && !after.keepsKeyOrder()) {
      lines.add("     the partitions are no longer in key order");
    }
    return lines;
  }

  /** What differs that {@link #describe} may not show, with up to so many rules. */
  static List<String> changes(Plan before, Plan after, int rulesListed) {
    List<String> changes = new ArrayList<>();
    if (!Objects.equals(before.subKey(), after.subKey())) {
      changes.add(
          Text.safe(
              "sub-key %s, was %s"
                  .formatted(
                      Objects.toString(after.subKey(), "none"),
                      Objects.toString(before.subKey(), "none"))));
    }
    if (!before.base().equals(after.base())
        && before.base().toString().equals(after.base().toString())) {
      changes.add(after.base() instanceof Base.Range ? "other bounds" : "other slots");
    }
    Set<Rule> old = Set.copyOf(before.rules());
    Set<Key> ruled = after.rules().stream().map(Rule::key).collect(Collectors.toSet());
    List<String> rules =
        Stream.concat(
                after.rules().stream()
                    .filter(rule -> !old.contains(rule))
                    .map(
                        rule ->
                            "%s %s on %s"
                                .formatted(
                                    rule.kind(),
                                    KeyText.shown(rule.key()),
                                    few(rule.partitions()))),
                before.rules().stream()
                    .filter(rule -> !ruled.contains(rule.key()))
                    .map(rule -> "release " + KeyText.shown(rule.key())))
            .toList();
    changes.addAll(rules.subList(0, Math.min(rulesListed, rules.size())));
    if (rules.size() > rulesListed) {
      changes.add(Text.count(rules.size() - rulesListed, "more rule"));
    }
    return changes;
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
