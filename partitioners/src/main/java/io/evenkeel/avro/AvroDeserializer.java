package io.evenkeel.avro;

import io.evenkeel.avro.internals.AvroLibrary;
import io.evenkeel.internals.registry.RegisteredSchema;
import io.evenkeel.internals.registry.SchemaId;
import io.evenkeel.internals.registry.SchemaRegistry;
import io.evenkeel.internals.registry.SerdeSettings;
import io.evenkeel.internals.registry.SingleFlightCache;
import io.evenkeel.key.Column;
import io.evenkeel.key.internals.ColumnDeserializer;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
public final class AvroDeserializer<T> extends ColumnDeserializer implements Deserializer<T> {
  private record Setup(SerdeSettings settings, SchemaRegistry registry, AvroLibrary avro) {}

  private record Use(Setup setup, @Nullable String topic, SchemaId id) {
    @SuppressWarnings("ReferenceEquality") // Each call of configure makes a new setup.
    boolean is(Setup setup, @Nullable String topic, SchemaId id) {
      return this.setup == setup && Objects.equals(this.topic, topic) && this.id.equals(id);
    }

    RegisteredSchema schema() {
      return setup.registry().fetch(id, setup.settings().subjectIfKnown(topic));
    }
  }

  private record Recent(Use use, AvroLibrary.Reader reader) {}

  private final Frames whole = new Frames(null);
  private volatile @Nullable Setup setup;

  /** A deserializer that is yet to be {@linkplain #configure configured}. */
  public AvroDeserializer() {}

  @Override
  public void configure(Map<String, ?> configs, boolean isKey) {
    SerdeSettings settings = new SerdeSettings(configs, isKey);
    close();
    setup = new Setup(settings, new SchemaRegistry(settings), AvroLibrary.require());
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
    return new Frames(columns);
  }

  @Override
  public void close() {
    Setup current = setup;
    if (current != null) {
      current.registry().close();
    }
  }

  /** Reads frames whole, or else for some columns. */
  private final class Frames implements Deserializer<Object> {
    private final @Nullable List<Column> columns;
    private final SingleFlightCache<Use, AvroLibrary.Reader> readers = new SingleFlightCache<>();

    /** Spares most records a look-up. Not volatile: any value that a thread sees is whole. */
    private @Nullable Recent recent;

    Frames(@Nullable List<Column> columns) {
      this.columns = columns;
    }

    @Override
    public @Nullable Object deserialize(@Nullable String topic, byte @Nullable [] data) {
      return deserialize(topic, null, data);
    }

    @Override
    public @Nullable Object deserialize(
        @Nullable String topic, @Nullable Headers headers, byte @Nullable [] data) {
      if (data == null) {
        return null;
      }
      Setup current = SerdeSettings.configured(setup, "AvroDeserializer");
      Header header = headers == null ? null : headers.lastHeader(current.settings().idHeader());
      byte[] headerId = header == null ? null : header.value();
      SchemaId id = SchemaId.read(headerId == null ? data : headerId);
      AvroLibrary.Reader reader = reader(current, topic, id);
      try {
        return reader.read(data, headerId == null ? id.length() : 0);
      } catch (EOFException e) {
        throw new SerializationException(
            "A record of topic %s is truncated: its %d bytes end before schema %s is read in full."
                .formatted(topic, data.length, id),
            e);
      } catch (IOException | RuntimeException | StackOverflowError e) {
        throw new SerializationException(
            ("A record of topic %s does not fit schema %s (%s). Check that schema.registry.url"
                    + " names the registry that its producer used.")
                .formatted(
                    topic, id, e instanceof StackOverflowError ? "too deep" : e.getMessage()),
            e);
      }
    }

    private AvroLibrary.Reader reader(Setup current, @Nullable String topic, SchemaId id) {
      Recent last = recent;
      if (last == null || !last.use().is(current, topic, id)) {
        Use use = new Use(current, topic, id);
        last = new Recent(use, readers.get(use, this::newReader));
        recent = last;
      }
      return last.reader();
    }

    private AvroLibrary.Reader newReader(Use use) {
      AvroLibrary avro = use.setup().avro();
      return columns == null
          ? avro.reader(use.schema(), use.setup().settings())
          : avro.reader(use.schema(), columns);
    }
  }
}
