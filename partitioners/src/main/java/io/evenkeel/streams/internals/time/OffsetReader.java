package io.evenkeel.streams.internals.time;

import static java.util.Objects.requireNonNull;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Resources;
import io.evenkeel.streams.internals.Guarantee;
import io.evenkeel.streams.internals.compat.CommitMetadata;
import io.evenkeel.streams.internals.compat.TopologyGraph.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** Takes {@link OffsetSnapshot}s. Its clients never join the group, and never write. */
public final class OffsetReader implements AutoCloseable {
  private static final int TIMEOUT_MS = 10_000;
  private static final long LAYOUT_MAX_AGE_MS = 30_000;
  private static final long PEEK_AFTER_MS = 400;
  private static final Duration PEEK = Duration.ofMillis(50);
  private static final Duration CLOSE_AT_ONCE = Duration.ZERO;

  private final String application;
  private final Map<String, Object> config;
  private final Dataflow flow;
  private final List<Node> sources;
  private final Admin admin;
  private final Map<TopicPartition, Input> inputs = new LinkedHashMap<>();
  private @Nullable Consumer<byte[], byte[]> consumer;
  private long layoutExpires;

  public OffsetReader(
      String application, Map<String, Object> config, Dataflow flow, List<Node> sources) {
    this.sources = sources;
    this.application = application;
    this.config = config;
    this.flow = flow;
    Map<String, Object> settings = ClientSettings.from(config).admin();
    settings.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, TIMEOUT_MS);
    settings.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, TIMEOUT_MS);
    this.admin = Admin.create(settings);
  }

  /** Makes the next snapshot show partitions that have just been added. */
  public void forgetLayout() {
    layoutExpires = 0;
  }

  /** As {@link #read}, with failures as Kafka's clients report them. */
  public OffsetSnapshot readOrThrow() {
    try {
      return read();
    } catch (ExecutionException e) {
      throw new KafkaException("The application's offsets cannot be read.", e.getCause());
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  OffsetSnapshot read() throws ExecutionException, InterruptedException {
    if (System.currentTimeMillis() >= layoutExpires) {
      readLayout();
      layoutExpires = System.currentTimeMillis() + LAYOUT_MAX_AGE_MS;
    }
    Map<TopicPartition, OffsetAndMetadata> commits =
        admin.listConsumerGroupOffsets(application).partitionsToOffsetAndMetadata().get();
    long time = System.currentTimeMillis();
    Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
    inputs.keySet().forEach(partition -> latest.put(partition, OffsetSpec.latest()));
    var ends = admin.listOffsets(latest).all().get();
    inputs.forEach(
        (partition, input) ->
            input.update(
                commits.get(partition), requireNonNull(ends.get(partition)).offset(), time));
    peek(time);

    Map<String, List<OffsetSnapshot.Partition>> topics = new HashMap<>();
    for (Input input : inputs.values()) {
      topics
          .computeIfAbsent(input.name, name -> new ArrayList<>())
          .add(new OffsetSnapshot.Partition(input.position, input.end, input.metadata));
    }
    return new OffsetSnapshot(time, topics);
  }

  @Override
  public void close() {
    admin.close(CLOSE_AT_ONCE);
    Resources.closeQuietly(consumer);
  }

  private void readLayout() throws ExecutionException, InterruptedException {
    Set<String> existing = admin.listTopics().names().get();
    Map<String, String> names = new HashMap<>();
    Set<String> skipped = new HashSet<>();
    for (Node source : sources) {
      List<String> read =
          source.topics().isEmpty()
              ? existing.stream().filter(source::reads).toList()
              : source.topics();
      for (String name : read) {
        String prefixed = application + "-" + name;
        boolean isShuffle = Dataflow.readsShuffle(source) && existing.contains(prefixed);
        names.put(isShuffle ? prefixed : name, name);
        if (!isShuffle
            && !flow.commitsOnStart(source)
            && consumerSetting(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG).equals("latest")) {
          skipped.add(name);
        }
      }
    }
    Map<TopicPartition, Input> layout = new LinkedHashMap<>();
    for (TopicDescription topic :
        admin.describeTopics(names.keySet()).allTopicNames().get().values()) {
      String name = requireNonNull(names.get(topic.name()));
      for (int p = 0; p < topic.partitions().size(); p++) {
        TopicPartition partition = new TopicPartition(topic.name(), p);
        layout.put(
            partition, inputs.getOrDefault(partition, new Input(name, skipped.contains(name))));
      }
    }
    inputs.clear();
    inputs.putAll(layout);
  }

  /**
   * A committed offset can stay short of the end for good, when only transaction markers and
   * aborted records follow it. So this reads on from one that stands still, to the next record.
   */
  private void peek(long time) {
    Map<TopicPartition, Input> stuck = new HashMap<>(inputs);
    stuck.values().removeIf(input -> !input.isStuck(time));
    if (stuck.isEmpty()) {
      return;
    }
    Consumer<byte[], byte[]> reader = consumer();
    reader.assign(stuck.keySet());
    try {
      stuck.forEach((partition, input) -> reader.seek(partition, input.position));
      ConsumerRecords<byte[], byte[]> records = reader.poll(PEEK);
      stuck.forEach(
          (partition, input) -> {
            List<ConsumerRecord<byte[], byte[]>> found = records.records(partition);
            input.atRecord = !found.isEmpty();
            input.position = input.atRecord ? found.get(0).offset() : reader.position(partition);
          });
    } finally {
      reader.assign(List.of());
    }
  }

  private Consumer<byte[], byte[]> consumer() {
    if (consumer == null) {
      Map<String, Object> settings = ClientSettings.from(config).consumer();
      String isolation = ConsumerConfig.ISOLATION_LEVEL_CONFIG;
      boolean committedOnly =
          Guarantee.isExactlyOnce(config) || consumerSetting(isolation).equals("read_committed");
      settings.put(isolation, committedOnly ? "read_committed" : "read_uncommitted");
      settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
      settings.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, TIMEOUT_MS);
      settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10);
      settings.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 16 << 10);
      settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, Integer.MAX_VALUE);
      consumer =
          new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }
    return consumer;
  }

  private String consumerSetting(String name) {
    ClientSettings settings = ClientSettings.from(config);
    return Stream.of("main.consumer.", "consumer.", "")
        .flatMap(prefix -> settings.text(prefix + name).stream())
        .findFirst()
        .orElse("");
  }

  /** What is known of one input partition. */
  private static final class Input {
    final String name;

    /** Whether its task starts at the end, and commits nothing until it reads a record. */
    final boolean startsAtEnd;

    long committed = -1;
    long committedAt;
    long position;
    long end;
    Map<String, Long> metadata = Map.of();

    /** Whether a record is known to lie at the position. */
    boolean atRecord;

    Input(String name, boolean startsAtEnd) {
      this.name = name;
      this.startsAtEnd = startsAtEnd;
    }

    void update(@Nullable OffsetAndMetadata commit, long newEnd, long time) {
      end = newEnd;
      if (commit == null) {
        position = startsAtEnd ? end : position;
        return;
      }
      metadata = CommitMetadata.decode(commit.metadata());
      if (commit.offset() != committed) {
        committed = commit.offset();
        committedAt = time;
        position = committed;
        atRecord = false;
      }
    }

    boolean isStuck(long time) {
      return position < end && !atRecord && time - committedAt >= PEEK_AFTER_MS;
    }
  }
}
