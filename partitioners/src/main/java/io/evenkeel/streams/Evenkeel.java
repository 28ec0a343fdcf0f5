package io.evenkeel.streams;

import io.evenkeel.consumer.OrderedConsumer;
import io.evenkeel.key.Formats;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.OrderedClients;
import io.evenkeel.streams.internals.aggregate.Aggregation;
import io.evenkeel.streams.internals.aggregate.Distinct;
import io.evenkeel.streams.internals.aggregate.Fold;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.compat.DslOptions;
import io.evenkeel.streams.internals.join.AdaptiveJoin;
import io.evenkeel.streams.internals.join.JoinType;
import io.evenkeel.streams.internals.shuffle.ColumnKeys;
import io.evenkeel.streams.internals.shuffle.Origin;
import io.evenkeel.streams.internals.shuffle.Placement;
import io.evenkeel.streams.internals.shuffle.PlannedSinks;
import io.evenkeel.streams.internals.shuffle.Shuffles;
import io.evenkeel.streams.internals.sort.FollowingSort;
import io.evenkeel.streams.internals.time.Alignment;
import io.evenkeel.streams.internals.time.Idleness;
import java.time.Duration;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Initializer;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Reducer;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.WindowStore;

/**
 * Spark's partitioning operators for Kafka Streams.
 *
 * <p>They take the DSL's own options, which must give a name where the operator has topics or
 * stores. Two uses in one topology need two names. Options with no serdes take the stream's, or
 * else the application's defaults. Except behind {@link #balance}, state does not follow a key that
 * moves, so an application must keep its plans from run to run: pin them. It refuses to start on
 * state that another plan built.
 *
 * <h2>Event time</h2>
 *
 * <p>Behind a shuffle, the fastest sender would close the windows of the others. So where a later
 * step needs time, each of these shuffles holds back the records that would overtake a slower
 * sender, and a replay gives the result that live traffic would have given.
 *
 * <h2>Aggregations</h2>
 *
 * <p>Each task first combines its own records per key, and only the partial results are shuffled. A
 * hot key thus costs its owner one record per task and commit, and the input's keys may lie on any
 * partition. A task holds about 8 MB at most, for a second at most, and never across a commit. It
 * steps aside while keys do not repeat, and when caching is off for the store or the application.
 *
 * <p>Partial results merge in no fixed order. Reducers and mergers must be <b>associative and
 * commutative</b>, and no function may return null. Null keys and values count as in the DSL.
 * Record headers do not reach the result.
 */
public final class Evenkeel {

  private Evenkeel() {}

  /**
   * As {@link KStream#repartition}, but safe to window on a replay. Records are placed by Kafka's
   * default, and come out merged by time: none is later than it was in its own partition, and each
   * key keeps its order. Streams from several of these that meet in a join or a cogroup are merged
   * with each other too. Records with null keys are kept.
   *
   * @param repartitioned with a name, and with no partitioner
   */
  public static <K, V> KStream<K, V> repartitionByKey(
      KStream<K, V> stream, Repartitioned<K, V> repartitioned) {
    DslOptions.Sized<K, V> options = DslOptions.sized(repartitioned);
    return Shuffles.aligned(
        stream,
        DslInternals.inherit(options.spec(), stream),
        Alignment.ofShuffle().needOrder(),
        (sent, spec) -> Shuffles.byKey(sent, spec, options.partitions(), null));
  }

  /**
   * Shuffles a stream by a plan, through a topic with the plan's number of partitions. Unlike
   * {@link KStream#repartition}, it keeps records with null keys.
   */
  public static <K, V> PlannedStream<K, V> repartition(
      KStream<K, V> stream, Plan plan, Repartitioned<K, V> repartitioned) {
    OperatorSpec<K, V> spec = DslInternals.inherit(DslOptions.of(repartitioned), stream);
    Origin<K> origin =
        new Origin<>(new Placement<>(plan, spec.keys()), spec, Alignment.ofShuffle());
    return new PlannedStream<>(origin.bring(stream, spec), origin, spec.values());
  }

  /**
   * Shuffles a stream by a plan that follows its traffic, and moves each key's state with it while
   * the application runs. It needs no records to start, and with state it needs {@code
   * exactly_once_v2}.
   *
   * @param strategy by hash or by range, of the record key's columns, with hot keys whole or
   *     isolated
   */
  public static <K, V> BalancedStream<K, V> balance(
      KStream<K, V> stream, Strategy strategy, Repartitioned<K, V> repartitioned) {
    return BalancedStream.of(stream, partitions -> strategy, strategy.partitions(), repartitioned);
  }

