package io.evenkeel.streams;

import io.evenkeel.plan.Plan;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.aggregate.Aggregation;
import io.evenkeel.streams.internals.aggregate.Fold;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.compat.DslOptions;
import io.evenkeel.streams.internals.join.JoinType;
import io.evenkeel.streams.internals.join.Lookup;
import io.evenkeel.streams.internals.join.SkewJoin;
import io.evenkeel.streams.internals.shuffle.Origin;
import io.evenkeel.streams.internals.shuffle.Placement;
import io.evenkeel.streams.internals.shuffle.PlannedSinks;
import io.evenkeel.streams.internals.shuffle.Shuffles;
import io.evenkeel.streams.internals.shuffle.StateCheck;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.ForeachAction;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Initializer;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Predicate;
import org.apache.kafka.streams.kstream.Reducer;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.kstream.ValueMapperWithKey;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.WindowStore;
import org.jspecify.annotations.Nullable;

/**
 * A stream that remembers the plan that placed it, as a Spark RDD remembers its partitioner. Keyed
 * steps shuffle only where that plan does not already bring their records together.
 *
 * <p>It is not a {@link KStream}, because Streams would join one by partition number alone. Where a
 * method takes the DSL's options, they need a name.
 *
 * <p>Windows, joins, stores and {@link #toStream} need event time, and make the shuffle before them
 * wait for its slowest sender. If no step behind a shuffle does, nothing waits.
 */
public final class PlannedStream<K, V> {
  private final KStream<K, V> stream;
  private final Origin<K> origin;
  private final @Nullable Serde<V> values;

  /** Whether these are a table's updates, which its cache has put out of step with event time. */
  private final boolean isChangelog;

  PlannedStream(KStream<K, V> stream, Origin<K> origin, @Nullable Serde<V> values) {
    this(stream, origin, values, false);
  }

  PlannedStream(
      KStream<K, V> stream, Origin<K> origin, @Nullable Serde<V> values, boolean isChangelog) {
    this.stream = stream;
    this.origin = origin;
    this.values = values;
    this.isChangelog = isChangelog;
  }

  static <K, V, T, R> PlannedStream<K, R> skewJoin(
      JoinType type,
      KStream<K, V> stream,
      KTable<K, T> table,
      ValueJoiner<? super V, ? super T, ? extends R> joiner,
      Plan plan,
      Joined<K, V, T> joined) {
    SkewJoin<K, V, T, R> join =
        new SkewJoin<>(
            type, joiner, plan, DslInternals.inherit(DslOptions.of(joined), stream, table));
    KStream<K, V> met = Lookup.meet(join.keyed(stream), table, join.input());
    return new PlannedStream<>(join.of(met, table, joined), join.origin(), null);
  }

  /** The plan by which the records lie. */
  public Plan plan() {
    return origin.placement().plan();
  }

  /** As {@link KStream#filter}. */
  public PlannedStream<K, V> filter(Predicate<? super K, ? super V> predicate) {
    return then(stream.filter(predicate), values);
  }

  /** As {@link KStream#filter}. */
  public PlannedStream<K, V> filter(Predicate<? super K, ? super V> predicate, Named named) {
    return then(stream.filter(predicate, named), values);
  }

  /** As {@link KStream#peek}. */
  public PlannedStream<K, V> peek(ForeachAction<? super K, ? super V> action) {
    return then(stream.peek(action), values);
  }

  /** As {@link KStream#peek}. */
  public PlannedStream<K, V> peek(ForeachAction<? super K, ? super V> action, Named named) {
    return then(stream.peek(action, named), values);
  }

  /** As {@link KStream#mapValues}. */
  public <R> PlannedStream<K, R> mapValues(
      ValueMapperWithKey<? super K, ? super V, ? extends R> mapper) {
    return then(stream.mapValues(mapper), null);
  }

  /** As {@link KStream#mapValues}. */
  public <R> PlannedStream<K, R> mapValues(
      ValueMapperWithKey<? super K, ? super V, ? extends R> mapper, Named named) {
    return then(stream.mapValues(mapper, named), null);
  }

