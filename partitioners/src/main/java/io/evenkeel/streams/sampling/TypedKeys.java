package io.evenkeel.streams.sampling;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeyReader;
import io.evenkeel.sample.Weight;
import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.KeyBytes;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** Reads records that come as objects, and serializes only what the strategy must see as bytes. */
final class TypedKeys<K, V> {
  private final KeyReader reader;
  private final Serializer<K> keys;
  private final Serializer<V> values;
  private final @Nullable String target;
  private final boolean readsBytes;
  private final boolean weighsBytes;

  TypedKeys(Settings settings, Serde<K> keys, Serde<V> values) {
    this.reader = KeyReader.of(settings.strategy.keySpec(), settings.decoding);
    this.keys = keys.serializer();
    this.values = values.serializer();
    this.target = settings.target;
    this.readsBytes = KeyBytes.areReadBy(settings.strategy.keySpec());
    this.weighsBytes = settings.strategy.weight() == Weight.BYTES;
  }

  Key read(String source, @Nullable K key, @Nullable V value) {
    byte[] keyBytes = key != null && readsBytes ? KeyBytes.hashed(keys, topic(source), key) : null;
    return reader.read(source, key, keyBytes, value, null);
  }

  /** The record's size; 0 unless the strategy weighs bytes. */
  long weigh(String source, @Nullable K key, @Nullable V value) {
    return weighsBytes ? size(keys, topic(source), key) + size(values, topic(source), value) : 0;
  }

  /** A serializer that asks a registry writes by the topic's subject. */
  private String topic(String source) {
    return target == null ? source : target;
  }

  private static <T> long size(Serializer<T> serializer, String topic, @Nullable T object) {
    byte[] bytes = object == null ? null : serializer.serialize(topic, Frame.noHeaders(), object);
    return bytes == null ? 0 : bytes.length;
  }
}
