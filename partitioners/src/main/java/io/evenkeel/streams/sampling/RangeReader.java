package io.evenkeel.streams.sampling;

import static org.apache.kafka.common.acl.AclOperation.READ;

import io.evenkeel.topic.internals.ClientSettings;
import io.evenkeel.topic.internals.Failures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads the committed records in ranges of a topic's offsets, outside any consumer group. */
final class RangeReader implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(20);

  /** Takes each partition's records in order. */
  @FunctionalInterface
  interface Sink {
    void accept(int partition, List<ConsumerRecord<byte[], byte[]>> records);
  }

  private final String topic;
  private final Duration timeout;
  private final Consumer<byte[], byte[]> consumer;

  RangeReader(ClientSettings settings, String topic) {
    this.topic = topic;
    this.timeout = settings.timeout();
    Map<String, Object> config = settings.consumer();
    config.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    // Retention may delete the start of a range before its turn comes.
    config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    // A fetch that waits at the end of one range holds up the first of the next.
    config.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, (int) POLL.toMillis());
    config.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 10_000);
    config.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
    this.consumer =
        new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  /** What each partition holds now, up to its first open transaction. */
  List<OffsetRange> held(int partitionCount) {
    List<TopicPartition> partitions =
        IntStream.range(0, partitionCount).mapToObj(p -> new TopicPartition(topic, p)).toList();
    Map<TopicPartition, Long> starts =
        explained(() -> consumer.beginningOffsets(partitions, timeout));
    Map<TopicPartition, Long> ends = explained(() -> consumer.endOffsets(partitions, timeout));
    List<OffsetRange> ranges = new ArrayList<>();
    for (TopicPartition partition : partitions) {
      long start = starts.getOrDefault(partition, 0L);
      long end = Math.max(start, ends.getOrDefault(partition, 0L));
      ranges.add(new OffsetRange(partition.partition(), start, end));
    }
    return ranges;
  }

  /**
   * Reads ranges of different partitions side by side. A range is done when the consumer's position
   * has passed it: its last offsets may hold transaction markers, or nothing after compaction.
   */
  void read(List<OffsetRange> ranges, Sink sink) {
    Map<TopicPartition, OffsetRange> open = new HashMap<>();
    ranges.forEach(range -> open.put(new TopicPartition(topic, range.partition()), range));
    open.values().removeIf(range -> range.size() == 0);
    consumer.assign(open.keySet());
    consumer.resume(open.keySet());
    open.forEach((partition, range) -> consumer.seek(partition, range.from()));
    long left = Long.MAX_VALUE;
    long deadline = 0;
    while (!open.isEmpty()) {
      ConsumerRecords<byte[], byte[]> polled = explained(() -> consumer.poll(POLL));
      long before = left;
      left = 0;
      for (var entry : Map.copyOf(open).entrySet()) {
        TopicPartition partition = entry.getKey();
        long until = entry.getValue().until();
        deliver(polled.records(partition), until, sink);
        long position = explained(() -> consumer.position(partition, timeout));
        if (position < until) {
          left += until - position;
        } else {
          open.remove(partition);
          consumer.pause(List.of(partition));
        }
      }
      if (left < before) {
        deadline = System.nanoTime() + timeout.toNanos();
      } else if (System.nanoTime() - deadline > 0) {
        throw Failures.explain(new TimeoutException(), READ, topic);
      }
    }
  }

  @Override
  public void close() {
    consumer.close();
  }

  private static void deliver(List<ConsumerRecord<byte[], byte[]>> records, long until, Sink sink) {
    int end = records.size();
    while (end > 0 && records.get(end - 1).offset() >= until) {
      end--;
    }
    if (end > 0) {
      sink.accept(records.get(0).partition(), records.subList(0, end));
    }
  }

  private <T> T explained(Supplier<T> request) {
    try {
      return request.get();
    } catch (KafkaException e) {
      throw Failures.explain(e, READ, topic);
    }
  }
}
