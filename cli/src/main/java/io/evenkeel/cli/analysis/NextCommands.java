package io.evenkeel.cli.analysis;

import static java.util.Objects.requireNonNull;

import io.evenkeel.cli.source.KeyText;
import io.evenkeel.cli.terminal.Shell;
import io.evenkeel.key.Key;
import io.evenkeel.sample.Weight;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The commands that a verdict can end with, for the source that was analysed.
 *
 * @param plan {@code evenkeel plan} with its source and partition count, and no strategy yet
 * @param audit null for a file
 * @param rebalance {@code evenkeel rebalance} with its target and cluster; null for a file
 */
public record NextCommands(String plan, @Nullable String audit, @Nullable String rebalance) {
  /** The command that restores balance in order, on this many partitions. */
  String rebalanceInOrder(int partitions) {
    return requireNonNull(rebalance) + " --partitions " + partitions + " --keep-order";
  }

  /**
   * The command that spreads these keys over so many partitions or, given none, restores balance.
   */
  String rebalance(List<Key> spread, int partitions, @Nullable Instant since, Weight weight) {
    StringBuilder command = new StringBuilder(requireNonNull(rebalance));
    for (Key key : spread) {
      String row = KeyText.typed(key);
      command
          .append(' ')
          .append(Shell.option("--spread", row.contains("=") ? row + "=" + partitions : row));
    }
    command.append(since == null || !spread.isEmpty() ? "" : " --since " + since);
    return command + (weight == Weight.BYTES ? " --weigh bytes" : "") + " --allow-moves";
  }
}
