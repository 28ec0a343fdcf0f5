package io.evenkeel.streams;

import io.evenkeel.plan.Plan;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.aggregate.Aggregation;
import io.evenkeel.streams.internals.aggregate.Fold;
import io.evenkeel.streams.internals.compat.DslOptions;
import io.evenkeel.streams.internals.shuffle.Placement;
import io.evenkeel.streams.internals.shuffle.Shuffles;
import java.util.function.BiFunction;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Initializer;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Predicate;
import org.apache.kafka.streams.kstream.Reducer;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.kstream.ValueMapperWithKey;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.WindowedSerdes;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.WindowStore;
import org.jspecify.annotations.Nullable;

/**
 * A stream that remembers the plan that placed it, as a Spark RDD remembers its partitioner. Keyed
 * steps shuffle only where that plan does not already bring their records together.
 *
 * <p>It is not a {@link KStream}, because Streams would join one by partition number alone. Where a
 * method takes the DSL's options, they need a name and a key serde.
 */
public final class PlannedStream<K, V> {
  private final KStream<K, V> stream;
  private final Placement<K> placement;
  private final @Nullable Serde<V> values;

  PlannedStream(KStream<K, V> stream, Placement<K> placement, @Nullable Serde<V> values) {
    this.stream = stream;
    this.placement = placement;
    this.values = values;
  }

  /** The plan by which the records lie. */
  public Plan plan() {
    return placement.plan();
  }

  /** As {@link KStream#filter}. */
  public PlannedStream<K, V> filter(Predicate<? super K, ? super V> predicate) {
    return new PlannedStream<>(stream.filter(predicate), placement, values);
  }

  /** As {@link KStream#mapValues}. */
  public <R> PlannedStream<K, R> mapValues(
      ValueMapperWithKey<? super K, ? super V, ? extends R> mapper) {
    return new PlannedStream<>(stream.mapValues(mapper), placement, null);
  }

  /**
   * As {@link KStream#processValues}.
   *
   * @throws IllegalStateException if the processor has a store and the plan splits keys, since no
   *     task would see all records of a key
   */
  public <R> PlannedStream<K, R> processValues(
      FixedKeyProcessorSupplier<? super K, ? super V, R> processor, String... stores) {
    if (stores.length > 0 || (processor.stores() != null && !processor.stores().isEmpty())) {
      requireWholeKeys("A processor with a store");
    }
    return new PlannedStream<>(stream.processValues(processor, stores), placement, null);
  }

  /** As {@link Evenkeel#countByKey}, with no shuffle if the plan keeps keys whole. */
  public PlannedTable<K, Long> countByKey(
      Grouped<K, V> grouped, Materialized<K, Long, KeyValueStore<Bytes, byte[]>> store) {
    return aggregate(DslOptions.of(grouped), Fold.count(), store);
  }

  /** As {@link Evenkeel#reduceByKey}, with no shuffle if the plan keeps keys whole. */
  public PlannedTable<K, V> reduceByKey(
      Reducer<V> reducer,
      Grouped<K, V> grouped,
      Materialized<K, V, KeyValueStore<Bytes, byte[]>> store) {
    OperatorSpec<K, V> spec = DslOptions.of(grouped).orValues(values);
    return aggregate(spec, Fold.reduce(reducer, spec), store);
  }

  /** As {@link Evenkeel#aggregateByKey}, with no shuffle if the plan keeps keys whole. */
  public <A> PlannedTable<K, A> aggregateByKey(
      Initializer<A> zero,
      Aggregator<? super K, ? super V, A> adder,
      Reducer<A> merger,
      Grouped<K, V> grouped,
      Materialized<K, A, KeyValueStore<Bytes, byte[]>> store) {
    return aggregate(DslOptions.of(grouped), Fold.aggregate(zero, adder, merger, store), store);
  }

