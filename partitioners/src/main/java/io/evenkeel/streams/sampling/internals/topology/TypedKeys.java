package io.evenkeel.streams.sampling.internals.topology;

import io.evenkeel.key.Formats;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.RecordView;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Weight;
import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.shuffle.KeyBytes;
import io.evenkeel.streams.sampling.internals.SamplerSettings;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** Counts records that come as objects, and serializes only what the strategy must see as bytes. */
public final class TypedKeys<K, V> {
  private final KeyReader reader;
  private final @Nullable KeyReader subKeys;
  private final Serializer<K> keys;
  private final Serializer<V> values;
  private final @Nullable String target;
  private final Formats formats;
  private final boolean readsBytes;
  private final boolean weighsBytes;

  public TypedKeys(SamplerSettings settings, Serde<K> keys, Serde<V> values) {
    this.reader = KeyReader.of(settings.strategy.keySpec(), settings.reading());
    this.subKeys =
        settings.strategy.subKey().map(spec -> KeyReader.of(spec, settings.reading())).orElse(null);
    this.keys = keys.serializer();
    this.values = values.serializer();
    this.target = settings.target;
    this.formats = settings.reading().formats();
    this.readsBytes =
        KeyBytes.areReadBy(settings.strategy.keySpec())
            || settings.strategy.subKey().filter(KeyBytes::areReadBy).isPresent();
    this.weighsBytes = settings.strategy.weight() == Weight.BYTES;
  }

  /** Counts a record as so many like it. */
  public void count(
      String source,
      @Nullable K key,
      @Nullable V value,
      Headers headers,
      long records,
      KeySummary summary) {
    // A serializer that asks a registry writes by the topic's subject.
    String topic = target == null ? source : target;
    byte[] keyBytes =
        key != null && (readsBytes || KeyBytes.decide(formats, key))
            ? KeyBytes.hashed(keys, topic, key)
            : null;
    long bytes = weighsBytes ? size(keys, topic, key) + size(values, topic, value) : 0;
    RecordView record = new RecordView(source, key, keyBytes, value, null, headers);
    summary.add(reader.read(record), KeySample.subKeyOf(subKeys, record), records, records * bytes);
  }

  private static <T> long size(Serializer<T> serializer, String topic, @Nullable T object) {
    byte[] bytes = object == null ? null : serializer.serialize(topic, Frame.noHeaders(), object);
    return bytes == null ? 0 : bytes.length;
  }
}
