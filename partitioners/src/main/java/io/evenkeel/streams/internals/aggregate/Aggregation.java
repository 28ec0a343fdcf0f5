package io.evenkeel.streams.internals.aggregate;

import static java.util.Objects.requireNonNull;

import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslOptions;
import io.evenkeel.streams.internals.shuffle.Origin;
import io.evenkeel.streams.internals.shuffle.Shuffles;
import io.evenkeel.streams.internals.shuffle.StateCheck;
import io.evenkeel.streams.internals.time.Alignment;
import io.evenkeel.streams.internals.time.Panes;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.WindowedSerdes;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.WindowStore;
import org.jspecify.annotations.Nullable;

/**
 * Wires a fold into a topology: first partial results, and then the table that merges them.
 *
 * @param windows null for none
 */
public record Aggregation<K, V, A>(
    OperatorSpec<K, V> input, Fold<K, V, A> fold, @Nullable TimeWindows windows) {

  /** The aggregation of a plain stream, placed by Kafka's default. */
  public static <K, V, A> KTable<K, A> of(
      KStream<K, V> stream,
      OperatorSpec<K, V> spec,
      Fold<K, V, A> fold,
      Materialized<K, A, KeyValueStore<Bytes, byte[]>> store) {
    Aggregation<K, V, A> aggregation = new Aggregation<>(spec, fold, null);
    KStream<K, A> partials = aggregation.byKey(stream, store);
    KTable<K, A> table = aggregation.merge(partials, store);
    StateCheck.ofTable(partials, table, spec);
    return table;
  }

  public static <K, V, A> KTable<Windowed<K>, A> of(
      KStream<K, V> stream,
      OperatorSpec<K, V> spec,
      Fold<K, V, A> fold,
      TimeWindows windows,
      Materialized<K, A, WindowStore<Bytes, byte[]>> store) {
    Aggregation<K, V, A> aggregation = new Aggregation<>(spec, fold, windows);
    KStream<K, A> partials = aggregation.byKey(stream, store);
    KTable<Windowed<K>, A> table = aggregation.mergeWindows(partials, store);
    StateCheck.ofTable(partials, table, spec.withKeys(aggregation.windowedKeys()));
    return table;
  }

  /** The partial results' name and serdes. */
  public OperatorSpec<K, A> spec() {
    return input.withValues(fold.serde());
  }

  public Serde<Windowed<K>> windowedKeys() {
    return new WindowedSerdes.TimeWindowedSerde<>(input.keys(), requireNonNull(windows).size());
  }

  /** Combines records where they lie, and shuffles the partial results to a new origin. */
  public KStream<K, A> bring(KStream<K, V> stream, Origin<K> to, Materialized<K, A, ?> store) {
    Shuffles.Carrier<K, A> byPlan = (sent, wire) -> Shuffles.byPlan(sent, to.placement(), wire);
    return to.checked(shuffle(stream, store, to.alignment(), byPlan), spec());
  }

  /** Each record as a partial result of its own, for keys that are whole already. */
  public KStream<K, A> lift(KStream<K, V> stream, Alignment alignment) {
    askOf(alignment);
    return stream
        .filter(this::counts, input.node("present"))
        .mapValues((key, value) -> fold.lift(key, value), input.node("lift"));
  }

  public KTable<K, A> merge(
      KStream<K, A> partials, Materialized<K, A, KeyValueStore<Bytes, byte[]>> store) {
    return grouped(partials)
        .reduce(fold::merge, input.node("merge"), DslOptions.completed(store, spec()));
  }

  public KTable<Windowed<K>, A> mergeWindows(
      KStream<K, A> partials, Materialized<K, A, WindowStore<Bytes, byte[]>> store) {
    Panes panes = new Panes(requireNonNull(windows));
    return grouped(
            partials.processValues(
                () -> new LateRecords<K, A>(input.name(), panes), input.node("late")))
        .windowedBy(windows)
        .reduce(fold::merge, input.node("merge"), DslOptions.completed(store, spec()));
  }

  /** Whether the DSL would aggregate this record. */
  boolean counts(@Nullable K key, @Nullable V value) {
    return key != null && (value != null || (windows != null && !fold.isReduction()));
  }

  /** Whether partial results need a {@link PartialHeader}. */
  boolean marksPartials() {
    return windows != null || !fold.isReduction();
  }

  private KStream<K, A> byKey(KStream<K, V> stream, Materialized<K, A, ?> store) {
    return shuffle(
        stream,
        store,
        Alignment.ofShuffle(),
        (sent, wire) ->
            sent.repartition(Repartitioned.with(wire.keys(), wire.values()).withName(wire.name())));
  }

  private KStream<K, A> shuffle(
      KStream<K, V> stream,
      Materialized<K, A, ?> store,
      Alignment alignment,
      Shuffles.Carrier<K, A> carrier) {
    askOf(alignment);
    boolean cached = DslOptions.isCached(store);
    // With no windows, only a join waits, and that must see the table as it was at each time.
    BooleanSupplier combines = () -> cached && (windows != null || !alignment.waits());
    return Shuffles.aligned(
        Combiner.combine(stream, this, combines),
        spec(),
        alignment,
        fold.isReduction() ? carrier : Leftovers.after(carrier, this));
  }

  private void askOf(Alignment alignment) {
    alignment.keepStateByKey();
    if (windows != null) {
      alignment.needWindows(windows);
    } else {
      alignment.feedTable();
    }
  }

  private KGroupedStream<K, A> grouped(KStream<K, A> partials) {
    return partials.groupByKey(Grouped.with(input.declaredKeys(), fold.serde()));
  }
}