  /** As {@link KStream#flatMapValues}. */
  public <R> PlannedStream<K, R> flatMapValues(
      ValueMapperWithKey<? super K, ? super V, ? extends Iterable<? extends R>> mapper) {
    return then(stream.flatMapValues(mapper), null);
  }

  /** As {@link KStream#flatMapValues}. */
  public <R> PlannedStream<K, R> flatMapValues(
      ValueMapperWithKey<? super K, ? super V, ? extends Iterable<? extends R>> mapper,
      Named named) {
    return then(stream.flatMapValues(mapper, named), null);
  }

  /**
   * As {@link KStream#processValues}.
   *
   * @throws IllegalStateException if the processor has a store and the plan splits keys, since no
   *     task would see all records of a key
   */
  public <R> PlannedStream<K, R> processValues(
      FixedKeyProcessorSupplier<? super K, ? super V, R> processor, String... stores) {
    keepState(processor, stores);
    return then(stream.processValues(processor, stores), null);
  }

  /** As above, with a name for the processor. */
  public <R> PlannedStream<K, R> processValues(
      FixedKeyProcessorSupplier<? super K, ? super V, R> processor, Named named, String... stores) {
    keepState(processor, stores);
    return then(stream.processValues(processor, named, stores), null);
  }

  /**
   * Any aggregation of the DSL, such as one over sessions or one that emits on close.
   *
   * <pre>{@code
   * clicks.aggregate(Grouped.as("visits"), keys -> keys.windowedBy(sessions).count(store));
   * }</pre>
   *
   * @param aggregation may go on to filter, map or suppress its table, but not to join or re-key it
   * @throws IllegalStateException if the plan splits keys
   */
  public <L, A> PlannedTable<L, A> aggregate(
      Grouped<K, V> grouped, Function<KGroupedStream<K, V>, KTable<L, A>> aggregation) {
    requireWholeKeys("An aggregation of the DSL");
    OperatorSpec<K, V> spec = specOf(grouped);
    origin.alignment().needOrder().feedTable().keepStateByKey();
    KTable<L, A> table =
        aggregation.apply(stream.groupByKey(Grouped.with(spec.keys(), spec.values())));
    Serde<L> keys = DslInternals.keySerde(table);
    if (keys == null || !DslInternals.haveSameSources(stream, table)) {
      throw new IllegalArgumentException(
          "The aggregation %s joins or re-keys its result, which then no longer lies by the plan. Do that on the PlannedTable that it gives."
              .formatted(spec.name()));
    }
    return PlannedTable.checked(
        stream, table, origin.withKeys(keys), DslInternals.valueSerde(table));
  }

  /** As {@link Evenkeel#countByKey}, with no shuffle if the plan keeps keys whole. */
  public PlannedTable<K, Long> countByKey(
      Grouped<K, V> grouped, Materialized<K, Long, KeyValueStore<Bytes, byte[]>> store) {
    return aggregate(specOf(grouped), Fold.count(), store);
  }

  /** As {@link Evenkeel#reduceByKey}, with no shuffle if the plan keeps keys whole. */
  public PlannedTable<K, V> reduceByKey(
      Reducer<V> reducer,
      Grouped<K, V> grouped,
      Materialized<K, V, KeyValueStore<Bytes, byte[]>> store) {
    OperatorSpec<K, V> spec = specOf(grouped);
    return aggregate(spec, Fold.reduce(reducer, spec), store);
  }

  /** As {@link Evenkeel#aggregateByKey}, with no shuffle if the plan keeps keys whole. */
  public <A> PlannedTable<K, A> aggregateByKey(
      Initializer<A> zero,
      Aggregator<? super K, ? super V, A> adder,
      Reducer<A> merger,
      Grouped<K, V> grouped,
      Materialized<K, A, KeyValueStore<Bytes, byte[]>> store) {
    return aggregate(specOf(grouped), Fold.aggregate(zero, adder, merger, store), store);
  }

  /** Counts per key and window. */
  public PlannedTable<Windowed<K>, Long> countByKey(
      TimeWindows windows,
      Grouped<K, V> grouped,
      Materialized<K, Long, WindowStore<Bytes, byte[]>> store) {
    return aggregate(specOf(grouped), Fold.count(), windows, store);
  }

