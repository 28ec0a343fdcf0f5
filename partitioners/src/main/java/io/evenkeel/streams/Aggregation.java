package io.evenkeel.streams;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.WindowStore;
import org.jspecify.annotations.Nullable;

/** Wires a fold into a topology: first partial results, and then the table that merges them. */
final class Aggregation<K, V, A> {
  private final Step<K, A> step;
  private final Fold<K, V, A> fold;
  private final @Nullable Panes panes;

  Aggregation(Step<K, ?> step, Fold<K, V, A> fold, @Nullable TimeWindows windows) {
    this.step = step.withValues(fold.serde());
    this.fold = fold;
    this.panes = windows == null ? null : new Panes(windows);
  }

  static <K, V, A> KTable<K, A> of(
      KStream<K, V> stream,
      Step<K, V> step,
      Fold<K, V, A> fold,
      Materialized<K, A, KeyValueStore<Bytes, byte[]>> store) {
    Aggregation<K, V, A> aggregation = new Aggregation<>(step, fold, null);
    return aggregation.merge(aggregation.combineAndShuffle(stream), store);
  }

  static <K, V, A> KTable<Windowed<K>, A> of(
      KStream<K, V> stream,
      Step<K, V> step,
      Fold<K, V, A> fold,
      TimeWindows windows,
      Materialized<K, A, WindowStore<Bytes, byte[]>> store) {
    Aggregation<K, V, A> aggregation = new Aggregation<>(step, fold, windows);
    return aggregation.merge(aggregation.combineAndShuffle(stream), windows, store);
  }

  Step<K, A> step() {
    return step;
  }

  /** Partial results from wherever the records lie; they have yet to be shuffled. */
  KStream<K, A> combine(KStream<K, V> stream) {
    return Combiner.combine(stream, step, fold, panes);
  }

  /** Each record as a partial result of its own, for keys that are whole already. */
  KStream<K, A> lift(KStream<K, V> stream) {
    boolean takesNulls = panes != null && fold.takesNulls();
    return stream
        .filter((key, value) -> key != null && (value != null || takesNulls), step.node("present"))
        .mapValues((key, value) -> fold.adder().add(key, value, null), step.node("lift"));
  }

  KTable<K, A> merge(
      KStream<K, A> partials, Materialized<K, A, KeyValueStore<Bytes, byte[]>> store) {
    return grouped(partials)
        .reduce(fold.merger(), step.node("merge"), Options.completed(store, step));
  }

  KTable<Windowed<K>, A> merge(
      KStream<K, A> partials,
      TimeWindows windows,
      Materialized<K, A, WindowStore<Bytes, byte[]>> store) {
    return grouped(partials)
        .windowedBy(windows)
        .reduce(fold.merger(), step.node("merge"), Options.completed(store, step));
  }

  private KStream<K, A> combineAndShuffle(KStream<K, V> stream) {
    return combine(stream).repartition(step.repartitioned());
  }

  private KGroupedStream<K, A> grouped(KStream<K, A> partials) {
    return partials.groupByKey(Grouped.with(step.keys(), step.values()));
  }
}
