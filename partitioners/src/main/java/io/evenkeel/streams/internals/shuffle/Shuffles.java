package io.evenkeel.streams.internals.shuffle;

import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.PortablePartitioner;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * Moves records between partitions, and keeps those with null keys. The DSL takes the streams that
 * come out for rightly partitioned, so none may reach a user but through {@link #unplaced}.
 */
public final class Shuffles {
  private Shuffles() {}

  /** Through a repartition topic with the plan's number of partitions. */
  public static <K, V> KStream<K, V> byPlan(
      KStream<K, V> stream, Placement<K> placement, OperatorSpec<K, V> spec) {
    return addressed(keepingNulls(stream, spec), placement, spec);
  }

  /** As {@link #byPlan}, for keys that may have been {@link Addressed} already. */
  public static <K, V> KStream<K, V> addressed(
      KStream<Object, V> stream, Placement<K> placement, OperatorSpec<K, V> spec) {
    int partitions = placement.plan().partitions();
    return through(stream, options(spec, placement).withNumberOfPartitions(partitions));
  }

  /**
   * As {@link #byPlan}, for a join that follows. The topic gets as many partitions as the join's
   * other side has, which may be more than the plan uses.
   */
  public static <K, V> KStream<K, V> toMeet(
      KStream<K, V> stream, Placement<K> other, OperatorSpec<K, V> spec) {
    return through(keepingNulls(stream, spec), options(spec, other));
  }

  /** By Kafka's default, with the number of partitions left to Streams. */
  public static <K, V> KStream<K, V> byKey(KStream<K, V> stream, OperatorSpec<K, V> spec) {
    return through(
        keepingNulls(stream, spec), options(spec, new ByInnerKey(spec.keys().serializer())));
  }

  /** Writes each record to the partition that has its task's number. */
  @SuppressWarnings("unchecked") // A placement takes any value.
  public static <K, V> void writeInPlace(
      KStream<K, V> stream, String topic, Placement<K> placement, @Nullable Serde<V> values) {
    stream
        .<Object, V>process(InPlace::new)
        .to(topic, Produced.with(Addressed.serde(placement.keys()), values, placement));
  }

  /** Marks a stream as needing a repartition before any keyed step. */
  public static <K, V> KStream<K, V> unplaced(KStream<K, V> stream) {
    return stream.selectKey((key, value) -> key);
  }

  /** As {@link #unplaced(KStream)}, with a name for the node. */
  public static <K, V> KStream<K, V> unplaced(KStream<K, V> stream, Named node) {
    return stream.selectKey((key, value) -> key, node);
  }

  private static <K, V> KStream<Object, V> keepingNulls(
      KStream<K, V> stream, OperatorSpec<K, V> spec) {
    return stream.selectKey((key, value) -> key == null ? Addressed.NO_KEY : key, spec.node("key"));
  }

  @SuppressWarnings("unchecked") // These partitioners take any value.
  private static <V> Repartitioned<Object, V> options(
      OperatorSpec<?, V> spec, PortablePartitioner<Object, Object> partitioner) {
    return Repartitioned.with(Addressed.serde(spec.keys()), spec.values())
        .withName(spec.name())
        .withStreamPartitioner((PortablePartitioner<Object, V>) partitioner);
  }

  @SuppressWarnings("unchecked") // Keys come back from the topic unwrapped.
  private static <K, V> KStream<K, V> through(
      KStream<Object, V> stream, Repartitioned<Object, V> options) {
    return (KStream<K, V>) stream.repartition(options);
  }

  private static final class InPlace<K, V> extends ContextualProcessor<K, V, Object, V> {
    @Override
    public void process(Record<K, V> record) {
      context()
          .forward(record.withKey(new Addressed(record.key(), context().taskId().partition())));
    }
  }

  /** Leaves keys to the producer, except that windowed ones go where Streams keeps their state. */
  private static final class ByInnerKey extends PortablePartitioner<Object, Object> {
    private final Serializer<?> serializer;

    ByInnerKey(Serializer<?> serializer) {
      this.serializer = serializer;
    }

    @Override
    public Optional<Set<Integer>> choose(
        String topic, @Nullable Object key, @Nullable Object value, int count) {
      if (!(key instanceof Windowed)) {
        return Optional.empty();
      }
      return Optional.of(
          Set.of(Hashes.kafkaPartition(KeyBytes.hashed(serializer, topic, key), count)));
    }
  }
}
