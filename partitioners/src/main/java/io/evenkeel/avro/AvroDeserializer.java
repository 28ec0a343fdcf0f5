package io.evenkeel.avro;

import java.io.EOFException;
import java.io.IOException;
import java.util.Map;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Header;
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
public final class AvroDeserializer<T> implements Deserializer<T> {
  private record Use(@Nullable String topic, SchemaId id) {}

  private record Setup(
      SerdeSettings settings,
      SchemaRegistry registry,
      AvroLibrary avro,
      Memo<Use, AvroLibrary.Reader> known) {}

  private volatile @Nullable Setup setup;

  /** A deserializer that is yet to be {@linkplain #configure configured}. */
  public AvroDeserializer() {}

  @Override
  public void configure(Map<String, ?> configs, boolean isKey) {
    SerdeSettings settings = new SerdeSettings(configs, isKey);
    close();
    setup = new Setup(settings, new SchemaRegistry(settings), AvroLibrary.require(), new Memo<>());
  }

  @Override
  public @Nullable T deserialize(@Nullable String topic, byte @Nullable [] data) {
    return deserialize(topic, null, data);
  }

  @Override
  @SuppressWarnings("unchecked") // As in every Kafka deserializer, the caller vouches for T.
  public @Nullable T deserialize(
      @Nullable String topic, @Nullable Headers headers, byte @Nullable [] data) {
    if (data == null) {
      return null;
    }
    Setup current = SerdeSettings.configured(setup, "AvroDeserializer");
    Header header = headers == null ? null : headers.lastHeader(current.settings().idHeader());
    byte[] headerId = header == null ? null : header.value();
    SchemaId id = SchemaId.read(headerId == null ? data : headerId);
    AvroLibrary.Reader reader = reader(current, new Use(topic, id));
    try {
      return (T) reader.read(data, headerId == null ? id.length() : 0);
    } catch (EOFException e) {
      throw new SerializationException(
          "A record of topic %s is truncated: its %d bytes end before schema %s is read in full."
              .formatted(topic, data.length, id),
          e);
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw new SerializationException(
          ("A record of topic %s does not fit schema %s (%s). Check that schema.registry.url names"
                  + " the registry that its producer used.")
              .formatted(topic, id, e instanceof StackOverflowError ? "too deep" : e.getMessage()),
          e);
    }
  }

  private static AvroLibrary.Reader reader(Setup setup, Use use) {
    return setup
        .known()
        .get(
            use,
            unknown -> {
              String subject = setup.settings().subjectIfKnown(unknown.topic());
              RegisteredSchema schema = setup.registry().fetch(unknown.id(), subject);
              return setup.avro().reader(schema, setup.settings());
            });
  }

  @Override
  public void close() {
    Setup current = setup;
    if (current != null) {
      current.registry().close();
    }
  }
}
