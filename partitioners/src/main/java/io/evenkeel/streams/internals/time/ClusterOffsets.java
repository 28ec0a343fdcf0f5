package io.evenkeel.streams.internals.time;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.streams.internals.compat.SourceTopics;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a task's progress from the application's committed offsets. A committed record has been
 * processed, has left every cache, and its output has reached the broker.
 *
 * <p>The consumer opened here never joins the group and never commits.
 */
final class ClusterOffsets implements CommittedOffsets {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterOffsets.class);
  private static final int TIMEOUT_MS = 2000;
  private static final Duration PEEK = Duration.ofMillis(100);
  private static final long LAYOUT_MAX_AGE_MS = 60_000;

  private final ProcessingContext context;
  private final Set<TopicPartition> inputs = new HashSet<>();
  private final Map<TopicPartition, Long> reached = new HashMap<>();
  private @Nullable Consumer<byte[], byte[]> consumer;
  private @Nullable Map<TopicPartition, Long> ends;
  private int tasks;
  private long layoutExpires;

  ClusterOffsets(ProcessingContext context) {
    this.context = context;
  }

  @Override
  public OptionalInt tasks() {
    if (context.currentSystemTimeMs() >= layoutExpires && ask(this::refreshLayout)) {
      layoutExpires = context.currentSystemTimeMs() + LAYOUT_MAX_AGE_MS;
    }
    return tasks == 0 ? OptionalInt.empty() : OptionalInt.of(tasks);
  }

  @Override
  public boolean reachedEnd() {
    return tasks().isPresent() && ask(this::hasReachedEnds);
  }

  @Override
  public boolean hasCommitted(String topic, int partition, long offset) {
    TopicPartition input = new TopicPartition(topic, partition);
    return ask(
        () ->
            consumer().committed(Set.of(input)).values().stream()
                .anyMatch(next -> next != null && next.offset() > offset));
  }

  @Override
  public void close() {
    if (consumer != null) {
      consumer.close();
      consumer = null;
    }
  }

  /**
   * A committed offset can stay short of the end for good, when only transaction markers and
   * aborted records follow it. So this reads on from there, and looks for a real record.
   */
  private boolean hasReached(Map<TopicPartition, Long> targets) {
    Map<TopicPartition, Long> open = new HashMap<>(targets);
    open.entrySet().removeIf(end -> reached.getOrDefault(end.getKey(), 0L) >= end.getValue());
    if (open.isEmpty()) {
      return true;
    }
    Consumer<byte[], byte[]> reader = consumer();
    reader.assign(open.keySet());
    try {
      if (isShortOf(open)) {
        for (ConsumerRecord<byte[], byte[]> record : reader.poll(PEEK)) {
          TopicPartition partition = new TopicPartition(record.topic(), record.partition());
          if (record.offset() < open.getOrDefault(partition, 0L)) {
            context.commit();
            return false;
          }
        }
        if (isShortOf(open)) {
          return false;
        }
      }
      reached.putAll(open);
      return true;
    } finally {
      reader.assign(List.of());
    }
  }

  private boolean isShortOf(Map<TopicPartition, Long> targets) {
    return targets.entrySet().stream()
        .anyMatch(end -> consumer().position(end.getKey()) < end.getValue());
  }

  /** Returns whether the cluster lists the topics of this task. */
  private boolean refreshLayout() {
    Map<String, List<PartitionInfo>> topics = consumer().listTopics();
    SourceTopics sources =
        new SourceTopics(
            SourceTopics.description(context), context.applicationId(), topics.keySet());
    TaskId task = context.taskId();
    Set<String> own = sources.readBy(task.subtopology());
    Set<String> upstream = sources.upstreamOf(task.subtopology());
    if (own.isEmpty() || !topics.keySet().containsAll(own)) {
      LOG.warn("Task {} reads {}, which the cluster does not list yet.", task, own);
      return false;
    }
    inputs.clear();
    for (List<PartitionInfo> partitions : topics.values()) {
      for (PartitionInfo info : partitions) {
        boolean isOwn = own.contains(info.topic());
        tasks = isOwn ? Math.max(tasks, partitions.size()) : tasks;
        if (upstream.contains(info.topic()) || (isOwn && info.partition() == task.partition())) {
          inputs.add(new TopicPartition(info.topic(), info.partition()));
        }
      }
    }
    return true;
  }

  private Consumer<byte[], byte[]> consumer() {
    if (consumer == null) {
      Map<String, Object> application = context.appConfigs();
      String reset = ConsumerConfig.AUTO_OFFSET_RESET_CONFIG;
      Map<String, Object> config = ClientSettings.from(application).consumer();
      config.put(
          reset,
          Stream.of("main.consumer.", "consumer.", "")
              .map(prefix -> application.get(prefix + reset))
              .filter(Objects::nonNull)
              .filter(policy -> !policy.equals("none"))
              .findFirst()
              .orElse("earliest"));
      config.put(ConsumerConfig.GROUP_ID_CONFIG, context.applicationId());
      config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
      config.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
      config.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, TIMEOUT_MS);
      config.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10);
      config.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 64 << 10);
      consumer =
          new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }
    return consumer;
  }

  private boolean hasReachedEnds() {
    // The goal stays put until it is reached, or a busy input would never be caught up with.
    Map<TopicPartition, Long> goal = ends == null ? consumer().endOffsets(inputs) : ends;
    ends = goal;
    if (hasReached(goal)) {
      ends = null;
    }
    return ends == null;
  }

  /** The cluster's answer, or false if it gives none in time. */
  private boolean ask(BooleanSupplier question) {
    try {
      return question.getAsBoolean();
    } catch (RetriableException e) {
      LOG.info("The progress of task {} is unknown for now: {}", context.taskId(), e.toString());
      return false;
    }
  }
}
