package io.evenkeel.local;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Deserializer;

/** Creates topics on a {@link LocalKafka} and reads back what they hold. */
public final class Topics {
  static final long PAUSE_NANOS = 5_000_000;
  private static final AtomicInteger CREATED = new AtomicInteger();

  private final LocalKafka kafka;

  private Topics(LocalKafka kafka) {
    this.kafka = kafka;
  }

  /** The topics of this broker. */
  public static Topics of(LocalKafka kafka) {
    return new Topics(kafka);
  }

  /** Creates a topic whose name starts with the prefix and is new in this JVM; returns the name. */
  public String create(String prefix, int partitions) {
    return create(prefix, partitions, Map.of());
  }

  /** As {@link #create(String, int)}, with topic settings. */
  public String create(String prefix, int partitions, Map<String, String> settings) {
    return createNamed(prefix + "-" + CREATED.incrementAndGet(), partitions, settings);
  }

  /**
   * Creates a topic with a replica on each broker, and returns once every partition has a leader.
   */
  public String createNamed(String name, int partitions, Map<String, String> settings) {
    try (Admin admin = Admin.create(kafka.clientConfig())) {
      NewTopic topic = new NewTopic(name, partitions, (short) kafka.brokers()).configs(settings);
      join(admin.createTopics(List.of(topic)).all());
      awaitLeaders(admin, name, partitions);
    }
    return name;
  }

  /** Adds partitions to a topic until it has this many, each with its leader. */
  public void grow(String topic, int partitions) {
    try (Admin admin = Admin.create(kafka.clientConfig())) {
      join(admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all());
      awaitLeaders(admin, topic, partitions);
    }
  }

  /** Deletes a topic and its records. */
  public void delete(String topic) {
    try (Admin admin = Admin.create(kafka.clientConfig())) {
      join(admin.deleteTopics(List.of(topic)).all());
    }
  }

  /** Each partition's end offset: its record count, unless transactions wrote to it. */
  public long[] endOffsets(String topic) {
    ByteArrayDeserializer bytes = new ByteArrayDeserializer();
    try (Consumer<byte[], byte[]> consumer = consumer(bytes, bytes)) {
      List<TopicPartition> partitions = partitions(topic, consumer.partitionsFor(topic).size());
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      return partitions.stream().mapToLong(p -> ends.getOrDefault(p, 0L)).toArray();
    }
  }

  /** The committed records that the topic holds now, by partition and then by offset. */
  public <K, V> List<ConsumerRecord<K, V>> read(
      String topic, Deserializer<K> keys, Deserializer<V> values) {
    List<ConsumerRecord<K, V>> records = new ArrayList<>();
    try (Consumer<K, V> consumer = consumer(keys, values)) {
      List<TopicPartition> partitions = partitions(topic, consumer.partitionsFor(topic).size());
      consumer.assign(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      while (ends.entrySet().stream().anyMatch(e -> consumer.position(e.getKey()) < e.getValue())) {
        consumer.poll(Duration.ofMillis(50)).forEach(records::add);
      }
    }
    records.sort(Comparator.comparingInt(ConsumerRecord::partition));
    return records;
  }

  private <K, V> Consumer<K, V> consumer(Deserializer<K> keys, Deserializer<V> values) {
    Map<String, Object> config = new HashMap<>(kafka.clientConfig());
    config.put("auto.offset.reset", "earliest");
    config.put("allow.auto.create.topics", "false");
    config.put("isolation.level", "read_committed");
    config.put("fetch.max.wait.ms", "10");
    config.put("max.poll.records", "20000");
    return new KafkaConsumer<>(config, keys, values);
  }

  private static void awaitLeaders(Admin admin, String topic, int count) {
    Map<TopicPartition, OffsetSpec> latest =
        partitions(topic, count).stream()
            .collect(Collectors.toMap(Function.identity(), p -> OffsetSpec.latest()));
    long deadline = System.nanoTime() + Duration.ofMinutes(1).toNanos();
    while (true) {
      try {
        join(admin.listOffsets(latest).all());
        return;
      } catch (CompletionException e) {
        if (!(e.getCause() instanceof RetriableException) || System.nanoTime() - deadline > 0) {
          throw e;
        }
        LockSupport.parkNanos(PAUSE_NANOS);
      }
    }
  }

  private static List<TopicPartition> partitions(String topic, int count) {
    return IntStream.range(0, count).mapToObj(p -> new TopicPartition(topic, p)).toList();
  }

  static <T> T join(KafkaFuture<T> future) {
    return future.toCompletionStage().toCompletableFuture().join();
  }
}
