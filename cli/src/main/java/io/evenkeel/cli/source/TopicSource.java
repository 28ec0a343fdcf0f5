package io.evenkeel.cli.source;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Offsets;
import io.evenkeel.internals.Progress;
import io.evenkeel.internals.TopicScan;
import io.evenkeel.key.Formats;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Deserializers;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.sample.internals.TopicSummarizer;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Supplier;

/** The keys of a part of a topic. */
public record TopicSource(
    String name, int partitions, Span span, KeySpec keySpec, Map<String, Object> config)
    implements KeySource {
  /** Enough offsets to hold a record, between transaction markers. */
  private static final int OFFSETS_PROBED = 20;

  public TopicSource over(Span other) {
    return new TopicSource(name, partitions, other, keySpec, config);
  }

  /** The formats in which it is read. */
  @Override
  public Formats formats() {
    return Deserializers.formatsIn(config);
  }

  @Override
  public boolean hasSizes() {
    return true;
  }

  @Override
  public boolean isInTimeOrder() {
    return true;
  }

  @Override
  public Reading read(Supplier<KeySummary> newSummary, Tap tap, Progress progress) {
    try (Deserializers deserializers = new Deserializers(config);
        TopicSummarizer summarizer =
            new TopicSummarizer(
                ClientSettings.from(config),
                name,
                keySpec,
                newSummary.get().subKey().orElse(null),
                deserializers.decoding())) {
      Offsets offsets = span.resolve(summarizer.scan(), partitions);
      Timeline timeline = emptyTimeline(summarizer.scan(), offsets);
      KeySample sample =
          summarizer.summarize(
              offsets,
              newSummary,
              progress,
              (record, key, bytes) -> {
                timeline.add(record.partition(), record.timestamp(), bytes);
                if (key != null) {
                  tap.add(key, 1, bytes);
                }
              });
      sample.requireMostlyReadable();
      return new Reading(sample.summary(), timeline, sample.describeUnreadable().stream().toList());
    }
  }

  /** Leaves out the settings, which may hold passwords. */
  @Override
  public String toString() {
    return name;
  }

  /** A clock that is ahead must not push all other records into the past. */
  private Timeline emptyTimeline(TopicScan scan, Offsets offsets) {
    long now = System.currentTimeMillis();
    LongSummaryStatistics times = new LongSummaryStatistics();
    TopicScan.Sink note = record -> times.accept(Math.max(0, Math.min(now, record.timestamp())));
    long[] headEnds = new long[partitions];
    Arrays.setAll(headEnds, p -> Math.min(offsets.until()[p], offsets.from()[p] + OFFSETS_PROBED));
    scan.read(new Offsets(offsets.from(), headEnds), Progress.NONE, note);
    scan.read(offsets.startingAt(p -> offsets.until()[p] - OFFSETS_PROBED), Progress.NONE, note);
    return times.getCount() == 0
        ? new Timeline(now, now, partitions)
        : new Timeline(times.getMin(), times.getMax(), partitions);
  }
}
