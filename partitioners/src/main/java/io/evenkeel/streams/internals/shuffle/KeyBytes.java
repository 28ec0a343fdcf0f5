package io.evenkeel.streams.internals.shuffle;

import io.evenkeel.key.Column;
import io.evenkeel.key.Format;
import io.evenkeel.key.Formats;
import io.evenkeel.key.KeySpec;
import io.evenkeel.streams.internals.DefaultSerdes;
import io.evenkeel.streams.internals.Frame;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.kstream.SessionWindowedSerializer;
import org.apache.kafka.streams.kstream.TimeWindowedSerializer;
import org.apache.kafka.streams.kstream.Windowed;
import org.jspecify.annotations.Nullable;

/** The serialized key of a record that Streams hands over as objects. */
public final class KeyBytes {
  private KeyBytes() {}

  /** Whether the spec, if there is one, reads the serialized key. */
  public static boolean areReadBy(@Nullable KeySpec spec) {
    return spec != null
        && spec.columns().stream().anyMatch(c -> c.source() == Column.Source.SERIALIZED_KEY);
  }

  /** Whether only its bytes tell what a key holds: a string may be JSON, or be written as JSON. */
  public static boolean decide(Formats formats, Object key) {
    return key instanceof String && Format.JSON.equals(formats.key());
  }

  /** The bytes that Streams hashes for this key: for a windowed key, those of the inner one. */
  @SuppressWarnings({"unchecked", "deprecation", "removal"}) // Older releases lack the successor.
  public static byte[] hashed(Serializer<?> given, String topic, Object key) {
    Serializer<?> serializer = DefaultSerdes.resolve(given);
    if (serializer instanceof TimeWindowedSerializer<?> windowed) {
      return ((TimeWindowedSerializer<Object>) windowed)
          .serializeBaseKey(topic, (Windowed<Object>) key);
    } else if (serializer instanceof SessionWindowedSerializer<?> windowed) {
      return ((SessionWindowedSerializer<Object>) windowed)
          .serializeBaseKey(topic, (Windowed<Object>) key);
    }
    return ((Serializer<Object>) serializer).serialize(topic, Frame.noHeaders(), key);
  }
}
