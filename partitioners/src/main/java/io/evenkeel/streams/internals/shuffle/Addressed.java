package io.evenkeel.streams.internals.shuffle;

import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * A key on its way to a sink, with the partition that a processor chose for it. The wrapper also
 * gets a null key past the filter that the DSL puts before each repartition topic. Only the key is
 * written.
 */
public record Addressed(@Nullable Object key, int partition) {
  /** Left to the partitioner. */
  static final int ANY = -1;

  static final Addressed NO_KEY = new Addressed(null, ANY);

  static @Nullable Object unwrap(@Nullable Object key) {
    return key instanceof Addressed addressed ? addressed.key : key;
  }

  /** Writes keys, wrapped or not, as the given serde does, and reads them back unwrapped. */
  @SuppressWarnings("unchecked") // What is not a wrapper is a K.
  static <K> Serde<Object> serde(Serde<K> keys) {
    return Serdes.serdeFrom(
        new Unwrapping((Serializer<Object>) keys.serializer()),
        (Deserializer<Object>) keys.deserializer());
  }

  private record Unwrapping(Serializer<Object> inner) implements Serializer<Object> {
    @Override
    public byte @Nullable [] serialize(String topic, @Nullable Object key) {
      Object plain = unwrap(key);
      return plain == null ? null : inner.serialize(topic, plain);
    }

    @Override
    public byte @Nullable [] serialize(String topic, Headers headers, @Nullable Object key) {
      Object plain = unwrap(key);
      return plain == null ? null : inner.serialize(topic, headers, plain);
    }
  }
}
