package io.evenkeel.streams.internals.compat;

import io.evenkeel.streams.internals.DefaultSerdes;
import io.evenkeel.streams.internals.OperatorSpec;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/**
 * Reads the DSL's option objects, which show their contents to subclasses only.
 *
 * <p>A name is required because topics and stores are named after it.
 */
public final class DslOptions {
  private DslOptions() {}

  public static <K, V> OperatorSpec<K, V> of(Grouped<K, V> grouped) {
    return new Grouped<K, V>(grouped) {
      OperatorSpec<K, V> read() {
        return spec("Grouped", name, keySerde, valueSerde);
      }
    }.read();
  }

  /** For a shuffle by a plan, which also decides the number of partitions. */
  public static <K, V> OperatorSpec<K, V> of(Repartitioned<K, V> repartitioned) {
    Sized<K, V> sized = sized(repartitioned);
    requireUnset(sized.partitions(), "Repartitioned", "a number of partitions");
    return sized.spec();
  }

  public static <K, V> Sized<K, V> sized(Repartitioned<K, V> repartitioned) {
    return new Repartitioned<K, V>(repartitioned) {
      Sized<K, V> read() {
        requireUnset(partitioner, "Repartitioned", "a partitioner");
        return new Sized<>(spec("Repartitioned", name, keySerde, valueSerde), numberOfPartitions);
      }
    }.read();
  }

  public static <K, V> OperatorSpec<K, V> of(Consumed<K, V> consumed, String topic) {
    return new Consumed<K, V>(consumed) {
      OperatorSpec<K, V> read() {
        return ofTopic(topic, keySerde, valueSerde);
      }
    }.read();
  }

  public static <K, V> OperatorSpec<K, V> of(Produced<K, V> produced, String topic) {
    return new Produced<K, V>(produced) {
      OperatorSpec<K, V> read() {
        requireUnset(partitioner, "Produced", "a partitioner");
        return ofTopic(topic, keySerde, valueSerde);
      }
    }.read();
  }

  // The fields behind these getters were renamed in Streams 4.0.
  @SuppressWarnings("deprecation")
  public static <K, L, R> Sides<K, L, R> of(Joined<K, L, R> joined) {
    return new Joined<K, L, R>(joined) {
      Sides<K, L, R> read() {
        return new Sides<>(
            spec("Joined", name, keySerde(), valueSerde()),
            spec("Joined", name, keySerde(), otherValueSerde()));
      }
    }.read();
  }

  public static <K, L, R> Sides<K, L, R> of(StreamJoined<K, L, R> joined) {
    return new StreamJoined<K, L, R>(joined) {
      Sides<K, L, R> read() {
        return new Sides<>(
            spec("StreamJoined", name, keySerde, valueSerde),
            spec("StreamJoined", name, keySerde, otherValueSerde));
      }
    }.read();
  }

  /** A copy with this partitioner; the DSL's own method would change the user's object. */
  public static <K, V> Produced<K, V> with(
      Produced<K, V> produced, StreamPartitioner<? super K, ? super V> partitioner) {
    return new Produced<K, V>(produced) {}.withStreamPartitioner(partitioner);
  }

  /** The serde that these options give for values, if any. */
  public static <K, V, S extends StateStore> @Nullable Serde<V> valueSerde(
      Materialized<K, V, S> store) {
    return new Materialized<K, V, S>(store) {
      @Nullable Serde<V> read() {
        return valueSerde;
      }
    }.read();
  }

  public static <K, V, S extends StateStore> boolean isCached(Materialized<K, V, S> store) {
    return new Materialized<K, V, S>(store) {
      boolean read() {
        return cachingEnabled;
      }
    }.read();
  }

  /** The store that these options describe, as the DSL would build it for an aggregation. */
  @SuppressWarnings({"deprecation", "removal"}) // Older releases have no other parameters.
  public static <K, V> StoreBuilder<?> timestampedStore(
      Materialized<K, V, KeyValueStore<Bytes, byte[]>> store, OperatorSpec<K, ?> spec) {
    return new Materialized<K, V, KeyValueStore<Bytes, byte[]>>(store) {
      StoreBuilder<?> read() {
        KeyValueBytesStoreSupplier supplier = (KeyValueBytesStoreSupplier) storeSupplier;
        if (supplier == null) {
          supplier =
              Objects.requireNonNullElse(dslStoreSuppliers, BuiltInDslStoreSuppliers.ROCKS_DB)
                  .keyValueStore(
                      new DslKeyValueParams(
                          Objects.requireNonNullElse(storeName, spec.name()), true));
        }
        StoreBuilder<?> builder =
            Stores.timestampedKeyValueStoreBuilder(
                supplier, keySerde == null ? spec.declaredKeys() : keySerde, valueSerde);
        builder =
            loggingEnabled
                ? builder.withLoggingEnabled(topicConfig)
                : builder.withLoggingDisabled();
        return cachingEnabled ? builder.withCachingEnabled() : builder;
      }
    }.read();
  }

  /** A copy in which the step gives the store's name and serdes, where the user gave none. */
  public static <K, V, S extends StateStore> Materialized<K, V, S> completed(
      Materialized<K, V, S> store, OperatorSpec<K, V> spec) {
    return completed(store, spec.name(), spec.declaredKeys(), spec.values());
  }

  public static <K, V, S extends StateStore> Materialized<K, V, S> completed(
      Materialized<K, V, S> store,
      @Nullable String name,
      @Nullable Serde<K> keys,
      @Nullable Serde<V> values) {
    return new Materialized<K, V, S>(store) {
      Materialized<K, V, S> complete() {
        storeName = storeName == null && storeSupplier == null ? name : storeName;
        keySerde = keySerde == null ? keys : keySerde;
        valueSerde = valueSerde == null ? values : valueSerde;
        return this;
      }
    }.complete();
  }

  private static <K, V> OperatorSpec<K, V> spec(
      String options, @Nullable String name, @Nullable Serde<K> keys, @Nullable Serde<V> values) {
    if (name == null) {
      throw new IllegalArgumentException(
          "This operator names its topics and stores after its %s; give that a name with withName."
              .formatted(options));
    }
    return new OperatorSpec<>(name, keys != null ? keys : DefaultSerdes.unknown(), values);
  }

  private static <K, V> OperatorSpec<K, V> ofTopic(
      String topic, @Nullable Serde<K> keys, @Nullable Serde<V> values) {
    return new OperatorSpec<>(
        topic, keys != null ? keys : DefaultSerdes.unknown(), values, application -> topic);
  }

  private static void requireUnset(@Nullable Object option, String options, String what) {
    if (option != null) {
      throw new IllegalArgumentException(
          "This operator decides placement; do not give %s %s.".formatted(options, what));
    }
  }

  /** A shuffle, and its number of partitions if the user gave one. */
  public record Sized<K, V>(OperatorSpec<K, V> spec, @Nullable Integer partitions) {}

  /** The two inputs of a join. */
  public record Sides<K, L, R>(OperatorSpec<K, L> left, OperatorSpec<K, R> right) {}
}
