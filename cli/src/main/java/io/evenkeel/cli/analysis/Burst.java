package io.evenkeel.cli.analysis;

import io.evenkeel.cli.source.KeySource;
import io.evenkeel.cli.source.Span;
import io.evenkeel.cli.source.Timeline;
import io.evenkeel.cli.source.TopicSource;
import io.evenkeel.internals.Progress;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.sample.HeavyKey;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Weight;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A key that was hot for a while.
 *
 * @param share its part of the records in that time
 * @param current whether it belongs to an unbroken series of bursts that may still be going on
 */
record Burst(Key key, double share, Instant from, Instant until, boolean current) {
  private static final int EPISODES_READ = 24;
  private static final long RECORDS_READ = 20_000;

  /** A series of bursts has ended after a calm of this many times the length of one. */
  private static final int CALM = 3;

  /** The latest burst of each key, the newest first. */
  static List<Burst> of(TopicSource source, Timeline timeline, Supplier<KeySummary> newSummary) {
    Map<Key, Burst> bursts = new LinkedHashMap<>();
    Instant later = timeline.start(timeline.columns());
    boolean current = true;
    for (Trend.Episode episode :
        new Trend(timeline).episodes().stream().limit(EPISODES_READ).toList()) {
      current &= episode.until().plus(episode.length().multipliedBy(CALM)).isAfter(later);
      later = episode.from();
      KeySummary keys;
      try {
        keys =
            source
                .over(new Span(episode.from(), episode.until(), RECORDS_READ))
                .read(newSummary, KeySource.Tap.NONE, Progress.NONE)
                .keys();
      } catch (KeyException ofAnotherFormatThen) {
        continue;
      }
      long total = keys.total(Weight.RECORDS);
      for (HeavyKey heavy : keys.heaviest(Weight.RECORDS, timeline.partitions())) {
        double share = (double) heavy.atLeast() / total;
        if (share * timeline.partitions() > 1) {
          bursts.putIfAbsent(
              heavy.key(), new Burst(heavy.key(), share, episode.from(), episode.until(), current));
        }
      }
    }
    return List.copyOf(bursts.values());
  }
}
