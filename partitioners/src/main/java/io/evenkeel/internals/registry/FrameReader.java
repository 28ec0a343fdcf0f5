package io.evenkeel.internals.registry;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Reads Confluent's wire format: a schema id, in a prefix or a header, and a body. Each schema is
 * fetched and compiled once for each topic. Thread-safe.
 */
public final class FrameReader implements Deserializer<Object> {
  /** Reads the bodies of one schema. Thread-safe. */
  public interface BodyReader {
    /** Reads the body that fills the array from this offset on. */
    @Nullable Object read(byte[] frame, int offset) throws IOException;
  }

  private record Use(SchemaRegistry registry, @Nullable String topic, SchemaId id) {}

  /** The reader for the frames of a topic that start with this prefix. */
  private static final class Recent {
    final Use use;
    final byte[] prefix;
    final BodyReader reader;

    Recent(Use use, BodyReader reader) {
      this.use = use;
      this.prefix = use.id().toBytes();
      this.reader = reader;
    }

    boolean reads(SchemaRegistry registry, @Nullable String topic, byte[] frame) {
      boolean same =
          use.registry() == registry
              && frame.length >= prefix.length
              && Objects.equals(use.topic(), topic);
      if (!same) {
        return false;
      }
      int differing = 0;
      for (int i = 0; i < prefix.length; i++) {
        differing |= frame[i] ^ prefix[i];
      }
      return differing == 0;
    }
  }

  private final Supplier<SchemaRegistry> registries;
  private final SchemaType type;
  private final BiFunction<RegisteredSchema, SerdeSettings, BodyReader> compiler;
  private final SingleFlightCache<Use, BodyReader> readers = new SingleFlightCache<>();

  /** Spares most records a look-up. Not volatile: any value that a thread sees is whole. */
  private @Nullable Recent recent;

  /** The supplier gives the registry that is configured now. */
  public FrameReader(
      Supplier<SchemaRegistry> registries,
      SchemaType type,
      BiFunction<RegisteredSchema, SerdeSettings, BodyReader> compiler) {
    this.registries = registries;
    this.type = type;
    this.compiler = compiler;
  }

  /** The name of the header that may hold the schema id. */
  public static String idHeader(boolean isKey) {
    return isKey ? "__key_schema_id" : "__value_schema_id";
  }

  /** The record's frame as it would be with the id in its prefix. */
  public static byte[] withPrefix(@Nullable Headers headers, String idHeader, byte[] data) {
    Header header = headers == null ? null : headers.lastHeader(idHeader);
    byte[] prefix = header == null ? null : header.value();
    return prefix == null
        ? data
        : ByteBuffer.allocate(prefix.length + data.length).put(prefix).put(data).array();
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
    SchemaRegistry registry = registries.get();
    byte[] frame =
        headers == null ? data : withPrefix(headers, registry.settings().idHeader(), data);
    Recent last = recent;
    if (last == null || !last.reads(registry, topic, frame)) {
      Use use = new Use(registry, topic, SchemaId.read(frame));
      last = new Recent(use, readers.get(use, this::compile));
      recent = last;
    }
    try {
      return last.reader.read(frame, last.prefix.length);
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw misfit(last.use, data, e);
    }
  }

  private BodyReader compile(Use use) {
    return compiler.apply(
        use.registry().fetch(use.id(), use.topic(), type), use.registry().settings());
  }

  private static SerializationException misfit(Use use, byte[] data, Throwable cause) {
    return new SerializationException(
        cause instanceof EOFException
            ? "A record of topic %s is truncated: its %d bytes end before schema %s is read in full."
                .formatted(use.topic(), data.length, use.id())
            : "A record of topic %s does not fit schema %s (%s). Check that schema.registry.url names the registry that its producer used."
                .formatted(
                    use.topic(),
                    use.id(),
                    cause instanceof StackOverflowError ? "too deep" : cause.getMessage()),
        cause);
  }
}
