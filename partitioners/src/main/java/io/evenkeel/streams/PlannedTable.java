package io.evenkeel.streams;

import io.evenkeel.plan.Plan;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslOptions;
import io.evenkeel.streams.internals.shuffle.Placement;
import io.evenkeel.streams.internals.shuffle.Shuffles;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyQueryMetadata;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Predicate;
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
  private final Placement<K> placement;
  private final @Nullable Serde<V> values;

  PlannedTable(KTable<K, V> table, Placement<K> placement, @Nullable Serde<V> values) {
    this.table = table;
    this.placement = placement;
    this.values = values;
  }

  static <K, V> PlannedTable<K, V> of(
      KStream<K, V> placed,
      Placement<K> placement,
      @Nullable Serde<V> values,
      Materialized<K, V, KeyValueStore<Bytes, byte[]>> store) {
    Materialized<K, V, KeyValueStore<Bytes, byte[]>> completed =
        DslOptions.completed(store, null, placement.keys(), values);
    return new PlannedTable<>(
        placed.toTable(completed), placement, DslOptions.valueSerde(completed));
  }

  /** The plan by which the rows lie. */
  public Plan plan() {
    return placement.plan();
  }

  /** As {@link KTable#filter}. */
  public PlannedTable<K, V> filter(Predicate<? super K, ? super V> predicate) {
    return new PlannedTable<>(table.filter(predicate), placement, values);
  }

  /** As {@link KTable#mapValues}. */
  public <R> PlannedTable<K, R> mapValues(
      ValueMapperWithKey<? super K, ? super V, ? extends R> mapper) {
    return new PlannedTable<>(table.mapValues(mapper), placement, null);
  }

  /** A table-table join. The other table is first shuffled by this plan, unless they agree. */
  public <O, R> PlannedTable<K, R> join(
      PlannedTable<K, O> other,
      ValueJoiner<? super V, ? super O, R> joiner,
      Joined<K, V, O> joined) {
    OperatorSpec<K, O> spec = DslOptions.of(joined).right();
    return derived(table.join(other.meet(placement, spec), joiner, spec.node("join")));
  }

  /** As {@link #join}, but a row of this table with no match is joined with null. */
  public <O, R> PlannedTable<K, R> leftJoin(
      PlannedTable<K, O> other,
      ValueJoiner<? super V, ? super O, R> joiner,
      Joined<K, V, O> joined) {
    OperatorSpec<K, O> spec = DslOptions.of(joined).right();
    return derived(table.leftJoin(other.meet(placement, spec), joiner, spec.node("join")));
  }

  /** As {@link #join}, but a row of either table with no match is joined with null. */
  public <O, R> PlannedTable<K, R> outerJoin(
      PlannedTable<K, O> other,
      ValueJoiner<? super V, ? super O, R> joiner,
      Joined<K, V, O> joined) {
    OperatorSpec<K, O> spec = DslOptions.of(joined).right();
    return derived(table.outerJoin(other.meet(placement, spec), joiner, spec.node("join")));
  }

  /** The table's updates and deletes, where they lie. */
  public PlannedStream<K, V> toStream() {
    return new PlannedStream<>(table.toStream(), placement, values);
  }

  /** A plain table, shuffled back to Kafka's default placement so that any join finds its rows. */
  public KTable<K, V> toTable(
      Grouped<K, V> grouped, Materialized<K, V, KeyValueStore<Bytes, byte[]>> store) {
    OperatorSpec<K, V> spec = DslOptions.of(grouped).orValues(values);
    return Shuffles.byKey(table.toStream(spec.node("changes")), spec)
        .toTable(spec.node("table"), DslOptions.completed(store, spec));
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
    return streams.queryMetadataForKey(store, key, (StreamPartitioner<K, ?>) placement);
  }

  KTable<K, V> table() {
    return table;
  }

  Placement<K> placement() {
    return placement;
  }

  private <R> PlannedTable<K, R> derived(KTable<K, R> result) {
    return new PlannedTable<>(result, placement, null);
  }

  private KTable<K, V> meet(Placement<K> target, OperatorSpec<K, V> given) {
    if (placement.isCoPartitionedWith(target)) {
      return table;
    }
    OperatorSpec<K, V> spec = given.orValues(values);
    return Shuffles.toMeet(table.toStream(spec.node("changes")), target, spec)
        .toTable(spec.node("table"), DslOptions.completed(Materialized.as(spec.name()), spec));
  }
}