  /** Counts per key and window. */
  public PlannedTable<Windowed<K>, Long> countByKey(
      TimeWindows windows,
      Grouped<K, V> grouped,
      Materialized<K, Long, WindowStore<Bytes, byte[]>> store) {
    return aggregate(DslOptions.of(grouped), Fold.count(), windows, store);
  }

  /** Reduces per key and window. */
  public PlannedTable<Windowed<K>, V> reduceByKey(
      TimeWindows windows,
      Reducer<V> reducer,
      Grouped<K, V> grouped,
      Materialized<K, V, WindowStore<Bytes, byte[]>> store) {
    OperatorSpec<K, V> spec = DslOptions.of(grouped).orValues(values);
    return aggregate(spec, Fold.reduce(reducer, spec), windows, store);
  }

  /** Aggregates per key and window. */
  public <A> PlannedTable<Windowed<K>, A> aggregateByKey(
      TimeWindows windows,
      Initializer<A> zero,
      Aggregator<? super K, ? super V, A> adder,
      Reducer<A> merger,
      Grouped<K, V> grouped,
      Materialized<K, A, WindowStore<Bytes, byte[]>> store) {
    return aggregate(
        DslOptions.of(grouped), Fold.aggregate(zero, adder, merger, store), windows, store);
  }

  /**
   * The latest value of each key.
   *
   * @throws IllegalStateException if the plan splits keys, whose latest value is then unknown
   */
  public PlannedTable<K, V> toTable(Materialized<K, V, KeyValueStore<Bytes, byte[]>> store) {
    requireWholeKeys("A table");
    return PlannedTable.of(stream, placement, values, store);
  }

  /** A stream-table join. This stream is first shuffled by the table's plan, unless they agree. */
  public <T, R> PlannedStream<K, R> join(
      PlannedTable<K, T> table,
      ValueJoiner<? super V, ? super T, R> joiner,
      Joined<K, V, T> joined) {
    KStream<K, V> met = meet(table.placement(), DslOptions.of(joined).left());
    return new PlannedStream<>(met.join(table.table(), joiner, joined), table.placement(), null);
  }

  /** As the inner join, but a record with no row is joined with null. */
  public <T, R> PlannedStream<K, R> leftJoin(
      PlannedTable<K, T> table,
      ValueJoiner<? super V, ? super T, R> joiner,
      Joined<K, V, T> joined) {
    KStream<K, V> met = meet(table.placement(), DslOptions.of(joined).left());
    return new PlannedStream<>(
        met.leftJoin(table.table(), joiner, joined), table.placement(), null);
  }

  /**
   * A windowed stream-stream join. Unless the plans agree, one side is shuffled by the other's
   * plan; if both split keys, both are shuffled.
   */
  public <O, R> PlannedStream<K, R> join(
      PlannedStream<K, O> other,
      ValueJoiner<? super V, ? super O, R> joiner,
      JoinWindows windows,
      StreamJoined<K, V, O> joined) {
    return join(other, joined, (left, right) -> left.join(right, joiner, windows, joined));
  }

  /** As the inner join, but a record of this stream with no match is joined with null. */
  public <O, R> PlannedStream<K, R> leftJoin(
      PlannedStream<K, O> other,
      ValueJoiner<? super V, ? super O, R> joiner,
      JoinWindows windows,
      StreamJoined<K, V, O> joined) {
    return join(other, joined, (left, right) -> left.leftJoin(right, joiner, windows, joined));
  }

  /** As the inner join, but a record of either stream with no match is joined with null. */
  public <O, R> PlannedStream<K, R> outerJoin(
      PlannedStream<K, O> other,
      ValueJoiner<? super V, ? super O, R> joiner,
      JoinWindows windows,
      StreamJoined<K, V, O> joined) {
    return join(other, joined, (left, right) -> left.outerJoin(right, joiner, windows, joined));
  }

  /**
   * Writes each record to the partition on which it lies, so that the topic follows the plan too.
   * Once values were mapped or joined, they are written with the application's default serde.
   */
  public void to(String topic) {
    Shuffles.writeInPlace(stream, topic, placement, values);
  }

