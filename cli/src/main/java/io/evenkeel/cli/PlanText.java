package io.evenkeel.cli;

import static java.util.stream.Collectors.joining;

import io.evenkeel.cli.source.KeyText;
import io.evenkeel.examples.terminal.Table;
import io.evenkeel.examples.terminal.Text;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.PlanDiff;
import java.util.ArrayList;
import java.util.List;

/** Plans and their differences in a few lines, safe for a terminal. */
final class PlanText {
  private static final int PARTITIONS_LISTED = 8;

  private PlanText() {}

  static String describe(Plan plan) {
    return Text.safe(plan.toString());
  }

  static List<String> lines(PlanDiff diff) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "Moves %s of the traffic. Skew goes from %s to %s."
            .formatted(
                Text.percent(diff.movedShare()),
                Text.ratio(diff.skewBefore()),
                Text.ratio(diff.skewAfter())));
    if (!diff.heaviestMoves().isEmpty()) {
      Table moves = Table.aligned("lrll").row("heaviest keys moved", "share", "from", "to");
      for (PlanDiff.Move move : diff.heaviestMoves()) {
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
