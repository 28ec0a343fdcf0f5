package io.evenkeel.streams.internals;

import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * A user's serde, made self-contained: some serializers put a type or a schema id in the record's
 * headers, so the encoded form holds those headers beside the bytes.
 */
public final class Codec<T> {
  private final Serializer<T> serializer;
  private final Deserializer<T> deserializer;
  private final String topic;

  public Codec(Serde<T> serde, String topic) {
    this.serializer = serde.serializer();
    this.deserializer = serde.deserializer();
    this.topic = topic;
  }

  public byte[] encode(@Nullable T value) {
    return write(Frame.create(), value).toBytes();
  }

  public @Nullable T decode(byte[] encoded) {
    return read(Frame.read(encoded));
  }

  public Frame write(Frame frame, @Nullable T value) {
    Headers headers = Frame.noHeaders();
    byte[] bytes = value == null ? null : serializer.serialize(topic, headers, value);
    return frame.putBytes(bytes).putHeaders(headers);
  }

  public @Nullable T read(Frame frame) {
    byte[] bytes = frame.getNullableBytes();
    Headers headers = frame.getHeaders();
    return bytes == null ? null : deserializer.deserialize(topic, headers, bytes);
  }
}
