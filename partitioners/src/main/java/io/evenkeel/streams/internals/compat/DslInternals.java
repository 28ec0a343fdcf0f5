package io.evenkeel.streams.internals.compat;

import static java.util.Objects.requireNonNull;

import io.evenkeel.streams.internals.DefaultSerdes;
import io.evenkeel.streams.internals.OperatorSpec;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.jspecify.annotations.Nullable;

/** What the DSL knows of a {@code KStream} or {@code KTable}, and shows to no caller. */
@SuppressWarnings("unchecked") // The fields have the types of the stream that they belong to.
public final class DslInternals {
  private static final String STREAM = "kstream.internals.AbstractStream";
  private static final String INTERNAL_BUILDER = "kstream.internals.InternalStreamsBuilder";
  private static final String INTERNAL_TOPOLOGY = "processor.internals.InternalTopologyBuilder";
  private static final Field KEY_SERDE = Reflection.field(STREAM, "keySerde");
  private static final Field VALUE_SERDE = Reflection.field(STREAM, "valueSerde");
  private static final Field SOURCES = Reflection.field(STREAM, "subTopologySourceNodes");
  private static final Field BUILDER = Reflection.field(STREAM, "builder");
  private static final Field REKEYED =
      Reflection.field("kstream.internals.KStreamImpl", "repartitionRequired");
  private static final Field TOPOLOGY =
      Reflection.field(INTERNAL_BUILDER, "internalTopologyBuilder");
  private static final Field COPARTITIONED =
      Reflection.field(INTERNAL_TOPOLOGY, "copartitionSourceGroups");
  private static final Field COUNTER = Reflection.field(INTERNAL_BUILDER, "index");

  private static final Map<Object, Shared> TOPOLOGIES = new WeakHashMap<>();

  private DslInternals() {}

  /** The key serde that the steps after a stream or table inherit, if any. */
  public static <K> @Nullable Serde<K> keySerde(Object stream) {
    return (Serde<K>) Reflection.get(KEY_SERDE, stream);
  }

  public static <V> @Nullable Serde<V> valueSerde(Object stream) {
    return (Serde<V>) Reflection.get(VALUE_SERDE, stream);
  }

  /** Gives a new stream the serdes that the DSL forgets behind a processor. */
  public static <K, V> KStream<K, V> withSerdes(KStream<K, V> stream, OperatorSpec<K, V> spec) {
    Reflection.set(KEY_SERDE, stream, spec.declaredKeys());
    Reflection.set(VALUE_SERDE, stream, spec.values());
    return stream;
  }

  /** Fills in options that give no serdes: from the stream or table, or else by default. */
  public static <K, V> OperatorSpec<K, V> inherit(OperatorSpec<K, V> spec, Object stream) {
    if (spec.declaredKeys() != null) {
      return spec;
    }
    Serde<K> keys = keySerde(stream);
    return spec.withKeys(keys != null ? keys : defaults(stream).keys())
        .orValues(valueSerde(stream));
  }

  /** As above, for both sides of a join. */
  public static <K, L, R> DslOptions.Sides<K, L, R> inherit(
      DslOptions.Sides<K, L, R> sides, Object left, Object right) {
    OperatorSpec<K, L> leftSpec = inherit(sides.left(), left);
    return new DslOptions.Sides<>(
        leftSpec, inherit(sides.right(), right).withKeys(leftSpec.keys()));
  }

  /** The stand-ins for the default serdes in this stream's topology. */
  public static DefaultSerdes defaults(Object stream) {
    return shared(stream).defaults();
  }

  /** Whether Streams would repartition this stream before a keyed step. */
  public static boolean isRekeyed(KStream<?, ?> stream) {
    return Boolean.TRUE.equals(Reflection.get(REKEYED, stream));
  }

  /** Whether one stream or table is made from the other with no shuffle and no join. */
  public static boolean haveSameSources(Object one, Object other) {
    return Objects.equals(Reflection.get(SOURCES, one), Reflection.get(SOURCES, other));
  }

  /** Has Streams give the topics before two streams one number of partitions, as a join does. */
  public static void copartition(Object one, Object other) {
    Set<Object> sources = new HashSet<>((Set<?>) requireNonNull(Reflection.get(SOURCES, one)));
    sources.addAll((Set<?>) requireNonNull(Reflection.get(SOURCES, other)));
    copartitioned(one).add(sources);
  }

  /**
   * Reads a repartition topic, which any sink can then write under this name. Unlike {@link
   * KStream#repartition}, it takes a timestamp extractor, and puts no filter in the way.
   *
   * @param partitions null to leave their number to Streams
   */
  public static <K, V> KStream<K, V> internalTopic(
      Object neighbour, String topic, @Nullable Integer partitions, Consumed<K, V> consumed) {
    Object builder = builder(neighbour);
    Object size =
        Reflection.create(
            Reflection.constructor("processor.internals.InternalTopicProperties", Integer.class),
            partitions);
    Reflection.call(
        Reflection.method(INTERNAL_TOPOLOGY, "addInternalTopic"),
        requireNonNull(Reflection.get(TOPOLOGY, builder)),
        topic,
        size);
    Object options =
        Reflection.create(
            Reflection.constructor("kstream.internals.ConsumedInternal", Consumed.class), consumed);
    Method stream =
        Reflection.method(INTERNAL_BUILDER, "stream", Collection.class, options.getClass());
    return (KStream<K, V>)
        requireNonNull(Reflection.call(stream, builder, List.of(topic), options));
  }

  /**
   * Joins with no check of partition counts. Even for the other side alone, the streams group
   * protocol would hold every repartition topic of a fixed size to that side's count.
   */
  public static <R> R ignoringPartitionCount(Object side, Supplier<R> join) {
    List<?> groups = copartitioned(side);
    int before = groups.size();
    Object sources = Reflection.get(SOURCES, side);
    Reflection.set(SOURCES, side, Set.of());
    try {
      return join.get();
    } finally {
      Reflection.set(SOURCES, side, sources);
      groups.subList(before, groups.size()).clear();
    }
  }

  /**
   * Adds named steps so that they use up this many of the numbers in generated names. Even a named
   * step uses one, and a user's unnamed store further on would be renamed, and so start empty.
   */
  public static <R> R usingNumbers(int count, Object stream, Supplier<R> steps) {
    AtomicInteger counter =
        (AtomicInteger) requireNonNull(Reflection.get(COUNTER, builder(stream)));
    int next = counter.get() + count;
    R result = steps.get();
    counter.set(next);
    return result;
  }

  /** This name, with a number after it if the stream's topology has been given it before. */
  public static String unique(Object stream, String name) {
    int uses = shared(stream).names().merge(name, 1, Integer::sum);
    return uses == 1 ? name : name + "-" + uses;
  }

  private static synchronized Shared shared(Object stream) {
    return TOPOLOGIES.computeIfAbsent(
        builder(stream), builder -> new Shared(new DefaultSerdes(), new HashMap<>()));
  }

  private static List<Set<?>> copartitioned(Object stream) {
    Object topology = requireNonNull(Reflection.get(TOPOLOGY, builder(stream)));
    return (List<Set<?>>) requireNonNull(Reflection.get(COPARTITIONED, topology));
  }

  private static Object builder(Object stream) {
    return requireNonNull(Reflection.get(BUILDER, stream));
  }

  private record Shared(DefaultSerdes defaults, Map<String, Integer> names) {}
}
