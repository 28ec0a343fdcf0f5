package io.evenkeel.key;

import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * What is known of how records were serialized. Immutable. Whoever creates the deserializers
 * configures and closes them; they must be thread-safe if a reader or router is shared.
 *
 * @param keyDeserializer turns a key that comes as bytes into an object
 * @param valueDeserializer turns a value that comes as bytes into an object
 * @param keySerializer the class that wrote the key bytes which come beside a key object
 * @param formats how bytes with no deserializer are read; a plan's own formats come first
 */
public record Decoding(
    @Nullable Deserializer<?> keyDeserializer,
    @Nullable Deserializer<?> valueDeserializer,
    @Nullable Class<?> keySerializer,
    Formats formats) {

  /** Bytes are read by the column's declared type, or as JSON where the spec names fields. */
  public static final Decoding NONE = new Decoding(null, null, null);

  /** With no stated format. */
  public Decoding(
      @Nullable Deserializer<?> keyDeserializer,
      @Nullable Deserializer<?> valueDeserializer,
      @Nullable Class<?> keySerializer) {
    this(keyDeserializer, valueDeserializer, keySerializer, Formats.NONE);
  }

  /** With the formats that these state, in place of any before. */
  public Decoding withFormats(Formats stated) {
    return new Decoding(keyDeserializer, valueDeserializer, keySerializer, stated.or(formats));
  }

  public Decoding withKeyDeserializer(@Nullable Deserializer<?> deserializer) {
    return new Decoding(deserializer, valueDeserializer, keySerializer, formats);
  }

  public Decoding withValueDeserializer(@Nullable Deserializer<?> deserializer) {
    return new Decoding(keyDeserializer, deserializer, keySerializer, formats);
  }

  /**
   * Names the key serializer. For Kafka's string and UUID serializers the key bytes are then used
   * as they are, with no second encoding; do not name one that is set to another charset than
   * UTF-8.
   */
  public Decoding withKeySerializer(@Nullable Class<?> serializer) {
    return new Decoding(keyDeserializer, valueDeserializer, serializer, formats);
  }
}
