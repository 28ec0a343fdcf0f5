package io.evenkeel.avro;

import io.evenkeel.avro.internals.AvroLibrary;
import io.evenkeel.internals.registry.RegisteredSchema;
import io.evenkeel.internals.registry.SchemaId;
import io.evenkeel.internals.registry.SchemaRegistry;
import io.evenkeel.internals.registry.SerdeSettings;
import io.evenkeel.internals.registry.SingleFlightCache;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * Writes Avro in Confluent's wire format, and takes Confluent's setting names. Thread-safe once
 * configured.
 *
 * <p>It takes generic and generated records, and {@code String}, {@code Boolean}, {@code Integer},
 * {@code Long}, {@code Float}, {@code Double} and {@code byte[]}. Null stays null. The registry is
 * asked once for each topic and schema. Failures are those of {@link AvroDeserializer}.
 */
public final class AvroSerializer<T> implements Serializer<T> {
  private record Use(@Nullable String topic, Object schema) {}

  private record Format(SchemaId id, AvroLibrary.Writer body) {}

  private record Setup(
      SerdeSettings settings,
      SchemaRegistry registry,
      AvroLibrary avro,
      SingleFlightCache<Use, Format> known) {}

  private volatile @Nullable Setup setup;

  /** A serializer that is yet to be {@linkplain #configure configured}. */
  public AvroSerializer() {}

  @Override
  public void configure(Map<String, ?> configs, boolean isKey) {
    SerdeSettings settings = new SerdeSettings(configs, isKey);
    settings.requireWritable();
    close();
    setup =
        new Setup(
            settings,
            new SchemaRegistry(settings),
            AvroLibrary.require(),
            new SingleFlightCache<>());
  }

  @Override
  public byte @Nullable [] serialize(@Nullable String topic, @Nullable T data) {
    if (data == null) {
      return null;
    }
    Setup current = SerdeSettings.configured(setup, "AvroSerializer");
    Use use = new Use(topic, current.avro().schemaOf(data));
    Format format = current.known().get(use, unknown -> format(current, unknown));
    ByteArrayOutputStream frame = new ByteArrayOutputStream();
    frame.writeBytes(format.id().toBytes());
    try {
      format.body().write(data, frame);
    } catch (IOException | RuntimeException e) {
      throw new SerializationException(
          "A record for topic " + topic + " does not fit its Avro schema: " + e.getMessage(), e);
    }
    return frame.toByteArray();
  }

  /**
   * A record that passes through Streams keeps its headers, and a schema id there would override
   * the one in the prefix.
   */
  @Override
  public byte @Nullable [] serialize(
      @Nullable String topic, @Nullable Headers headers, @Nullable T data) {
    byte[] frame = serialize(topic, data);
    if (frame != null && headers != null) {
      String stale = SerdeSettings.configured(setup, "AvroSerializer").settings().idHeader();
      if (headers.lastHeader(stale) != null) {
        headers.remove(stale);
      }
    }
    return frame;
  }

  private static Format format(Setup setup, Use use) {
    SerdeSettings settings = setup.settings();
    AvroLibrary avro = setup.avro();
    String subject = setup.registry().subject(use.topic(), avro.nameOf(use.schema()));
    if (settings.usesLatest()) {
      RegisteredSchema latest = setup.registry().latest(subject);
      return new Format(latest.id(), avro.writer(use.schema(), latest));
    }
    String text = use.schema().toString();
    SchemaId id =
        settings.flag(SerdeSettings.REGISTER)
            ? setup.registry().register(subject, text)
            : setup.registry().lookUp(subject, text);
    return new Format(id, avro.writer(use.schema()));
  }

  @Override
  public void close() {
    Setup current = setup;
    if (current != null) {
      current.registry().close();
    }
  }
}
