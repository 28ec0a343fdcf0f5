package io.evenkeel.cli;

import static java.util.Objects.requireNonNull;

import io.evenkeel.cli.analysis.Trend;
import io.evenkeel.cli.source.KeySource;
import io.evenkeel.cli.source.Span;
import io.evenkeel.cli.source.Timeline;
import io.evenkeel.cli.source.TopicSource;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.internals.Progress;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.PlanDiff;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a change of plan is judged on.
 *
 * @param since where they start, if a topic's older records were left out as unlike them
 */
record RecentTraffic(KeySummary keys, String source, boolean hasSizes, @Nullable Instant since) {
  static final Span NEWEST = new Span(null, null, 1_000_000);

  /** Reads a source. Of {@link #NEWEST}, it keeps what has come since the balance last changed. */
  static RecentTraffic read(KeySource source, Strategy strategy, Console console) {
    KeySource.Reading reading =
        SourceOptions.read(source, strategy::newSummary, KeySource.Tap.NONE, console);
    Instant since = null;
    if (source instanceof TopicSource topic && topic.span().equals(NEWEST)) {
      Timeline timeline = requireNonNull(reading.timeline());
      int change = new Trend(timeline).lastChange();
      if (change > 0) {
        since = timeline.start(change);
        reading =
            topic
                .over(new Span(since, null, NEWEST.last()))
                .read(strategy::newSummary, KeySource.Tap.NONE, Progress.NONE);
      }
    }
    return new RecentTraffic(reading.keys(), source.name(), source.hasSizes(), since);
  }

  /** Prints what a change would do to this traffic. */
  void print(Plan before, Plan after, Console console) {
    long records = keys.total(Weight.RECORDS);
    if (records == 0) {
      console.say(source + " has no records to measure the change on.");
      return;
    }
    console.say(
        "Measured on %s of %s%s:"
            .formatted(
                Text.count(records, "record"),
                source,
                since == null ? "" : " since " + Text.time(since)));
    console.print(PlanText.lines(PlanDiff.between(before, after, keys), Weight.RECORDS));
    if (hasSizes && keys.total(Weight.BYTES) > 0) {
      console.say(
          PlanText.summary(PlanDiff.between(before, after, keys, Weight.BYTES), Weight.BYTES));
    }
    console.print(PlanText.caveats(after, keys));
  }
}
