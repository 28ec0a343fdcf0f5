package io.evenkeel.streams.internals.shuffle;

import static java.util.Objects.requireNonNull;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.key.Column;
import io.evenkeel.plan.Plan;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.compat.DslOptions;
import io.evenkeel.streams.internals.compat.Fatal;
import io.evenkeel.streams.internals.compat.PortablePartitioner;
import io.evenkeel.streams.internals.compat.TaskInternals;
import io.evenkeel.topic.internals.Compaction;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Writes streams to the user's topics by a plan. */
public final class PlannedSinks {
  private PlannedSinks() {}

  /** Writes each record to the partition that has its task's number. */
  @SuppressWarnings("unchecked") // A placement takes any value.
  public static <K, V> void writeInPlace(
      KStream<K, V> stream, String topic, Placement<K> placement, @Nullable Serde<V> values) {
    check(stream, topic, placement.plan());
    stream
        .<Object, V>process(InPlace::new)
        .to(topic, Produced.with(Addressed.serde(placement.keys()), values, placement));
  }

  /** As above, for keys that may change tasks. */
  public static <K, V> void writeMoving(
      KStream<K, V> stream, String topic, Serde<K> keys, Serde<V> values) {
    OnStart.run(stream, topic + "-room", context -> requireRoom(context, topic));
    ifCompacted(
        stream,
        topic,
        () -> {
          throw new IllegalArgumentException(
              "Topic %s is compacted, so a key that moved would keep an old value on its old partition. Write it through toStream()."
                  .formatted(topic));
        });
    stream
        .<Object, V>process(InPlace::new)
        .to(topic, Produced.with(Addressed.serde(keys), values, new OwnPartition<>()));
  }

  /** Writes each record where a partitioner, made from the plan's placement, says. */
  public static <K, V> void write(
      KStream<K, V> stream,
      String topic,
      Plan plan,
      Produced<K, V> produced,
      Function<Placement<K>, PortablePartitioner<? super K, ? super V>> partitioner) {
    OperatorSpec<K, V> spec = DslInternals.inherit(DslOptions.of(produced, topic), stream);
    Placement<K> placement = new Placement<>(plan, spec.keys());
    PortablePartitioner<? super K, ? super V> chosen = partitioner.apply(placement);
    if (spec.declaredKeys() == null) {
      // Only a processor can bind the default serde.
      OnStart.run(stream, topic + "-serde", context -> {});
    }
    check(stream, topic, plan);
    if (!plan.reads(Column.Source.HEADER)) {
      stream.to(topic, DslOptions.with(produced, chosen));
      return;
    }
    // Older releases show a partitioner no headers.
    stream
        .<Object, V>process(
            () ->
                new Addresser<>(
                    context -> topic,
                    (name, record) ->
                        chosen
                            .choose(
                                name,
                                record.key(),
                                record.value(),
                                record.headers(),
                                plan.partitions())
                            .orElseThrow()
                            .iterator()
                            .next()))
        .to(topic, Produced.with(Addressed.serde(spec.keys()), spec.values(), placement));
  }

  private static void requireRoom(ProcessingContext context, String topic) {
    int task = context.taskId().partition();
    TaskInternals internals = new TaskInternals(context);
    internals.expectPartitions(topic, task + 1);
    if (internals.partitionCount(topic) <= task) {
      throw Fatal.error(
          "Topic %s has no partition for task %d. Give it as many as the shuffle has."
              .formatted(topic, task));
    }
  }

  /** Refuses a plan that would defeat compaction. */
  private static void check(KStream<?, ?> stream, String topic, Plan plan) {
    if (!plan.keepsKeysWhole()) {
      ifCompacted(stream, topic, () -> Compaction.requireSafe(plan, topic));
    }
  }

  /** The first task of an instance asks, once. */
  private static void ifCompacted(KStream<?, ?> stream, String topic, Runnable refusal) {
    AtomicBoolean safe = new AtomicBoolean();
    OnStart.run(
        stream,
        topic + "-compaction",
        context -> {
          if (!safe.get()) {
            try (TopicInspector cluster =
                TopicInspector.open(ClientSettings.from(context.appConfigs()))) {
              if (cluster.isCompacted(topic)) {
                refusal.run();
              }
            }
            safe.set(true);
          }
        });
  }

  private static final class OwnPartition<V> extends PortablePartitioner<Object, V> {
    @Override
    public Optional<Set<Integer>> choose(
        String topic,
        @Nullable Object key,
        @Nullable V value,
        @Nullable Headers headers,
        int count) {
      return Optional.of(Set.of(((Addressed) requireNonNull(key)).partition()));
    }
  }

  private static final class InPlace<K, V> extends ContextualProcessor<K, V, Object, V> {
    @Override
    public void process(Record<K, V> record) {
      context()
          .forward(record.withKey(new Addressed(record.key(), context().taskId().partition())));
    }
  }
}
