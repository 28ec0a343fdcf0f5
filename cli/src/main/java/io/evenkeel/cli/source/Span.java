package io.evenkeel.cli.source;

import io.evenkeel.internals.Offsets;
import io.evenkeel.internals.TopicScan;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The part of a topic to read. Times are looked up as Kafka's own tools do: a partition starts, or
 * ends, at its first record with that timestamp or a later one.
 *
 * @param last at most this many offsets, the newest of the whole topic
 */
public record Span(@Nullable Instant since, @Nullable Instant until, long last) {
  /** Everything that the topic holds when reading starts. */
  public static final Span ALL = new Span(null, null, Long.MAX_VALUE);

  /** The span's offsets in a topic of that many partitions. */
  public Offsets resolve(TopicScan scan, int partitions) {
    Offsets offsets = scan.held(partitions);
    if (until != null) {
      offsets = new Offsets(offsets.from(), scan.since(until.toEpochMilli(), offsets).from());
    }
    if (since != null) {
      offsets = scan.since(since.toEpochMilli(), offsets);
    }
    return offsets.size() <= last ? offsets : newest(offsets, scan);
  }

  /**
   * The same number from each partition would hide the very skew that is looked for. So this
   * bisects for the moment after which {@code last} offsets were written, and takes a part of the
   * millisecond before it, the same part from each partition.
   */
  private Offsets newest(Offsets all, TopicScan scan) {
    Offsets tooMany = all;
    Offsets fewEnough = new Offsets(all.until(), all.until());
    long early = -1;
    long late = Long.MAX_VALUE - 1;
    while (late - early > 1) {
      long middle = early + (late - early) / 2;
      Offsets tried = scan.since(middle, all);
      if (tried.size() > last) {
        early = middle;
        tooMany = tried;
      } else {
        late = middle;
        fewEnough = tried;
      }
    }
    long[] from = fewEnough.from().clone();
    long wanted = last - fewEnough.size();
    long available = tooMany.size() - fewEnough.size();
    for (int p = 0; p < from.length && available > 0; p++) {
      long here = from[p] - tooMany.from()[p];
      long taken = Math.round((double) wanted * here / available);
      from[p] -= taken;
      wanted -= taken;
      available -= here;
    }
    return new Offsets(from, all.until());
  }
}
