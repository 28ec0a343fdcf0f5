package io.evenkeel.streams.internals.aggregate;

import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslOptions;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.Initializer;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Reducer;
import org.jspecify.annotations.Nullable;

/** An aggregation that can be done in parts, as Spark's {@code combineByKey} describes one. */
public final class Fold<K, V, A> {
  /** No partial count comes near this, while most longs that are not counts are beyond it. */
  private static final long MAX_PARTIAL_COUNT = 1L << 40;

  private enum Kind {
    COUNT,
    REDUCE,
    AGGREGATE
  }

  private final Kind kind;
  private final Adder<K, V, A> adder;
  private final Reducer<A> merger;
  private final @Nullable Serde<A> serde;

  private Fold(Kind kind, Adder<K, V, A> adder, Reducer<A> merger, @Nullable Serde<A> serde) {
    this.kind = kind;
    this.adder = adder;
    this.merger = merger;
    this.serde = serde;
  }

  public static <K, V> Fold<K, V, Long> count() {
    return new Fold<>(
        Kind.COUNT,
        (key, value, count) -> count == null ? 1L : count + 1,
        Long::sum,
        Serdes.Long());
  }

  public static <K, V> Fold<K, V, V> reduce(Reducer<V> reducer, OperatorSpec<K, V> spec) {
    return new Fold<>(
        Kind.REDUCE,
        (key, value, result) -> result == null ? value : reducer.apply(result, value),
        reducer,
        spec.values());
  }

  public static <K, V, A> Fold<K, V, A> aggregate(
      Initializer<A> zero,
      Aggregator<? super K, ? super V, A> adder,
      Reducer<A> merger,
      Materialized<K, A, ?> materialized) {
    return new Fold<>(
        Kind.AGGREGATE,
        (key, value, result) -> adder.apply(key, value, result == null ? zero.apply() : result),
        merger,
        DslOptions.valueSerde(materialized));
  }

  /** Of the results; null for the application's default. */
  public @Nullable Serde<A> serde() {
    return serde;
  }

  /** The partial result of one record. */
  A lift(K key, @Nullable V value) {
    return present(adder.add(key, value, null));
  }

  A add(K key, @Nullable V value, A partial) {
    return present(adder.add(key, value, partial));
  }

  A merge(A one, A other) {
    return present(merger.apply(one, other));
  }

  /** Whether a value is its own partial result. A null one then never counts, as in the DSL. */
  boolean isReduction() {
    return kind == Kind.REDUCE;
  }

  boolean ignoresValues() {
    return kind == Kind.COUNT;
  }

  /** Whether this fold could have made such a partial result. */
  boolean isPlausible(A partial) {
    return kind != Kind.COUNT || ((Long) partial > 0 && (Long) partial < MAX_PARTIAL_COUNT);
  }

  private static <A> A present(@Nullable A result) {
    if (result == null) {
      throw new StreamsException(
          "An aggregating function returned null. Partial results merge in no fixed order, so null"
              + " cannot delete a key here; return an empty result, and filter the table.");
    }
    return result;
  }

  private interface Adder<K, V, A> {
    @Nullable A add(K key, @Nullable V value, @Nullable A partial);
  }
}
