package io.evenkeel.internals;

import static org.apache.kafka.common.acl.AclOperation.READ;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a topic up to given offsets, outside any consumer group: all of partition 0, then all of
 * partition 1, and so on, however the fetches arrive. Not thread-safe.
 *
 * <p>So that small partitions do not cost a round trip each, the next few are prefetched. Each of
 * those is paused as soon as it has delivered once, which bounds what waits in memory. A range is
 * done when the consumer's position has passed it, since its last offsets may hold transaction
 * markers, or nothing after compaction.
 */
public final class TopicScan implements AutoCloseable {
  private static final int PREFETCHED_PARTITIONS = 8;
  private static final int RECORD_OVERHEAD_BYTES = 160;
  private static final Duration POLL = Duration.ofMillis(100);

  /** Takes the records in order, on one thread, which is not the caller's. */
  @FunctionalInterface
  public interface Sink {
    void accept(ConsumerRecord<byte[], byte[]> record);
  }

  private final String topic;
  private final Duration timeout;
  private final Consumer<byte[], byte[]> consumer;

  /** Unless it reads values, records come with only their values' sizes. */
  public TopicScan(
      ClientSettings settings, String topic, IsolationLevel isolation, boolean readsValues) {
    this.topic = topic;
    this.timeout = settings.timeout();
    Map<String, Object> config = settings.within(timeout).consumer();
    config.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, isolation.toString());
    // Retention may delete the start of a range before its turn comes.
    config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    // A fetch that waits at the end of one partition holds up the first of the next.
    config.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 5);
    config.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) timeout.toMillis());
    config.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 2000);
    config.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 2 << 20);
    config.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, 8 << 20);
    config.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
    config.put(ConsumerConfig.METRIC_REPORTER_CLASSES_CONFIG, "");
    Deserializer<byte[]> values = readsValues ? new ByteArrayDeserializer() : new Skipping();
    this.consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), values);
  }

  /** About how much memory a record takes. */
  public static int heldBytes(ConsumerRecord<byte[], byte[]> record) {
    int bytes = RECORD_OVERHEAD_BYTES + length(record.key()) + length(record.value());
    for (Header header : record.headers().toArray()) {
      bytes += RECORD_OVERHEAD_BYTES + length(header.value());
    }
    return bytes;
  }

  /** What that many partitions hold now; under read_committed, up to the first open transaction. */
  public Offsets held(int partitionCount) {
    List<TopicPartition> partitions =
        IntStream.range(0, partitionCount).mapToObj(this::partition).toList();
    Map<TopicPartition, Long> starts = explained(() -> consumer.beginningOffsets(partitions));
    Map<TopicPartition, Long> ends = explained(() -> consumer.endOffsets(partitions));
    long[] until = partitions.stream().mapToLong(p -> ends.getOrDefault(p, 0L)).toArray();
    return new Offsets(new long[partitionCount], until)
        .startingAt(p -> starts.getOrDefault(partition(p), 0L));
  }

  /** The part of each range from its first record with this timestamp or a later one. */
  public Offsets since(long millis, Offsets within) {
    Map<TopicPartition, Long> times = new HashMap<>();
    IntStream.range(0, within.partitions())
        .forEach(p -> times.put(partition(p), Math.max(0, millis)));
    Map<TopicPartition, OffsetAndTimestamp> found =
        explained(() -> consumer.offsetsForTimes(times));
    return within.startingAt(
        p ->
            Optional.ofNullable(found.get(partition(p)))
                .map(OffsetAndTimestamp::offset)
                .orElse(Long.MAX_VALUE));
  }

  /**
   * The newest offsets of the whole topic. The same number from each partition would hide the very
   * skew that is looked for. So this bisects for the moment after which {@code last} offsets were
   * written, and takes a part of the millisecond before it, the same part from each partition.
   */
  public Offsets newest(long last, Offsets all) {
    if (all.size() <= last) {
      return all;
    }
    Offsets tooMany = all;
    Offsets fewEnough = new Offsets(all.until(), all.until());
    long early = -1;
    long late = Long.MAX_VALUE - 1;
    while (late - early > 1) {
      long middle = early + (late - early) / 2;
      Offsets tried = since(middle, all);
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

  /**
   * Hands these records to the sink, and returns when it has taken the last. Throws what it does.
   */
  public void read(Offsets offsets, Progress progress, Sink sink) {
    Deque<Fetching> window = new ArrayDeque<>();
    Iterator<Integer> toFetch =
        IntStream.range(0, offsets.partitions()).filter(p -> offsets.size(p) > 0).iterator();
    double total = (double) offsets.size();
    long passed = 0;
    long records = 0;
    try (ReadAhead worker = new ReadAhead()) {
      while (refill(window, toFetch, offsets)) {
        Fetching head = window.getFirst();
        consumer.resume(List.of(head.partition));
        for (long position = head.from; position < head.until; ) {
          long next = Math.min(head.until, fetchPast(position, window));
          records += head.deliver(worker, sink);
          passed += next - position;
          position = next;
          progress.reached(records, passed / total);
        }
        window.removeFirst();
      }
      worker.finish();
    } finally {
      consumer.assign(List.of());
    }
  }

  @Override
  public void close() {
    consumer.close();
  }

  /** Starts fetching further partitions, and returns whether any is left to read. */
  private boolean refill(Deque<Fetching> window, Iterator<Integer> toFetch, Offsets offsets) {
    List<Fetching> added = new ArrayList<>();
    while (toFetch.hasNext() && window.size() + added.size() < PREFETCHED_PARTITIONS) {
      int p = toFetch.next();
      added.add(
          new Fetching(partition(p), offsets.from()[p], offsets.until()[p], new ArrayList<>()));
    }
    window.addAll(added);
    consumer.assign(window.stream().map(Fetching::partition).toList());
    added.forEach(fetching -> consumer.seek(fetching.partition, fetching.from));
    return !window.isEmpty();
  }

  /** Polls until the window's first partition is past this offset, and returns its position. */
  private long fetchPast(long offset, Deque<Fetching> window) {
    TopicPartition head = window.getFirst().partition;
    long deadline = System.nanoTime() + timeout.toNanos();
    long position;
    while ((position = explained(() -> consumer.position(head))) == offset) {
      if (System.nanoTime() - deadline > 0) {
        throw new KafkaException(
            "Partition %d of %s gave nothing after offset %d for %d ms. Is its leader up?"
                .formatted(head.partition(), topic, offset, timeout.toMillis()),
            new TimeoutException());
      }
      ConsumerRecords<byte[], byte[]> polled = explained(() -> consumer.poll(POLL));
      for (Fetching fetching : window) {
        if (fetching.records.addAll(polled.records(fetching.partition))
            && !fetching.partition.equals(head)) {
          consumer.pause(List.of(fetching.partition));
        }
      }
    }
    if (position < offset) {
      throw new KafkaException(
          "Partition %d of %s was cut short or made anew while it was read. Try again."
              .formatted(head.partition(), topic));
    }
    return position;
  }

  private TopicPartition partition(int number) {
    return new TopicPartition(topic, number);
  }

  private <T> T explained(Supplier<T> request) {
    return Failures.explained(request, READ, topic);
  }

  private static int length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }

  /** A range that is being fetched, with the records that wait for its turn. */
  private record Fetching(
      TopicPartition partition,
      long from,
      long until,
      List<ConsumerRecord<byte[], byte[]>> records) {
    /** Passes on the waiting records of the range, and returns how many they are. */
    int deliver(ReadAhead worker, Sink sink) {
      List<ConsumerRecord<byte[], byte[]>> batch = new ArrayList<>(records.size());
      long bytes = 0;
      for (ConsumerRecord<byte[], byte[]> record : records) {
        if (record.offset() < until) {
          batch.add(record);
          bytes += heldBytes(record);
        }
      }
      records.clear();
      worker.submit(bytes, () -> batch.forEach(sink::accept));
      return batch.size();
    }
  }

  /** Spares the copy of each value. */
  private static final class Skipping implements Deserializer<byte[]> {
    @Override
    public byte @Nullable [] deserialize(String topic, byte[] data) {
      return null;
    }

    @Override
    public byte @Nullable [] deserialize(String topic, Headers headers, ByteBuffer data) {
      return null;
    }
  }
}
