package io.evenkeel.cli.source;

import static java.util.stream.Collectors.toMap;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.TopicPartition;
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

  /** For each partition, the first offset to read and the first not to. */
  static final class Offsets {
    final long[] from;
    final long[] to;

    Offsets(long[] from, long[] to) {
      this.from = from;
      this.to = to;
    }

    long count() {
      return IntStream.range(0, from.length).mapToLong(p -> to[p] - from[p]).sum();
    }
  }

  Offsets resolve(Consumer<?, ?> consumer, List<TopicPartition> partitions) {
    Offsets offsets =
        new Offsets(
            inOrder(consumer.beginningOffsets(partitions), partitions),
            inOrder(consumer.endOffsets(partitions), partitions));
    if (until != null) {
      offsets =
          new Offsets(
              offsets.from, after(until.toEpochMilli(), offsets, consumer, partitions).from);
    }
    if (since != null) {
      offsets = after(since.toEpochMilli(), offsets, consumer, partitions);
    }
    return offsets.count() <= last ? offsets : newest(offsets, consumer, partitions);
  }

  /**
   * The same number from each partition would hide the very skew that is looked for. So this
   * bisects for the moment after which {@code last} offsets were written, and takes a part of the
   * millisecond before it, the same part from each partition.
   */
  private Offsets newest(Offsets all, Consumer<?, ?> consumer, List<TopicPartition> partitions) {
    Offsets tooMany = all;
    Offsets fewEnough = new Offsets(all.to, all.to);
    long early = -1;
    long late = Long.MAX_VALUE - 1;
    while (late - early > 1) {
      long middle = early + (late - early) / 2;
      Offsets tried = after(middle, all, consumer, partitions);
      if (tried.count() > last) {
        early = middle;
        tooMany = tried;
      } else {
        late = middle;
        fewEnough = tried;
      }
    }
    long[] from = fewEnough.from.clone();
    long wanted = last - fewEnough.count();
    long available = tooMany.count() - fewEnough.count();
    for (int p = 0; p < from.length && available > 0; p++) {
      long here = from[p] - tooMany.from[p];
      long taken = Math.round((double) wanted * here / available);
      from[p] -= taken;
      wanted -= taken;
      available -= here;
    }
    return new Offsets(from, all.to);
  }

  private static Offsets after(
      long millis, Offsets within, Consumer<?, ?> consumer, List<TopicPartition> partitions) {
    Map<TopicPartition, OffsetAndTimestamp> found =
        consumer.offsetsForTimes(
            partitions.stream().collect(toMap(p -> p, p -> Math.max(0, millis))));
    long[] from = within.to.clone();
    for (TopicPartition partition : partitions) {
      OffsetAndTimestamp first = found.get(partition);
      int p = partition.partition();
      if (first != null) {
        from[p] = Math.max(within.from[p], Math.min(first.offset(), within.to[p]));
      }
    }
    return new Offsets(from, within.to);
  }

  private static long[] inOrder(Map<TopicPartition, Long> offsets, List<TopicPartition> order) {
    return order.stream().mapToLong(p -> offsets.getOrDefault(p, 0L)).toArray();
  }
}
