package io.evenkeel.streams.internals.shuffle;

import io.evenkeel.key.Column;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Formats;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.RecordView;
import io.evenkeel.key.internals.SortableBytes;
import io.evenkeel.streams.internals.Frame;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Makes a spec's columns the key of a stream, in bytes that depend on their values alone. */
public final class ColumnKeys {
  private ColumnKeys() {}

  public static <K, V> KStream<Key, V> keyBy(KStream<K, V> stream, KeySpec spec, Formats formats) {
    KeyReader reader = KeyReader.of(requireTyped(spec), Decoding.NONE.withFormats(formats));
    if (!spec.reads(Column.Source.HEADER)) {
      return stream.selectKey((key, value) -> present(reader.read("", key, null, value, null)));
    }
    return stream.process(
        () ->
            new ContextualProcessor<K, V, Key, V>() {
              @Override
              public void process(Record<K, V> record) {
                context()
                    .forward(
                        record.withKey(
                            reader.read(
                                new RecordView(
                                    "",
                                    record.key(),
                                    null,
                                    record.value(),
                                    null,
                                    record.headers()))));
              }
            });
  }

  public static Serde<Key> serde(KeySpec spec) {
    requireTyped(spec);
    return Serdes.serdeFrom(
        (topic, key) -> key == null ? null : write(spec, key),
        (topic, bytes) -> bytes == null ? null : read(spec, bytes));
  }

  private static @Nullable Key present(Key key) {
    return key.isAbsent() ? null : key;
  }

  private static byte[] write(KeySpec spec, Key key) {
    if (!key.spec().equals(spec)) {
      throw new SerializationException(
          "This serde is for keys of \"%s\", but was given one of \"%s\"; use one spec for both."
              .formatted(spec, key.spec()));
    }
    return Frame.create().putBytes(SortableBytes.of(key)).toBytes();
  }

  private static Key read(KeySpec spec, byte[] bytes) {
    byte[] columns = Frame.read(bytes).getBytes();
    return SortableBytes.read(spec, columns, 0, columns.length);
  }

  private static KeySpec requireTyped(KeySpec spec) {
    if (!spec.isTyped()) {
      throw new KeyException(
          "Stored keys carry no types, so each column of \"%s\" needs one, as in `id bigint`."
              .formatted(spec));
    }
    return spec;
  }
}
