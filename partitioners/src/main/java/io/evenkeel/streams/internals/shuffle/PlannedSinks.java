package io.evenkeel.streams.internals.shuffle;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.key.Column;
import io.evenkeel.plan.Plan;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.compat.DslOptions;
import io.evenkeel.streams.internals.compat.PortablePartitioner;
import io.evenkeel.topic.internals.Compaction;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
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

  /** Refuses a plan that would defeat compaction. The first task of an instance asks, once. */
  private static void check(KStream<?, ?> stream, String topic, Plan plan) {
    if (plan.keepsKeysWhole()) {
      return;
    }
    AtomicBoolean safe = new AtomicBoolean();
    OnStart.run(
        stream,
        topic + "-compaction",
        context -> {
          if (!safe.get()) {
            try (TopicInspector cluster =
                TopicInspector.open(ClientSettings.from(context.appConfigs()))) {
              if (cluster.isCompacted(topic)) {
                Compaction.requireSafe(plan, topic);
              }
            }
            safe.set(true);
          }
        });
  }

  private static final class InPlace<K, V> extends ContextualProcessor<K, V, Object, V> {
    @Override
    public void process(Record<K, V> record) {
      context()
          .forward(record.withKey(new Addressed(record.key(), context().taskId().partition())));
    }
  }
}
