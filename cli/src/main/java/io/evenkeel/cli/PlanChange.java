package io.evenkeel.cli;

import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.cli.source.KeySource;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.key.Column;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.PlanDiff;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.KafkaException;

/** What it would do to a topic's traffic to replace one plan by another. */
record PlanChange(String target, Plan before, Plan after) {
  static final String HELP =
      "What would move is measured on the target's newest million records, or "
          + "on --topic or --file.";

  private static final long RECORDS = 1_000_000;

  /** Enough for a summary to judge a hash that it was not made for. */
  private static final int FINE_PARTITIONS = 256;

  /** Someone who may not read the target, or cannot decode it, may still change its plan. */
  void print(SourceOptions traffic, Console console) {
    console.out().println("From " + PlanText.describe(before));
    console.out().println("To   " + PlanText.describe(after));
    if (before.placesAlike(after)) {
      console.say("No key moves.");
      return;
    }
    try {
      measure(traffic, console);
    } catch (BadInputException | KeyException | PlanException | KafkaException e) {
      if (traffic.isGiven()) {
        throw e;
      }
      console.note("Cannot measure what would move. " + e.getMessage());
    }
  }

  private void measure(SourceOptions traffic, Console console) {
    Strategy strategy = strategy(traffic);
    try (KeySource source = traffic.openOrNewest(target, RECORDS, strategy.keySpec(), console)) {
      KeySummary keys =
          SourceOptions.read(source, strategy::newSummary, KeySource.Tap.NONE, console).keys();
      long records = keys.total(Weight.RECORDS);
      if (records == 0) {
        console.say(source.name() + " has no records to measure the change on.");
      } else {
        List<String> lines = PlanText.lines(PlanDiff.between(before, after, keys), Weight.RECORDS);
        console.say(
            "Measured on %s of %s:".formatted(Text.count(records, "record"), source.name()));
        console.print(lines);
        if (source.hasSizes() && keys.total(Weight.BYTES) > 0) {
          console.say(
              PlanText.summary(PlanDiff.between(before, after, keys, Weight.BYTES), Weight.BYTES));
        }
      }
    }
  }

  /** A strategy whose summary holds the columns of both plans. */
  private Strategy strategy(SourceOptions traffic) {
    Strategy fine = Strategy.range(Math.max(FINE_PARTITIONS, after.partitions()));
    if (traffic.keys.spec != null) {
      return fine.withKey(traffic.keys.spec);
    }
    if (before.keySpec().equals(after.keySpec()) && after.base() instanceof Base.Hash) {
      return Strategy.hash(after.partitions()).from(after);
    }
    List<Column> columns = new ArrayList<>(after.keySpec().columns());
    for (Column column : before.keySpec().columns()) {
      boolean inFile = traffic.file == null || !column.path().isEmpty();
      if (inFile && columns.stream().noneMatch(known -> known.name().equals(column.name()))) {
        columns.add(column);
      }
    }
    return fine.withKey(new KeySpec(columns));
  }
}
