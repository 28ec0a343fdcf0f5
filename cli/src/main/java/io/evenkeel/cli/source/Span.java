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
    return scan.newest(last, offsets);
  }
}
