package io.evenkeel.streams.internals.compat;

import static java.util.Objects.requireNonNull;

import io.evenkeel.streams.internals.Frame;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What a processor needs of its task and the Processor API does not give: its commit metadata, its
 * consumer's view of the cluster, and a way to forward from another processor's call.
 */
public final class TaskInternals {
  private static final String CONTEXT = "processor.internals.ProcessorContextImpl";
  private static final String TASK = "processor.internals.StreamTask";
  private static final Method CURRENT_NODE = Reflection.method(CONTEXT, "currentNode");
  private static final Method SET_CURRENT_NODE = Reflection.method(CONTEXT, "setCurrentNode");
  private static final Method RECORD_CONTEXT = Reflection.method(CONTEXT, "recordContext");
  private static final Method SET_RECORD_CONTEXT = Reflection.method(CONTEXT, "setRecordContext");
  private static final Constructor<?> NEW_RECORD_CONTEXT =
      Reflection.constructor(
          "processor.internals.ProcessorRecordContext",
          long.class,
          long.class,
          int.class,
          String.class,
          Headers.class);
  private static final Method GET = Reflection.method(CONTEXT, "processorMetadataForKey");
  private static final Method PUT = Reflection.method(CONTEXT, "addProcessorMetadataKeyValue");
  private static final Method COLLECTOR = Reflection.method(CONTEXT, "recordCollector");
  private static final Method FLUSH =
      Reflection.method("processor.internals.RecordCollector", "flush");
  private static final Field METADATA =
      Reflection.field("processor.internals.AbstractProcessorContext", "processorMetadata");
  private static final Field CHANGED =
      Reflection.field("processor.internals.ProcessorMetadata", "needsCommit");
  private static final Field STREAM_TASK = Reflection.field(CONTEXT, "streamTask");
  private static final Field CONSUMER = Reflection.field(TASK, "mainConsumer");
  private static final Method INPUTS = Reflection.method(TASK, "inputPartitions");

  /** Absent from Streams 3.9, which asks its consumer for the positions itself. */
  private static final Optional<Method> SET_NEXT_OFFSET =
      Reflection.findMethod(TASK, "updateNextOffsets");

  private static final Duration RENEWAL = Duration.ofMillis(500);

  private final ProcessingContext context;
  private final Object node;
  private final Object task;
  private final Consumer<?, ?> consumer;
  private boolean commitsEveryInput;
  private boolean hasUnannouncedChange;

  /** Call this from a processor's {@code init}. */
  public TaskInternals(ProcessingContext context) {
    this.context = context;
    this.node = requireNonNull(Reflection.call(CURRENT_NODE, context));
    this.task = requireNonNull(Reflection.get(STREAM_TASK, context));
    this.consumer = (Consumer<?, ?>) requireNonNull(Reflection.get(CONSUMER, task));
    commitsEveryInput();
  }

  /** An entry of the {@link CommitMetadata}: as last put, or else as last committed. */
  public long get(String key, long absent) {
    return Reflection.call(GET, context, key) instanceof Long value ? value : absent;
  }

  /**
   * Sets an entry of the {@link CommitMetadata}, for the task's next commit. Until {@link
   * #commitsEveryInput}, the change goes only with the offsets that are committed anyway: Streams
   * 4.0 dies when asked to commit a partition whose position it lacks (KAFKA-19775).
   */
  public void put(String key, long value) {
    boolean announce =
        commitsEveryInput() || Boolean.TRUE.equals(Reflection.get(CHANGED, metadata()));
    Reflection.call(PUT, context, key, value);
    if (!announce) {
      Reflection.set(CHANGED, metadata(), false);
      hasUnannouncedChange = true;
    }
  }

  /**
   * Makes a change of metadata commit every input partition, and returns whether it could. Streams
   * 4 otherwise leaves out those that it has not read from since it started. The positions are
   * known after the task's first poll at the latest, and this never waits for them.
   */
  public boolean commitsEveryInput() {
    if (!commitsEveryInput) {
      try {
        for (Object input : (Set<?>) requireNonNull(Reflection.call(INPUTS, task))) {
          var next =
              new OffsetAndMetadata(consumer.position((TopicPartition) input, Duration.ZERO));
          SET_NEXT_OFFSET.ifPresent(method -> Reflection.call(method, task, input, next));
        }
        commitsEveryInput = true;
        if (hasUnannouncedChange) {
          Reflection.set(CHANGED, metadata(), true);
        }
      } catch (TimeoutException | InvalidOffsetException | IllegalStateException notYet) {
        return false;
      }
    }
    return true;
  }

  /** The number of partitions of a topic that the task reads, from its consumer's cache. */
  public int partitionCount(String topic) {
    return consumer.partitionsFor(topic).size();
  }

  /** Waits until the broker has all that the task has written. */
  public void flush() {
    Reflection.call(FLUSH, requireNonNull(Reflection.call(COLLECTOR, context)));
  }

  /** How many tasks read what this one does, as far as its consumer knows. */
  public int siblings() {
    return ((Set<?>) requireNonNull(Reflection.call(INPUTS, task)))
        .stream()
            .mapToInt(input -> partitionCount(((TopicPartition) input).topic()))
            .reduce(1, Math::max);
  }

  /**
   * Has the consumer renew its metadata, if that shows fewer partitions than these. It would
   * otherwise take minutes to notice them, and a group's leader that has not noticed fails at its
   * next rebalance.
   */
  public void expectPartitions(String topic, int partitions) {
    try {
      if (partitionCount(topic) < partitions) {
        consumer.endOffsets(List.of(new TopicPartition(topic, partitions - 1)), RENEWAL);
      }
    } catch (TimeoutException renewsAllTheSame) {
      // The question has made it ask for metadata, which is all that was wanted.
    }
  }

  /**
   * Runs an action whose writes to stores get this timestamp, and not that of the record at hand.
   */
  public void at(long timestamp, Runnable action) {
    Optional<RecordMetadata> record = context.recordMetadata();
    within(
        Reflection.call(CURRENT_NODE, context),
        Reflection.create(
            NEW_RECORD_CONTEXT,
            timestamp,
            record.map(RecordMetadata::offset).orElse(-1L),
            record.map(RecordMetadata::partition).orElse(-1),
            record.map(RecordMetadata::topic).orElse(null),
            Frame.noHeaders()),
        action);
  }

  /**
   * Forwards to the children of this processor, whichever one of the task is being called, as if
   * the record had just been read from this offset. {@code suppress} fails on one with no topic.
   */
  public <K, V> void forward(Record<K, V> record, String topic, long offset) {
    @SuppressWarnings("unchecked") // A task has one context, for processors of every kind.
    ProcessorContext<K, V> anyKey = (ProcessorContext<K, V>) context;
    Object source =
        Reflection.create(
            NEW_RECORD_CONTEXT,
            record.timestamp(),
            offset,
            context.taskId().partition(),
            topic,
            record.headers());
    within(node, source, () -> anyKey.forward(record));
  }

  private void within(@Nullable Object current, Object source, Runnable action) {
    Object caller = Reflection.call(CURRENT_NODE, context);
    Object callersSource = Reflection.call(RECORD_CONTEXT, context);
    Reflection.call(SET_CURRENT_NODE, context, current);
    Reflection.call(SET_RECORD_CONTEXT, context, source);
    try {
      action.run();
    } finally {
      Reflection.call(SET_CURRENT_NODE, context, caller);
      Reflection.call(SET_RECORD_CONTEXT, context, callersSource);
    }
  }

  private Object metadata() {
    return requireNonNull(Reflection.get(METADATA, context));
  }
}