  /** Reduces per key and window. */
  public PlannedTable<Windowed<K>, V> reduceByKey(
      TimeWindows windows,
      Reducer<V> reducer,
      Grouped<K, V> grouped,
      Materialized<K, V, WindowStore<Bytes, byte[]>> store) {
    OperatorSpec<K, V> spec = specOf(grouped);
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
    return aggregate(specOf(grouped), Fold.aggregate(zero, adder, merger, store), windows, store);
  }

  /**
   * The latest value of each key.
   *
   * @throws IllegalStateException if the plan splits keys, whose latest value is then unknown
   */
  public PlannedTable<K, V> toTable(Materialized<K, V, KeyValueStore<Bytes, byte[]>> store) {
    requireWholeKeys("A table");
    return PlannedTable.of(stream, origin, values, store);
  }

  /** A stream-table join. This stream is first shuffled by the table's plan, unless they agree. */
  public <T, R> PlannedStream<K, R> join(
      PlannedTable<K, T> table,
      ValueJoiner<? super V, ? super T, R> joiner,
      Joined<K, V, T> joined) {
    return join(table, joined, met -> met.join(table.table(), joiner, joined));
  }

  /** As the inner join, but a record with no row is joined with null. */
  public <T, R> PlannedStream<K, R> leftJoin(
      PlannedTable<K, T> table,
      ValueJoiner<? super V, ? super T, R> joiner,
      Joined<K, V, T> joined) {
    return join(table, joined, met -> met.leftJoin(table.table(), joiner, joined));
  }

  /**
   * A join with a plain table, which must be placed by Kafka's default. The records go to the
   * table's tasks and come back by this plan, as in {@link Evenkeel#skewJoin}. A plain table cannot
   * be held back, so on a replay a record may meet a later row, unless the table is versioned.
   */
  public <T, R> PlannedStream<K, R> join(
      KTable<K, T> table, ValueJoiner<? super V, ? super T, R> joiner, Joined<K, V, T> joined) {
    return skewJoin(JoinType.INNER, toLookUp(), table, joiner, plan(), joined);
  }

