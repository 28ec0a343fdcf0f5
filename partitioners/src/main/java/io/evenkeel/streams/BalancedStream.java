package io.evenkeel.streams;

import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.compat.DslOptions;
import io.evenkeel.streams.internals.handover.Aggregate;
import io.evenkeel.streams.internals.handover.Balance;
import io.evenkeel.streams.internals.shuffle.PlannedSinks;
import io.evenkeel.streams.internals.shuffle.Shuffles;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyQueryMetadata;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.Initializer;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Predicate;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.ValueMapperWithKey;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A stream behind {@link Evenkeel#balance}. A key may move to another task at any time. Its entries
 * in the stores of these steps go with it, and the records that one upstream task sent stay in
 * order.
 *
 * <p>Windows and joins are not offered, since their state cannot move.
 */
public final class BalancedStream<K, V> {
  private final KStream<K, V> stream;
  private final Balance<K, ?> balance;
  private final OperatorSpec<K, V> spec;

  private BalancedStream(KStream<K, V> stream, Balance<K, ?> balance, OperatorSpec<K, V> spec) {
    this.stream = stream;
    this.balance = balance;
    this.spec = spec;
  }

  static <K, V> BalancedStream<K, V> of(
      KStream<K, V> stream,
      IntFunction<Strategy> strategy,
      @Nullable Integer partitions,
      Repartitioned<K, V> repartitioned) {
    OperatorSpec<K, V> spec =
        DslInternals.inherit(DslOptions.of(repartitioned), stream)
            .orValues(DslInternals.valueSerde(stream));
    Balance<K, V> balance = new Balance<>(stream, spec, strategy, partitions);
    return new BalancedStream<>(balance.addTo(stream), balance, spec);
  }

  /** As {@link KStream#filter}. */
  public BalancedStream<K, V> filter(Predicate<? super K, ? super V> predicate) {
    return then(stream.filter(predicate), spec.values());
  }

  /** As {@link KStream#mapValues}. */
  public <R> BalancedStream<K, R> mapValues(
      ValueMapperWithKey<? super K, ? super V, ? extends R> mapper) {
    return then(stream.mapValues(mapper), null);
  }

  /**
   * As {@link KStream#processValues}, with these stores and those that the supplier declares.
   * <b>Each entry's key must be the key of its records</b>, and a processor must keep nothing else
   * about a key.
   *
   * @throws IllegalArgumentException if a store is no key-value store, or has no changelog
   */
  public <R> BalancedStream<K, R> processValues(
      FixedKeyProcessorSupplier<? super K, ? super V, R> processor, StoreBuilder<?>... stores) {
    Set<StoreBuilder<?>> declared = Objects.requireNonNullElse(processor.stores(), Set.of());
    String[] names =
        Stream.concat(Stream.of(stores), declared.stream())
            .map(balance::move)
            .distinct()
            .toArray(String[]::new);
    // The shuffle adds the stores, so the step only connects to them.
    return then(stream.processValues(withoutStores(processor), names), null);
  }

  /**
   * As {@link KGroupedStream#aggregate}: in order, with any function. It gives each new result, as
   * a table with no cache would.
   *
   * @param store by default in RocksDB, under the shuffle's name
   */
  public <A> BalancedStream<K, A> aggregate(
      Initializer<A> initializer,
      Aggregator<? super K, ? super V, A> aggregator,
      Materialized<K, A, KeyValueStore<Bytes, byte[]>> store) {
    StoreBuilder<?> results = DslOptions.timestampedStore(store, spec);
    if (balance.stores().contains(results.name())) {
      throw new IllegalArgumentException(
          "There is a store %s already; give this aggregation's another name."
              .formatted(results.name()));
    }
    String name = balance.move(results);
    return then(
        stream.processValues(() -> new Aggregate<K, V, A>(name, initializer, aggregator), name),
        DslOptions.valueSerde(store));
  }

  /**
   * Writes each record to the partition that has its task's number, so that the topic is as even as
   * the tasks. A key that moves thus changes partition, and readers may see it out of order; {@link
   * #toStream} does not. The application stops if the topic is compacted, or has too few
   * partitions.
   */
  public void toTaskPartitions(String topic, Serde<V> valueSerde) {
    balance.writeInPlace(topic);
    PlannedSinks.writeMoving(stream, topic, spec.keys(), valueSerde);
  }

  /**
   * A plain stream, which Streams repartitions before any keyed step. Written to a topic, each key
   * keeps its order. To window it, use {@link Evenkeel#repartitionByKey}.
   */
  public KStream<K, V> toStream() {
    return DslInternals.withSerdes(Shuffles.unplaced(stream), spec);
  }

  /**
   * Finds the instance that owns a key now. Streams' own method assumes Kafka's default placement.
   */
  public KeyQueryMetadata queryMetadataForKey(KafkaStreams streams, K key) {
    return balance.queries().metadata(streams, key);
  }

  /**
   * A key's value in one of the stores behind the shuffle, or null if it has none. Streams' own
   * query would also give null for a key whose state is on its way.
   *
   * @throws org.apache.kafka.streams.errors.InvalidStateStoreException if the key is not on this
   *     instance, or is moving; find its owner again, and retry
   */
  @SuppressWarnings(
      "TypeParameterUnusedInFormals") // As in Streams, the caller knows a store's types.
  public <A> @Nullable A query(KafkaStreams streams, String store, K key) {
    if (!balance.stores().contains(store)) {
      throw new IllegalArgumentException(
          "There is no store %s behind %s, which has %s."
              .formatted(store, spec.name(), balance.stores()));
    }
    return balance.queries().get(streams, store, key);
  }

  @SuppressWarnings("UnnecessaryMethodReference") // It leaves stores() behind.
  private static <K, V, R> FixedKeyProcessorSupplier<K, V, R> withoutStores(
      FixedKeyProcessorSupplier<K, V, R> processor) {
    return processor::get;
  }

  private <R> BalancedStream<K, R> then(KStream<K, R> next, @Nullable Serde<R> values) {
    return new BalancedStream<>(next, balance, spec.withValues(values));
  }
}
