package io.evenkeel.avro;

import java.util.Map;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;

/**
 * An {@link AvroSerializer} and an {@link AvroDeserializer}, for Kafka Streams.
 *
 * @param <T> {@code GenericRecord}, a generated class, or the Java type of an Avro primitive
 */
public final class AvroSerde<T> implements Serde<T> {
  private final AvroSerializer<T> serializer = new AvroSerializer<>();
  private final AvroDeserializer<T> deserializer = new AvroDeserializer<>();

  /** A serde that is yet to be {@linkplain #configure configured}, as Kafka makes one by name. */
  public AvroSerde() {}

  /** A serde for record keys. The settings need at least {@code schema.registry.url}. */
  public static <T> AvroSerde<T> forKeys(Map<String, ?> settings) {
    AvroSerde<T> serde = new AvroSerde<>();
    serde.configure(settings, true);
    return serde;
  }

  /** A serde for record values. The settings need at least {@code schema.registry.url}. */
  public static <T> AvroSerde<T> forValues(Map<String, ?> settings) {
    AvroSerde<T> serde = new AvroSerde<>();
    serde.configure(settings, false);
    return serde;
  }

  @Override
  public void configure(Map<String, ?> settings, boolean isKey) {
    serializer.configure(settings, isKey);
    deserializer.configure(settings, isKey);
  }

  @Override
  public Serializer<T> serializer() {
    return serializer;
  }

  @Override
  public Deserializer<T> deserializer() {
    return deserializer;
  }

  @Override
  public void close() {
    serializer.close();
    deserializer.close();
  }
}