  /**
   * As above, over as many partitions as the stream's input has. It can then grow with no restart.
   *
   * @param strategy from that number to the strategy, as {@code Strategy::hash} is
   */
  public static <K, V> BalancedStream<K, V> balance(
      KStream<K, V> stream, IntFunction<Strategy> strategy, Repartitioned<K, V> repartitioned) {
    return BalancedStream.of(stream, strategy, null, repartitioned);
  }

  /**
   * Writes a stream to a topic by a plan, with no repartition topic. The application stops if the
   * topic has fewer partitions than the plan, or if it is compacted and the plan splits keys.
   */
  public static <K, V> void to(
      KStream<K, V> stream, String topic, Plan plan, Produced<K, V> produced) {
    PlannedSinks.write(stream, topic, plan, produced, placement -> placement);
  }

  /**
   * Writes a stream to a topic by columns that a function derives from each record. The plan reads
   * the function's result as it would a record key: a scalar, a Java record or a map.
   */
  public static <K, V> void to(
      KStream<K, V> stream,
      String topic,
      Plan plan,
      KeyValueMapper<? super K, ? super V, ?> columns,
      Produced<K, V> produced) {
    PlannedSinks.write(stream, topic, plan, produced, placement -> placement.by(columns));
  }

  /**
   * A plan as a partitioner: for a sink of the Processor API, for the {@code TableJoined} of a
   * foreign-key join, and for {@code queryMetadataForKey}. The last two give it no value and need
   * one answer for a key, so their plan must keep keys whole.
   */
  @SuppressWarnings("unchecked") // A placement takes any key and value.
  public static <K, V> StreamPartitioner<K, V> partitioner(Plan plan, Serde<K> keySerde) {
    return (StreamPartitioner<K, V>) new Placement<>(plan, keySerde);
  }

  /**
   * Reads a topic that was written by this plan, so that nothing need be shuffled. A record that
   * lies elsewhere stops the application, where it would otherwise miss its state or its match.
   */
  public static <K, V> PlannedStream<K, V> stream(
      StreamsBuilder builder, String topic, Plan plan, Consumed<K, V> consumed) {
    KStream<K, V> source = builder.stream(topic, consumed);
    OperatorSpec<K, V> spec =
        DslInternals.inherit(DslOptions.of(consumed, topic), source)
            .withName(DslInternals.unique(source, topic + "-source"));
    Origin<K> origin = new Origin<>(new Placement<>(plan, spec.keys()), spec, Alignment.ofSource());
    return new PlannedStream<>(origin.read(source, spec), origin, spec.values());
  }

  /**
   * Re-keys a stream by a spec's columns, so that stores and joins see one key however it was
   * serialized: under any schema id, and with any other fields. Use {@link #keySerde} from there
   * on. A null key stays null, unless the spec reads the value.
   *
   * @param spec with a type for each column
   */
  public static <K, V> KStream<Key, V> keyBy(KStream<K, V> stream, KeySpec spec) {
    return keyBy(stream, spec, Formats.NONE);
  }

  /** As above, reading the columns as a plan with these formats does. */
  public static <K, V> KStream<Key, V> keyBy(KStream<K, V> stream, KeySpec spec, Formats formats) {
    return ColumnKeys.keyBy(stream, spec, formats);
  }

  /** The serde for the keys that {@link #keyBy} makes. Equal columns give equal bytes. */
  public static Serde<Key> keySerde(KeySpec spec) {
    return ColumnKeys.serde(spec);
  }

  /**
   * The clients for an application that reads a topic whose keys move in order. Its main consumer
   * is an {@link OrderedConsumer}.
   *
   * <pre>{@code
   * new KafkaStreams(topology, props, Evenkeel.orderedClients(props));
   * }</pre>
   *
   * <p>State does not follow a key that moves, so repartition before any step that keeps it.
   *
   * @throws org.apache.kafka.common.config.ConfigException under {@code group.protocol=streams},
   *     where Streams would ignore them
   */
  public static KafkaClientSupplier orderedClients(Map<?, ?> config) {
    return new OrderedClients(config);
  }

  /** Counts the records of each key. */
  public static <K, V> KTable<K, Long> countByKey(
      KStream<K, V> stream,
      Grouped<K, V> grouped,
      Materialized<K, Long, KeyValueStore<Bytes, byte[]>> store) {
    return Aggregation.of(stream, specOf(stream, grouped), Fold.count(), store);
  }

