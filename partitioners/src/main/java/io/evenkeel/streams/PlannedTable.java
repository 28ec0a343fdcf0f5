package io.evenkeel.streams;

import io.evenkeel.plan.Plan;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.compat.DslOptions;
import io.evenkeel.streams.internals.join.JoinType;
import io.evenkeel.streams.internals.join.SkewJoin;
import io.evenkeel.streams.internals.shuffle.Origin;
import io.evenkeel.streams.internals.shuffle.Shuffles;
import io.evenkeel.streams.internals.shuffle.StateCheck;
import io.evenkeel.streams.internals.time.Alignment;
import java.util.function.BiFunction;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyQueryMetadata;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Predicate;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.kstream.ValueMapperWithKey;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * A table that remembers the plan that placed it. That plan always keeps each key on one partition.
 *
 * @see PlannedStream
 */
public final class PlannedTable<K, V> {
  private final KTable<K, V> table;
  private final Origin<K> origin;
  private final @Nullable Serde<V> values;

  /** The stream that this table was made from, if it has all of its updates. */
  private final @Nullable KStream<K, V> source;

  private PlannedTable(
      KTable<K, V> table,
      Origin<K> origin,
      @Nullable Serde<V> values,
      @Nullable KStream<K, V> source) {
    this.table = table;
    this.origin = origin;
    this.values = values;
    this.source = source;
  }

  static <K, V> PlannedTable<K, V> of(
      KStream<K, V> placed,
      Origin<K> origin,
      @Nullable Serde<V> values,
      Materialized<K, V, KeyValueStore<Bytes, byte[]>> store) {
    Materialized<K, V, KeyValueStore<Bytes, byte[]>> completed =
        DslOptions.completed(store, null, origin.spec().declaredKeys(), values);
    KTable<K, V> table = placed.toTable(completed);
    origin.alignment().feedTable().keepStateByKey();
    StateCheck.ofTable(placed, table, origin);
    return new PlannedTable<>(table, origin, DslOptions.valueSerde(completed), placed);
  }

  /** The result of aggregating an input, whose store is checked when a task starts. */
  static <K, V> PlannedTable<K, V> checked(
      KStream<?, ?> input, KTable<K, V> table, Origin<K> origin, @Nullable Serde<V> values) {
    StateCheck.ofTable(input, table, origin);
    return new PlannedTable<>(table, origin, values, null);
  }

  /** The plan by which the rows lie. */
  public Plan plan() {
    return origin.placement().plan();
  }

  /** As {@link KTable#filter}. */
  public PlannedTable<K, V> filter(Predicate<? super K, ? super V> predicate) {
    return derived(table.filter(predicate), values);
  }

  /** As {@link KTable#filter}. */
  public PlannedTable<K, V> filter(Predicate<? super K, ? super V> predicate, Named named) {
    return derived(table.filter(predicate, named), values);
  }

  /** As {@link KTable#mapValues}. */
  public <R> PlannedTable<K, R> mapValues(
      ValueMapperWithKey<? super K, ? super V, ? extends R> mapper) {
    return derived(table.mapValues(mapper), null);
  }

  /** As {@link KTable#mapValues}. */
  public <R> PlannedTable<K, R> mapValues(
      ValueMapperWithKey<? super K, ? super V, ? extends R> mapper, Named named) {
    return derived(table.mapValues(mapper, named), null);
  }

  /** As {@link KTable#suppress}. */
  public PlannedTable<K, V> suppress(Suppressed<? super K> suppressed) {
    origin.alignment().needOrder();
    return derived(table.suppress(suppressed), values);
  }

  /** A table-table join. The other table is first shuffled by this plan, unless they agree. */
  public <O, R> PlannedTable<K, R> join(
      PlannedTable<K, O> other,
      ValueJoiner<? super V, ? super O, R> joiner,
      Joined<K, V, O> joined) {
    return join(other, joined, (met, named) -> table.join(met, joiner, named));
  }

  /** As {@link #join}, but a row of this table with no match is joined with null. */
  public <O, R> PlannedTable<K, R> leftJoin(
      PlannedTable<K, O> other,
      ValueJoiner<? super V, ? super O, R> joiner,
      Joined<K, V, O> joined) {
    return join(other, joined, (met, named) -> table.leftJoin(met, joiner, named));
  }