  /** As {@link #to(String)}, with this serde for the values. */
  public void to(String topic, Serde<V> valueSerde) {
    Shuffles.writeInPlace(stream, topic, placement, valueSerde);
  }

  /**
   * A plain stream, which Streams repartitions before any keyed step.
   *
   * @throws IllegalStateException if the plan splits keys; see {@link #toUnorderedStream}
   */
  public KStream<K, V> toStream() {
    if (!plan().keepsKeysWhole()) {
      throw new IllegalStateException(
          "The plan may put one key's records on several partitions, so they are no longer in"
              + " order. Call toUnorderedStream() if that does no harm.");
    }
    return toUnorderedStream();
  }

  /** As {@link #toStream}, accepting that the records of a spread key have lost their order. */
  public KStream<K, V> toUnorderedStream() {
    return Shuffles.unplaced(stream);
  }

  private <A> PlannedTable<K, A> aggregate(
      OperatorSpec<K, V> spec,
      Fold<K, V, A> fold,
      Materialized<K, A, KeyValueStore<Bytes, byte[]>> store) {
    Aggregation<K, V, A> aggregation = new Aggregation<>(spec, fold);
    PlannedStream<K, A> partials = partials(aggregation);
    return new PlannedTable<>(
        aggregation.merge(partials.stream, store), partials.placement, fold.serde());
  }

  private <A> PlannedTable<Windowed<K>, A> aggregate(
      OperatorSpec<K, V> spec,
      Fold<K, V, A> fold,
      TimeWindows windows,
      Materialized<K, A, WindowStore<Bytes, byte[]>> store) {
    Aggregation<K, V, A> aggregation = new Aggregation<>(spec, fold).windowedBy(windows);
    PlannedStream<K, A> partials = partials(aggregation);
    Serde<Windowed<K>> keys =
        new WindowedSerdes.TimeWindowedSerde<>(placement.keys(), windows.size());
    return new PlannedTable<>(
        aggregation.merge(partials.stream, windows, store),
        new Placement<>(partials.plan(), keys),
        fold.serde());
  }

  private <A> PlannedStream<K, A> partials(Aggregation<K, V, A> aggregation) {
    Placement<K> whole = wholePlacement();
    KStream<K, A> partials =
        whole == placement
            ? aggregation.lift(stream)
            : Shuffles.byPlan(aggregation.combine(stream), whole, aggregation.spec());
    return new PlannedStream<>(partials, whole, null);
  }

  private <O, R> PlannedStream<K, R> join(
      PlannedStream<K, O> other,
      StreamJoined<K, V, O> joined,
      BiFunction<KStream<K, V>, KStream<K, O>, KStream<K, R>> join) {
    DslOptions.Sides<K, V, O> sides = DslOptions.of(joined);
    Placement<K> target = other.plan().keepsKeysWhole() ? other.placement : wholePlacement();
    OperatorSpec<K, V> leftSpec = sides.left().part("left");
    KStream<K, V> left =
        target == placement || target == other.placement
            ? meet(target, leftSpec)
            : Shuffles.byPlan(stream, target, leftSpec.orValues(values));
    return new PlannedStream<>(
        join.apply(left, other.meet(target, sides.right().part("right"))), target, null);
  }

  private KStream<K, V> meet(Placement<K> target, OperatorSpec<K, V> spec) {
    return placement.isCoPartitionedWith(target)
        ? stream
        : Shuffles.toMeet(stream, target, spec.orValues(values));
  }

  private Placement<K> wholePlacement() {
    return plan().keepsKeysWhole()
        ? placement
        : new Placement<>(Plan.kafkaDefault(plan().partitions()), placement.keys());
  }

  private void requireWholeKeys(String user) {
    if (!plan().keepsKeysWhole()) {
      throw new IllegalStateException(
          user
              + " needs all records of a key on one partition, but this plan may split them. Use"
              + " a plan that keeps keys whole, or reduceByKey, which merges them.");
    }
  }
}
