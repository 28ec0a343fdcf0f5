package io.evenkeel.streams;

import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.jspecify.annotations.Nullable;

/**
 * Reads the DSL's option objects, which show their contents to subclasses only.
 *
 * <p>A name is required because topics and stores are named after it. A key serde is required
 * because a partitioner is never told the application's default.
 */
final class Options {
  private Options() {}

  static <K, V> Step<K, V> of(Grouped<K, V> grouped) {
    return new Grouped<K, V>(grouped) {
      Step<K, V> read() {
        return step("Grouped", name, keySerde, valueSerde);
      }
    }.read();
  }

  static <K, V> Step<K, V> of(Repartitioned<K, V> repartitioned) {
    return new Repartitioned<K, V>(repartitioned) {
      Step<K, V> read() {
        requireUnset(partitioner, "Repartitioned", "a partitioner");
        requireUnset(numberOfPartitions, "Repartitioned", "a number of partitions");
        return step("Repartitioned", name, keySerde, valueSerde);
      }
    }.read();
  }

  static <K, V> Step<K, V> of(Consumed<K, V> consumed, String topic) {
    return new Consumed<K, V>(consumed) {
      Step<K, V> read() {
        return step("Consumed", topic, keySerde, valueSerde);
      }
    }.read();
  }

  static <K, V> Step<K, V> of(Produced<K, V> produced, String topic) {
    return new Produced<K, V>(produced) {
      Step<K, V> read() {
        requireUnset(partitioner, "Produced", "a partitioner");
        return step("Produced", topic, keySerde, valueSerde);
      }
    }.read();
  }

  // The fields behind these getters were renamed in Streams 4.0.
  @SuppressWarnings("deprecation")
  static <K, L, R> Sides<K, L, R> of(Joined<K, L, R> joined) {
    return new Joined<K, L, R>(joined) {
      Sides<K, L, R> read() {
        return new Sides<>(
            step("Joined", name, keySerde(), valueSerde()),
            step("Joined", name, keySerde(), otherValueSerde()));
      }
    }.read();
  }

  static <K, L, R> Sides<K, L, R> of(StreamJoined<K, L, R> joined) {
    return new StreamJoined<K, L, R>(joined) {
      Sides<K, L, R> read() {
        return new Sides<>(
            step("StreamJoined", name, keySerde, valueSerde),
            step("StreamJoined", name, keySerde, otherValueSerde));
      }
    }.read();
  }

  /** A copy with this partitioner; the DSL's own method would change the user's object. */
  static <K, V> Produced<K, V> with(
      Produced<K, V> produced, StreamPartitioner<? super K, ? super V> partitioner) {
    return new Produced<K, V>(produced) {}.withStreamPartitioner(partitioner);
  }

  /** The serde that these options give for values, if any. */
  static <K, V, S extends StateStore> @Nullable Serde<V> valueSerde(Materialized<K, V, S> store) {
    return new Materialized<K, V, S>(store) {
      @Nullable Serde<V> read() {
        return valueSerde;
      }
    }.read();
  }

  /** A copy in which the step gives the store's name and serdes, where the user gave none. */
  static <K, V, S extends StateStore> Materialized<K, V, S> completed(
      Materialized<K, V, S> store, Step<K, V> step) {
    return completed(store, step.name(), step.keys(), step.values());
  }

  static <K, V, S extends StateStore> Materialized<K, V, S> completed(
      Materialized<K, V, S> store,
      @Nullable String name,
      Serde<K> keys,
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

  private static <K, V> Step<K, V> step(
      String options, @Nullable String name, @Nullable Serde<K> keys, @Nullable Serde<V> values) {
    if (name == null) {
      throw new IllegalArgumentException(
          "This operator names its topics and stores after its %s; give that a name with withName."
              .formatted(options));
    }
    if (keys == null) {
      throw new IllegalArgumentException(
          "The %s of %s has no key serde, and the default one is out of reach; call withKeySerde."
              .formatted(options, name));
    }
    return new Step<>(name, keys, values);
  }

  private static void requireUnset(@Nullable Object option, String options, String what) {
    if (option != null) {
      throw new IllegalArgumentException(
          "The plan decides placement; do not give %s %s.".formatted(options, what));
    }
  }

  /** The two inputs of a join. */
  record Sides<K, L, R>(Step<K, L> left, Step<K, R> right) {}
}
