package io.evenkeel.streams.internals.aggregate;

import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslOptions;
import io.evenkeel.streams.internals.time.Panes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.WindowStore;
import org.jspecify.annotations.Nullable;

/** Wires a fold into a topology: first partial results, and then the table that merges them. */
public record Aggregation<K, V, A>(
    OperatorSpec<K, A> spec, Fold<K, V, A> fold, @Nullable Panes panes) {
  public Aggregation(OperatorSpec<K, ?> spec, Fold<K, V, A> fold) {
    this(spec.withValues(fold.serde()), fold, null);
  }

  public Aggregation<K, V, A> windowedBy(TimeWindows windows) {
    return new Aggregation<>(spec, fold, new Panes(windows));
  }

  public static <K, V, A> KTable<K, A> of(
      KStream<K, V> stream,
      OperatorSpec<K, V> spec,
      Fold<K, V, A> fold,
      Materialized<K, A, KeyValueStore<Bytes, byte[]>> store) {
    Aggregation<K, V, A> aggregation = new Aggregation<>(spec, fold);
    return aggregation.merge(aggregation.shuffled(stream), store);
  }

  public static <K, V, A> KTable<Windowed<K>, A> of(
      KStream<K, V> stream,
      OperatorSpec<K, V> spec,
      Fold<K, V, A> fold,
      TimeWindows windows,
      Materialized<K, A, WindowStore<Bytes, byte[]>> store) {
    Aggregation<K, V, A> aggregation = new Aggregation<>(spec, fold).windowedBy(windows);
    return aggregation.merge(aggregation.shuffled(stream), windows, store);
  }

  /** Partial results from wherever the records lie; they have yet to be shuffled. */
  public KStream<K, A> combine(KStream<K, V> stream) {
    return Combiner.combine(stream, spec, fold, panes);
  }

  /** Each record as a partial result of its own, for keys that are whole already. */
  public KStream<K, A> lift(KStream<K, V> stream) {
    boolean takesNulls = panes != null && fold.takesNulls();
    return stream
        .filter((key, value) -> key != null && (value != null || takesNulls), spec.node("present"))
        .mapValues((key, value) -> fold.adder().add(key, value, null), spec.node("lift"));
  }

  public KTable<K, A> merge(
      KStream<K, A> partials, Materialized<K, A, KeyValueStore<Bytes, byte[]>> store) {
    return grouped(partials)
        .reduce(fold.merger(), spec.node("merge"), DslOptions.completed(store, spec));
  }

  public KTable<Windowed<K>, A> merge(
      KStream<K, A> partials,
      TimeWindows windows,
      Materialized<K, A, WindowStore<Bytes, byte[]>> store) {
    return grouped(partials)
        .windowedBy(windows)
        .reduce(fold.merger(), spec.node("merge"), DslOptions.completed(store, spec));
  }

  private KStream<K, A> shuffled(KStream<K, V> stream) {
    return combine(stream)
        .repartition(Repartitioned.with(spec.keys(), spec.values()).withName(spec.name()));
  }

  private KGroupedStream<K, A> grouped(KStream<K, A> partials) {
    return partials.groupByKey(Grouped.with(spec.keys(), spec.values()));
  }
}
