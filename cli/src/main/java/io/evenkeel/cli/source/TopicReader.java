package io.evenkeel.cli.source;

import io.evenkeel.topic.internals.Failures;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a topic's committed records up to the offsets that it had at the start: all of partition 0,
 * then all of partition 1, and so on, however the fetches arrive.
 *
 * <p>So that small partitions do not cost a round trip each, the next few are fetched early. Each
 * of those is paused as soon as it has delivered once, which bounds what waits in memory.
 */
public final class TopicReader {
  private static final int WINDOW = 8;
  private static final int RECORD_OVERHEAD_BYTES = 160;
  private static final Duration POLL = Duration.ofMillis(100);

  private final Broker broker;
  private final String topic;
  private final Span span;
  private final int partitions;

  /** Looks the topic up, and fails if it is missing or the broker does not answer. */
  public TopicReader(Broker broker, String topic, Span span) {
    this.broker = broker;
    this.topic = topic;
    this.span = span;
    this.partitions = broker.requireTopic(topic);
  }

  /** Whether records come with their values, or only with their values' sizes. */
  public enum Values {
    READ,
    SKIP
  }

  /** Takes the records in order, on one thread, which is not the caller's. */
  @FunctionalInterface
  public interface Sink {
    void accept(ConsumerRecord<byte[], byte[]> record);
  }

  /** About how much memory a record takes. */
  public static int heldBytes(ConsumerRecord<byte[], byte[]> record) {
    int bytes = RECORD_OVERHEAD_BYTES + length(record.key()) + length(record.value());
    for (Header header : record.headers().toArray()) {
      bytes += RECORD_OVERHEAD_BYTES + length(header.value());
    }
    return bytes;
  }

  private static int length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }

  public String topic() {
    return topic;
  }

  public int partitions() {
    return partitions;
  }

  /** Hands every record of the span to the sink, and returns when it has taken the last. */
  public void read(Values values, Progress progress, Sink sink) {
    Deserializer<byte[]> deserializer =
        values == Values.READ ? new ByteArrayDeserializer() : new Unread();
    try (Consumer<byte[], byte[]> consumer = broker.consumer(deserializer);
        ReadAhead worker = new ReadAhead()) {
      new Pass(consumer, worker, progress, sink).run();
      worker.finish();
    } catch (TopicAuthorizationException e) {
      throw Failures.explain(e, AclOperation.READ, topic);
    }
  }

  /** A partition being fetched, with what it has delivered ahead of its turn. */
  private record Open(
      TopicPartition partition, long end, List<List<ConsumerRecord<byte[], byte[]>>> batches) {}

  private final class Pass {
    private final Consumer<byte[], byte[]> consumer;
    private final ReadAhead worker;
    private final Progress progress;
    private final Sink sink;
    private final Span.Offsets offsets;
    private final Deque<Open> window = new ArrayDeque<>();
    private int nextToOpen;
    private long records;

    Pass(Consumer<byte[], byte[]> consumer, ReadAhead worker, Progress progress, Sink sink) {
      this.consumer = consumer;
      this.worker = worker;
      this.progress = progress;
      this.sink = sink;
      this.offsets =
          span.resolve(
              consumer,
              IntStream.range(0, partitions).mapToObj(p -> new TopicPartition(topic, p)).toList());
    }

    void run() {
      double total = offsets.count();
      long done = 0;
      for (openMore(); !window.isEmpty(); openMore()) {
        Open head = window.getFirst();
        long from = offsets.from[head.partition.partition()];
        consumer.resume(List.of(head.partition));
        for (long position = deliver(head); position < head.end; position = deliver(head)) {
          progress.reached(records, (done + position - from) / total);
          fetchPast(head.partition, position);
        }
        done += head.end - from;
        progress.reached(records, done / total);
        window.removeFirst();
      }
    }

    private void openMore() {
      List<TopicPartition> added = new ArrayList<>();
      for (; nextToOpen < partitions && window.size() < WINDOW; nextToOpen++) {
        if (offsets.from[nextToOpen] < offsets.to[nextToOpen]) {
          TopicPartition partition = new TopicPartition(topic, nextToOpen);
          window.add(new Open(partition, offsets.to[nextToOpen], new ArrayList<>()));
          added.add(partition);
        }
      }
      consumer.assign(window.stream().map(Open::partition).toList());
      added.forEach(partition -> consumer.seek(partition, offsets.from[partition.partition()]));
    }

    /** Passes on what has been fetched, and returns the offset that the partition has reached. */
    private long deliver(Open open) {
      for (List<ConsumerRecord<byte[], byte[]>> batch : open.batches) {
        records += batch.size();
        long bytes = 0;
        for (ConsumerRecord<byte[], byte[]> record : batch) {
          bytes += heldBytes(record);
        }
        worker.submit(
            bytes,
            () -> {
              for (ConsumerRecord<byte[], byte[]> record : batch) {
                if (record.offset() < open.end) {
                  sink.accept(record);
                }
              }
            });
      }
      open.batches.clear();
      return consumer.position(open.partition);
    }

    /** Goes by the position, which moves over aborted and compacted records too. */
    private void fetchPast(TopicPartition head, long position) {
      long deadline = System.nanoTime() + broker.patience().toNanos();
      while (consumer.position(head) == position) {
        if (System.nanoTime() - deadline > 0) {
          throw new IllegalStateException(
              "Partition %d of %s gave nothing after offset %d for %d ms. Is its leader up?"
                  .formatted(head.partition(), topic, position, broker.patience().toMillis()));
        }
        ConsumerRecords<byte[], byte[]> polled = consumer.poll(POLL);
        for (Open open : window) {
          List<ConsumerRecord<byte[], byte[]>> batch = polled.records(open.partition);
          if (!batch.isEmpty()) {
            open.batches.add(batch);
            if (!open.partition.equals(head)) {
              consumer.pause(List.of(open.partition));
            }
          }
        }
      }
    }
  }

  /** Spares the copy of each value. */
  private static final class Unread implements Deserializer<byte[]> {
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
