package io.evenkeel.streams.internals.aggregate;

import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslOptions;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.Initializer;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Reducer;
import org.jspecify.annotations.Nullable;

/**
 * An aggregation that can be done in parts, as Spark's {@code combineByKey} describes one.
 *
 * @param adder adds a value to a partial result, which is null before the first
 * @param merger joins two partial results
 * @param serde of the results; null for the application's default
 * @param takesNulls whether a null value counts within a window, as it does in the DSL
 */
public record Fold<K, V, A>(
    Adder<K, V, A> adder, Reducer<A> merger, @Nullable Serde<A> serde, boolean takesNulls) {

  public static <K, V> Fold<K, V, Long> count() {
    return new Fold<>(
        (key, value, count) -> count == null ? 1L : count + 1, Long::sum, Serdes.Long(), true);
  }

  public static <K, V> Fold<K, V, V> reduce(Reducer<V> reducer, OperatorSpec<K, V> spec) {
    return new Fold<>(
        (key, value, result) -> result == null ? value : reducer.apply(result, value),
        reducer,
        spec.values(),
        false);
  }

  public static <K, V, A> Fold<K, V, A> aggregate(
      Initializer<A> zero,
      Aggregator<? super K, ? super V, A> adder,
      Reducer<A> merger,
      Materialized<K, A, ?> materialized) {
    return new Fold<>(
        (key, value, result) -> adder.apply(key, value, result == null ? zero.apply() : result),
        merger,
        DslOptions.valueSerde(materialized),
        true);
  }

  interface Adder<K, V, A> {
    A add(K key, V value, @Nullable A partial);
  }
}