  /** As the inner join, but a record with no row is joined with null. */
  public <T, R> PlannedStream<K, R> leftJoin(
      KTable<K, T> table, ValueJoiner<? super V, ? super T, R> joiner, Joined<K, V, T> joined) {
    return skewJoin(JoinType.LEFT, toLookUp(), table, joiner, plan(), joined);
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
   * Once values were mapped or joined, they are written with the application's default serde. The
   * application stops if the topic is compacted and the plan splits keys.
   */
  public void to(String topic) {
    PlannedSinks.writeInPlace(stream, topic, origin.placement(), values);
  }

  /** As {@link #to(String)}, with this serde for the values. */
  public void to(String topic, Serde<V> valueSerde) {
    PlannedSinks.writeInPlace(stream, topic, origin.placement(), valueSerde);
  }

  /**
   * A plain stream in the order of event time, which Streams repartitions before any keyed step. To
   * window it, use {@link Evenkeel#repartitionByKey} for that.
   *
   * @throws IllegalStateException if the plan splits keys; see {@link #toUnorderedStream}
   */
  public KStream<K, V> toStream() {
    if (!plan().keepsKeysWhole()) {
      throw new IllegalStateException(
          "The plan may put one key's records on several partitions, so they are no longer in"
              + " order. Call toUnorderedStream() if that does no harm.");
    }
    if (!isChangelog) {
      origin.alignment().needOrder();
    }
    return toUnorderedStream();
  }

  /**
   * As {@link #toStream}, but it never waits, and the records of a spread key have lost their
   * order.
   */
  public KStream<K, V> toUnorderedStream() {
    return Shuffles.unplaced(stream);
  }

  private <A> PlannedTable<K, A> aggregate(
      OperatorSpec<K, V> spec,
      Fold<K, V, A> fold,
      Materialized<K, A, KeyValueStore<Bytes, byte[]>> store) {
    Aggregation<K, V, A> aggregation = new Aggregation<>(spec, fold, null);
    PlannedStream<K, A> partials = partials(aggregation, store);
    return PlannedTable.checked(
        partials.stream, aggregation.merge(partials.stream, store), partials.origin, fold.serde());
  }

  private <A> PlannedTable<Windowed<K>, A> aggregate(
      OperatorSpec<K, V> spec,
      Fold<K, V, A> fold,
      TimeWindows windows,
      Materialized<K, A, WindowStore<Bytes, byte[]>> store) {
    Aggregation<K, V, A> aggregation = new Aggregation<>(spec, fold, windows);
    PlannedStream<K, A> partials = partials(aggregation, store);
    return PlannedTable.checked(
        partials.stream,
        aggregation.mergeWindows(partials.stream, store),
        partials.origin.withKeys(aggregation.windowedKeys()),
        fold.serde());
  }

  private <A> PlannedStream<K, A> partials(
      Aggregation<K, V, A> aggregation, Materialized<K, A, ?> store) {
    if (plan().keepsKeysWhole()) {
      return new PlannedStream<>(aggregation.lift(stream, origin.alignment()), origin, null);
    }
    Origin<K> whole = wholeOrigin(aggregation.spec());
    return new PlannedStream<>(aggregation.bring(stream, whole, store), whole, null);
  }

  private <T, R> PlannedStream<K, R> join(
      PlannedTable<K, T> table,
      Joined<K, V, T> joined,
      Function<KStream<K, V>, KStream<K, R>> join) {
    OperatorSpec<K, V> spec = origin.complete(DslOptions.of(joined).left(), values);
    return new PlannedStream<>(
        table.origin().joinStream(stream, origin, spec, join), table.origin(), null);
  }

  private <O, R> PlannedStream<K, R> join(
      PlannedStream<K, O> other,
      StreamJoined<K, V, O> joined,
      BiFunction<KStream<K, V>, KStream<K, O>, KStream<K, R>> join) {
    DslOptions.Sides<K, V, O> sides = DslOptions.of(joined);
    OperatorSpec<K, V> left = origin.complete(sides.left().part("left"), values);
    OperatorSpec<K, O> right = other.origin.complete(sides.right().part("right"), other.values);
    Origin<K> target;
    KStream<K, R> result;
    if (other.plan().keepsKeysWhole()) {
      target = other.origin;
      result = target.joinStream(stream, origin, left, met -> join.apply(met, other.stream));
    } else {
      target = plan().keepsKeysWhole() ? origin : wholeOrigin(left);
      KStream<K, V> here = plan().keepsKeysWhole() ? stream : target.bring(stream, left);
      result = target.joinStream(other.stream, other.origin, right, met -> join.apply(here, met));
    }
    StateCheck.ofOpaqueState(result, sides.left().name(), target.placement());
    return new PlannedStream<>(result, target, null);
  }

  /** A shuffle that brings the keys which this plan splits together again. */
  private Origin<K> wholeOrigin(OperatorSpec<K, ?> shuffle) {
    return origin.then(
        new Placement<>(Plan.kafkaDefault(plan().partitions()), origin.placement().keys()),
        shuffle);
  }

  private KStream<K, V> toLookUp() {
    origin.alignment().needOrder();
    return DslInternals.withSerdes(Shuffles.unplaced(stream), origin.spec().withValues(values));
  }

  private void keepState(FixedKeyProcessorSupplier<?, ?, ?> processor, String... connected) {
    Set<StoreBuilder<?>> own = Objects.requireNonNullElse(processor.stores(), Set.of());
    for (String store :
        Stream.concat(Stream.of(connected), own.stream().map(StoreBuilder::name))
            .sorted()
            .toList()) {
      requireWholeKeys("A processor with a store");
      origin.alignment().needOrder().keepStateByKey();
      StateCheck.ofOpaqueState(stream, store, origin.placement());
    }
  }

  private OperatorSpec<K, V> specOf(Grouped<K, V> grouped) {
    return origin.complete(DslOptions.of(grouped), values);
  }

  private <R> PlannedStream<K, R> then(KStream<K, R> next, @Nullable Serde<R> serde) {
    return new PlannedStream<>(next, origin, serde, isChangelog);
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