  /** As {@link #join}, but a row of either table with no match is joined with null. */
  public <O, R> PlannedTable<K, R> outerJoin(
      PlannedTable<K, O> other,
      ValueJoiner<? super V, ? super O, R> joiner,
      Joined<K, V, O> joined) {
    return join(other, joined, (met, named) -> table.outerJoin(met, joiner, named));
  }

  /** The table's updates and deletes, where they lie. */
  public PlannedStream<K, V> toStream() {
    return new PlannedStream<>(table.toStream(), origin, values, true);
  }

  /** A plain table, shuffled back to Kafka's default placement so that any join finds its rows. */
  public KTable<K, V> toTable(
      Grouped<K, V> grouped, Materialized<K, V, KeyValueStore<Bytes, byte[]>> store) {
    OperatorSpec<K, V> spec = origin.complete(DslOptions.of(grouped), values);
    Alignment shuffle = origin.alignment().thenShuffle().needOrder().feedTable();
    KStream<K, V> updates = Shuffles.aligned(updates(spec), spec, shuffle, Shuffles::byKey);
    KTable<K, V> copy = updates.toTable(spec.node("table"), DslOptions.completed(store, spec));
    StateCheck.ofTable(updates, copy, spec);
    return copy;
  }

  /**
   * Finds the instance and partition that hold a key, for an interactive query. Streams' own {@code
   * queryMetadataForKey} with a serializer assumes Kafka's default, and so points elsewhere.
   *
   * @throws IllegalStateException if this table has no named store
   */
  @SuppressWarnings("unchecked") // A placement takes any key and value.
  public KeyQueryMetadata queryMetadataForKey(KafkaStreams streams, K key) {
    String store = table.queryableStoreName();
    if (store == null) {
      throw new IllegalStateException(
          "This table has no store to query; ask the table that it was derived from, or name a"
              + " store with Materialized.as.");
    }
    return streams.queryMetadataForKey(store, key, (StreamPartitioner<K, ?>) origin.placement());
  }

  KTable<K, V> table() {
    return table;
  }

  Origin<K> origin() {
    return origin;
  }

  <L, R> PlannedStream<K, R> skewJoin(
      JoinType type,
      KStream<K, L> stream,
      ValueJoiner<? super L, ? super V, ? extends R> joiner,
      Plan plan,
      Joined<K, L, V> joined) {
    DslOptions.Sides<K, L, V> sides = DslOptions.of(joined);
    SkewJoin<K, L, V, R> join =
        new SkewJoin<>(
            type,
            joiner,
            plan,
            new DslOptions.Sides<>(
                origin.complete(sides.left(), DslInternals.valueSerde(stream)),
                origin.complete(sides.right(), values)));
    KStream<K, L> met = origin.meet(join.keyed(stream), join.input(), Alignment.ofShuffle());
    return new PlannedStream<>(
        origin.joinMet(met, () -> join.of(met, table, joined)), join.origin(), null);
  }

  private <O, R> PlannedTable<K, R> join(
      PlannedTable<K, O> other,
      Joined<K, V, O> joined,
      BiFunction<KTable<K, O>, Named, KTable<K, R>> join) {
    OperatorSpec<K, O> spec = other.origin.complete(DslOptions.of(joined).right(), other.values);
    Named named = spec.node("join");
    if (origin.isMetBy(other.origin)) {
      return derived(
          origin.joinInPlace(other.table, other.origin, () -> join.apply(other.table, named)),
          null);
    }
    KStream<K, O> updates =
        origin.meet(other.updates(spec), spec, other.origin.alignment().thenShuffle().feedTable());
    KTable<K, O> copy =
        updates.toTable(
            spec.node("table"), DslOptions.completed(Materialized.as(spec.name()), spec));
    StateCheck.ofTable(updates, copy, origin);
    return derived(origin.joinMet(copy, () -> join.apply(copy, named)), null);
  }

  private <R> PlannedTable<K, R> derived(KTable<K, R> result, @Nullable Serde<R> serde) {
    return new PlannedTable<>(result, origin, serde, null);
  }

  /** The updates for a copy. The table's cache would leave out rows that a record should meet. */
  private KStream<K, V> updates(OperatorSpec<K, V> spec) {
    return DslInternals.usingNumbers(
        1, table, () -> source != null ? source : table.toStream(spec.node("changes")));
  }
}