  /** Counts the records of each key and window. */
  public static <K, V> KTable<Windowed<K>, Long> countByKey(
      KStream<K, V> stream,
      TimeWindows windows,
      Grouped<K, V> grouped,
      Materialized<K, Long, WindowStore<Bytes, byte[]>> store) {
    return Aggregation.of(stream, specOf(stream, grouped), Fold.count(), windows, store);
  }

  /**
   * Reduces the values of each key.
   *
   * @param reducer associative and commutative; it may change and return its first argument
   */
  public static <K, V> KTable<K, V> reduceByKey(
      KStream<K, V> stream,
      Reducer<V> reducer,
      Grouped<K, V> grouped,
      Materialized<K, V, KeyValueStore<Bytes, byte[]>> store) {
    OperatorSpec<K, V> spec = specOf(stream, grouped);
    return Aggregation.of(stream, spec, Fold.reduce(reducer, spec), store);
  }

  /**
   * Reduces the values of each key and window, skipping nulls.
   *
   * @param reducer associative and commutative; it may change and return its first argument
   */
  public static <K, V> KTable<Windowed<K>, V> reduceByKey(
      KStream<K, V> stream,
      TimeWindows windows,
      Reducer<V> reducer,
      Grouped<K, V> grouped,
      Materialized<K, V, WindowStore<Bytes, byte[]>> store) {
    OperatorSpec<K, V> spec = specOf(stream, grouped);
    return Aggregation.of(stream, spec, Fold.reduce(reducer, spec), windows, store);
  }

  /**
   * Aggregates the values of each key into another type.
   *
   * @param zero a new result that changes nothing when merged, since each partial starts from it
   * @param adder adds a value to a partial result, to the same effect as merging in a partial
   *     result of that value alone
   * @param merger associative and commutative
   * @param store its value serde also writes the partial results
   */
  public static <K, V, A> KTable<K, A> aggregateByKey(
      KStream<K, V> stream,
      Initializer<A> zero,
      Aggregator<? super K, ? super V, A> adder,
      Reducer<A> merger,
      Grouped<K, V> grouped,
      Materialized<K, A, KeyValueStore<Bytes, byte[]>> store) {
    Fold<K, V, A> fold = Fold.aggregate(zero, adder, merger, store);
    return Aggregation.of(stream, specOf(stream, grouped), fold, store);
  }

  /** Aggregates the values of each key and window, with functions as for the plain form. */
  public static <K, V, A> KTable<Windowed<K>, A> aggregateByKey(
      KStream<K, V> stream,
      TimeWindows windows,
      Initializer<A> zero,
      Aggregator<? super K, ? super V, A> adder,
      Reducer<A> merger,
      Grouped<K, V> grouped,
      Materialized<K, A, WindowStore<Bytes, byte[]>> store) {
    Fold<K, V, A> fold = Fold.aggregate(zero, adder, merger, store);
    return Aggregation.of(stream, specOf(stream, grouped), fold, windows, store);
  }

  /**
   * Keeps one of the records in each tumbling window whose keys and values have the same bytes, and
   * forwards it at once. Once a window's grace period is over it may be forgotten, and its records
   * then pass: a repeat can get through, but no record is lost.
   */
  public static <K, V> KStream<K, V> distinct(
      KStream<K, V> stream, TimeWindows windows, Grouped<K, V> grouped) {
    OperatorSpec<K, V> spec = specOf(stream, grouped);
    return Shuffles.unplaced(Distinct.of(stream, windows, spec), spec.node("result"));
  }

  /**
   * Joins a stream to a table on the partitions of a plan, so that the joiner and the steps after
   * it share the work of a key that the plan spreads. Each record meets the very row that {@link
   * KStream#join(KTable, ValueJoiner, Joined)} would give it: the task that holds the table still
   * looks it up.
   */
  public static <K, V, T, R> PlannedStream<K, R> skewJoin(
      KStream<K, V> stream,
      KTable<K, T> table,
      ValueJoiner<? super V, ? super T, ? extends R> joiner,
      Plan plan,
      Joined<K, V, T> joined) {
    return PlannedStream.skewJoin(JoinType.INNER, stream, table, joiner, plan, joined);
  }

  /**
   * As above, for a table that a plan placed. The stream is first shuffled to the table's tasks.
   */
  public static <K, V, T, R> PlannedStream<K, R> skewJoin(
      KStream<K, V> stream,
      PlannedTable<K, T> table,
      ValueJoiner<? super V, ? super T, ? extends R> joiner,
      Plan plan,
      Joined<K, V, T> joined) {
    return table.skewJoin(JoinType.INNER, stream, joiner, plan, joined);
  }

