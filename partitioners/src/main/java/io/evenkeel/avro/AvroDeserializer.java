package io.evenkeel.avro;

import io.evenkeel.avro.internals.AvroLibrary;
import io.evenkeel.internals.registry.FrameReader;
import io.evenkeel.internals.registry.SchemaRegistry;
import io.evenkeel.internals.registry.SchemaType;
import io.evenkeel.internals.registry.SerdeSettings;
import io.evenkeel.key.Column;
import io.evenkeel.key.internals.ColumnDeserializer;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads Avro in Confluent's wire format, and takes Confluent's setting names. Thread-safe once
 * configured.
 *
 * <p>It gives a {@code GenericRecord}, a generated class with {@code specific.avro.reader=true}, or
 * the Java value of a primitive. Each schema is fetched once for each topic.
 *
 * <p>Bytes that cannot be read, an unknown schema id included, throw {@link
 * SerializationException}. Trouble that says nothing about the record is told apart: a registry
 * that stays unreachable throws {@link TimeoutException}, and one that refuses the credentials
 * {@link AuthenticationException} or {@link AuthorizationException}.
 */
public final class AvroDeserializer<T> extends ColumnDeserializer implements Deserializer<T> {
  private final FrameReader whole =
      new FrameReader(
          this::registry,
          SchemaType.AVRO,
          (schema, settings) -> AvroLibrary.require().reader(schema, settings));
  private volatile @Nullable SchemaRegistry registry;

  /** A deserializer that is yet to be {@linkplain #configure configured}. */
  public AvroDeserializer() {}

  @Override
  public void configure(Map<String, ?> configs, boolean isKey) {
    SerdeSettings settings = new SerdeSettings(configs, isKey);
    AvroLibrary.require();
    close();
    registry = new SchemaRegistry(settings);
  }

  @Override
  public @Nullable T deserialize(@Nullable String topic, byte @Nullable [] data) {
    return deserialize(topic, null, data);
  }

  @Override
  @SuppressWarnings("unchecked") // As in every Kafka deserializer, the caller vouches for T.
  public @Nullable T deserialize(
      @Nullable String topic, @Nullable Headers headers, byte @Nullable [] data) {
    return (T) whole.deserialize(topic, headers, data);
  }

  /** For Evenkeel's own use. */
  @Override
  protected Deserializer<?> forColumns(List<Column> columns) {
    return new FrameReader(
        this::registry,
        SchemaType.AVRO,
        (schema, settings) -> AvroLibrary.require().reader(schema, columns));
  }

  @Override
  public void close() {
    SchemaRegistry current = registry;
    if (current != null) {
      current.close();
    }
  }

  private SchemaRegistry registry() {
    return SerdeSettings.configured(registry, "AvroDeserializer");
  }
}
