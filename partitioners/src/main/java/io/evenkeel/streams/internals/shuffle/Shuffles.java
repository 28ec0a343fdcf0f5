package io.evenkeel.streams.internals.shuffle;

import static java.util.Objects.requireNonNull;

import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.key.Column;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.compat.PortablePartitioner;
import io.evenkeel.streams.internals.time.Alignment;
import io.evenkeel.streams.internals.time.Gate;
import io.evenkeel.streams.internals.time.SenderClock;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.Windowed;
import org.jspecify.annotations.Nullable;

/**
 * Moves records between partitions, and keeps those with null keys. The DSL takes the streams that
 * come out for rightly partitioned, so one that a plan placed may reach a user only through {@link
 * #unplaced}.
 */
public final class Shuffles {
  /** The repartition topic of a shuffle. */
  public interface Carrier<K, V> {
    KStream<K, V> carry(KStream<K, V> stream, OperatorSpec<K, V> spec);
  }

  private Shuffles() {}

  /** A whole shuffle: a clock, a topic, and a gate that waits if the alignment asks it to. */
  public static <K, V> KStream<K, V> aligned(
      KStream<K, V> stream, OperatorSpec<K, V> given, Alignment alignment, Carrier<K, V> carrier) {
    OperatorSpec<K, V> spec = given.orValues(DslInternals.valueSerde(stream));
    return Gate.addTo(
        carrier.carry(SenderClock.addTo(stream, spec, alignment), spec), spec, alignment);
  }

  /** Through a repartition topic with the plan's number of partitions. */
  public static <K, V> KStream<K, V> byPlan(
      KStream<K, V> stream, Placement<K> placement, OperatorSpec<K, V> spec) {
    return addressed(bound(stream, placement, spec), placement, spec);
  }

  /** As {@link #byPlan}, for keys that may have been {@link Addressed} already. */
  public static <K, V> KStream<K, V> addressed(
      KStream<Object, V> stream, Placement<K> placement, OperatorSpec<K, V> spec) {
    int partitions = placement.plan().partitions();
    return through(stream, options(spec, placement).withNumberOfPartitions(partitions));
  }

  /**
   * As {@link #byPlan}, for a join with a declared source. The topic gets as many partitions as
   * that has, which may be more than the plan uses.
   */
  static <K, V> KStream<K, V> toMeet(
      KStream<K, V> stream, Placement<K> other, OperatorSpec<K, V> spec) {
    return through(bound(stream, other, spec), options(spec, other));
  }

  /** By Kafka's default, with the number of partitions left to Streams. */
  public static <K, V> KStream<K, V> byKey(KStream<K, V> stream, OperatorSpec<K, V> spec) {
    return byKey(stream, spec, null, null);
  }

  /**
   * By Kafka's default.
   *
   * @param partitions null to leave their number to Streams
   * @param keyless writes the value by which a record with no key is placed; null to deal those
   */
  public static <K, V> KStream<K, V> byKey(
      KStream<K, V> stream,
      OperatorSpec<K, V> spec,
      @Nullable Integer partitions,
      @Nullable Serde<V> keyless) {
    Repartitioned<Object, V> options =
        options(
            spec,
            new ByKey(spec.keys().serializer(), keyless == null ? null : keyless.serializer()));
    return through(
        keepingNulls(stream, spec),
        partitions == null ? options : options.withNumberOfPartitions(partitions));
  }

  /** To each partition in turn, for keys that are {@link Addressed} with a running number. */
  public static <K, V> KStream<K, V> inTurn(KStream<Object, V> stream, OperatorSpec<K, V> spec) {
    return through(stream, options(spec, new InTurn()));
  }

  /** Marks a stream as needing a repartition before any keyed step. */
  public static <K, V> KStream<K, V> unplaced(KStream<K, V> stream) {
    return stream.selectKey((key, value) -> key);
  }

  /** As {@link #unplaced(KStream)}, with a name for the node. */
  public static <K, V> KStream<K, V> unplaced(KStream<K, V> stream, Named node) {
    return stream.selectKey((key, value) -> key, node);
  }

  /**
   * Older releases show a partitioner no headers, so a plan that reads them is asked before the
   * sink.
   */
  private static <K, V> KStream<Object, V> bound(
      KStream<K, V> stream, Placement<K> placement, OperatorSpec<K, V> spec) {
    return placement.plan().reads(Column.Source.HEADER)
        ? stream.process(
            () ->
                new Addresser<>(
                    spec::topic,
                    (topic, record) ->
                        placement.partition(topic, record.key(), record.value(), record.headers())),
            spec.node("key"))
        : keepingNulls(stream, spec);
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

  private static final class InTurn extends PortablePartitioner<Object, Object> {
    @Override
    public Optional<Set<Integer>> choose(
        String topic,
        @Nullable Object key,
        @Nullable Object value,
        @Nullable Headers headers,
        int count) {
      int turn = ((Addressed) requireNonNull(key)).partition();
      return Optional.of(Set.of(Math.floorMod(turn, count)));
    }
  }

  /** Leaves keys to the producer, except that windowed ones go where Streams keeps their state. */
  private static final class ByKey extends PortablePartitioner<Object, Object> {
    private final Serializer<?> keys;
    private final @Nullable Serializer<?> keyless;

    ByKey(Serializer<?> keys, @Nullable Serializer<?> keyless) {
      this.keys = keys;
      this.keyless = keyless;
    }

    @Override
    public Optional<Set<Integer>> choose(
        String topic,
        @Nullable Object key,
        @Nullable Object value,
        @Nullable Headers headers,
        int count) {
      byte[] hashed;
      if (key instanceof Windowed) {
        hashed = KeyBytes.hashed(keys, topic, key);
      } else if (keyless != null && Addressed.unwrap(key) == null) {
        hashed = value == null ? new byte[0] : KeyBytes.hashed(keyless, topic, value);
      } else {
        return Optional.empty();
      }
      return Optional.of(Set.of(Hashes.kafkaPartition(hashed, count)));
    }
  }
}