  /** As {@link #skewJoin}, but a record with no row, or no key, is joined with null. */
  public static <K, V, T, R> PlannedStream<K, R> leftSkewJoin(
      KStream<K, V> stream,
      KTable<K, T> table,
      ValueJoiner<? super V, ? super T, ? extends R> joiner,
      Plan plan,
      Joined<K, V, T> joined) {
    return PlannedStream.skewJoin(JoinType.LEFT, stream, table, joiner, plan, joined);
  }

  /** As above, for a table that a plan placed. */
  public static <K, V, T, R> PlannedStream<K, R> leftSkewJoin(
      KStream<K, V> stream,
      PlannedTable<K, T> table,
      ValueJoiner<? super V, ? super T, ? extends R> joiner,
      Plan plan,
      Joined<K, V, T> joined) {
    return table.skewJoin(JoinType.LEFT, stream, joiner, plan, joined);
  }

  /**
   * A skew join that needs no plan. A key that is hot in its task is dealt over all the join's
   * tasks until it cools, and <b>its records lose their order</b>. Other keys are joined where they
   * are. Each record meets the row that {@link KStream#join(KTable, ValueJoiner, Joined)} would
   * give it, and Streams repartitions the result before any keyed step.
   */
  public static <K, V, T, R> KStream<K, R> unorderedSkewJoin(
      KStream<K, V> stream,
      KTable<K, T> table,
      ValueJoiner<? super V, ? super T, ? extends R> joiner,
      Joined<K, V, T> joined) {
    return AdaptiveJoin.of(JoinType.INNER, stream, table, joiner, joined);
  }

  /** As {@link #unorderedSkewJoin}, but a record with no row, or no key, is joined with null. */
  public static <K, V, T, R> KStream<K, R> unorderedLeftSkewJoin(
      KStream<K, V> stream,
      KTable<K, T> table,
      ValueJoiner<? super V, ? super T, ? extends R> joiner,
      Joined<K, V, T> joined) {
    return AdaptiveJoin.of(JoinType.LEFT, stream, table, joiner, joined);
  }

  /**
   * Sorts each tumbling window by the columns of a range plan, in the directions of its key spec.
   *
   * <p>A window closes when every upstream task has either seen a timestamp a grace period past its
   * end, or has no lag five seconds after another task saw one. A task that is stalled or down
   * holds it open. If all are idle, the wall clock must have passed the window too.
   */
  public static <K, V> SortedWindows<K, V> sortByKey(
      KStream<K, V> stream, Plan plan, TimeWindows windows, Repartitioned<K, V> repartitioned) {
    return sortByKey(stream, plan, windows, Idleness.DEFAULT_TIMEOUT, repartitioned);
  }

  /** A sort that waits this long for a task with no lag. */
  public static <K, V> SortedWindows<K, V> sortByKey(
      KStream<K, V> stream,
      Plan plan,
      TimeWindows windows,
      Duration idleTimeout,
      Repartitioned<K, V> repartitioned) {
    return new SortedWindows<>(
        stream,
        plan,
        null,
        windows,
        idleTimeout,
        DslInternals.inherit(DslOptions.of(repartitioned), stream));
  }

  /**
   * A sort whose ranges follow its traffic. Each window is sorted under one version of the plan, on
   * which the senders agree through the plan topic.
   *
   * @param strategy by range, with a type for each column
   */
  public static <K, V> SortedWindows<K, V> sortByKey(
      KStream<K, V> stream,
      Strategy strategy,
      TimeWindows windows,
      Repartitioned<K, V> repartitioned) {
    return sortByKey(stream, strategy, windows, Idleness.DEFAULT_TIMEOUT, repartitioned);
  }

  /** A sort that follows its traffic, and waits this long for a task with no lag. */
  public static <K, V> SortedWindows<K, V> sortByKey(
      KStream<K, V> stream,
      Strategy strategy,
      TimeWindows windows,
      Duration idleTimeout,
      Repartitioned<K, V> repartitioned) {
    return new SortedWindows<>(
        stream,
        FollowingSort.outline(strategy),
        strategy,
        windows,
        idleTimeout,
        DslInternals.inherit(DslOptions.of(repartitioned), stream));
  }

  private static <K, V> OperatorSpec<K, V> specOf(KStream<K, V> stream, Grouped<K, V> grouped) {
    return DslInternals.inherit(DslOptions.of(grouped), stream);
  }
}
