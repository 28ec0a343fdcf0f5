package io.evenkeel.key.internals;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.internals.Json;
import io.evenkeel.internals.registry.Framing;
import io.evenkeel.internals.registry.SchemaId;
import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Format;
import io.evenkeel.key.KeyException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads bytes in one format, and refuses all others. */
final class StatedFormat implements PartDecoder {
  private final Format format;
  private final List<Column> columns;
  private final Column first;
  private final boolean scalar;

  /** {@code scalar} says whether there is one column, which a value with no fields can fill. */
  StatedFormat(Format format, List<Column> columns, boolean scalar) {
    this.format = format;
    this.columns = columns;
    this.first = columns.get(0);
    this.scalar = scalar;
  }

  @Override
  public @Nullable Object fromBytes(byte[] bytes) {
    return switch (format.encoding()) {
      case KAFKA -> requireScalar().kafka(bytes);
      case TEXT -> requireScalar().text(bytes);
      case UUID -> requireScalar().uuid(bytes);
      case JSON -> json(bytes);
      case JSON_SCHEMA -> json(unframed(bytes));
      case AVRO, PROTOBUF ->
          throw new KeyException(
              "Column %s is in %s bytes, which take a deserializer. Give the Decoding one, or hand over the decoded record."
                  .formatted(first.name(), format));
    };
  }

  /** Only its bytes tell whether a string is JSON, or a value that a serializer writes as JSON. */
  @Override
  public @Nullable Object fromText(String text, byte @Nullable [] serialized) {
    return switch (format.encoding()) {
      case JSON -> json(serialized == null ? text.getBytes(UTF_8) : serialized);
      case TEXT -> scalar && !isText(first.type()) ? new Cells.Text(text) : text;
      default -> text;
    };
  }

  /** The inner key of a windowed key. */
  byte[] withoutWindow(byte[] bytes) {
    return format.window() == Format.Window.NONE
        ? bytes
        : cut(bytes, format.window() == Format.Window.TIME ? 1 : 2);
  }

  private byte[] cut(byte[] bytes, int times) {
    int length = bytes.length - times * Long.BYTES;
    for (int at = length; at < bytes.length; at += Long.BYTES) {
      // Two zeros start every time before the year 10889.
      if (at < 0 || (bytes[at] | bytes[at + 1]) != 0) {
        throw refusal(bytes, "do not end in a window's times");
      }
    }
    return Arrays.copyOf(bytes, length);
  }

  private Object kafka(byte[] bytes) {
    DataType type = first.type();
    if (type == null) {
      throw Serialized.untyped(first);
    } else if (type.equals(DataType.BINARY)) {
      return bytes;
    } else if (!Serialized.hasSerializer(type)) {
      return text(bytes);
    } else if (bytes.length != Serialized.width(type)) {
      throw refusal(bytes, "are no %s, which takes %d".formatted(type, Serialized.width(type)));
    }
    return FixedWidth.toJava(type, Serialized.bits(bytes));
  }

  private Object text(byte[] bytes) {
    return TextBytes.value(first, requireText(bytes));
  }

  private Object uuid(byte[] bytes) {
    if (bytes.length != 2 * Long.BYTES || TextBytes.isPrintable(bytes)) {
      throw refusal(bytes, bytes.length == 2 * Long.BYTES ? "are text" : "are not a UUID's 16");
    }
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return new UUID(halves.getLong(), halves.getLong());
  }

  private byte[] unframed(byte[] bytes) {
    if (!SchemaId.startsFrame(bytes)) {
      throw refusal(bytes, "do not start with a schema id");
    }
    return Arrays.copyOfRange(bytes, SchemaId.read(bytes).length(), bytes.length);
  }

  /** The parser would take a binary number for UTF-16 or UTF-32. */
  private @Nullable Object json(byte[] bytes) {
    requireText(bytes);
    Object json;
    try {
      json = Json.parseRecord(bytes);
    } catch (IllegalArgumentException notJson) {
      throw refusal(bytes, "are not JSON");
    }
    return JsonRecords.holding(columns, json);
  }

  private byte[] requireText(byte[] bytes) {
    if (!TextBytes.isText(bytes)) {
      throw refusal(
          bytes,
          Framing.of(bytes)
              .map(frame -> "start as " + frame + " does")
              .orElse("are not UTF-8 text"));
    }
    return bytes;
  }

  private StatedFormat requireScalar() {
    if (!scalar) {
      throw new KeyException(
          "Column %s is a field, but the format %s has none. Correct the key spec or %s."
              .formatted(first.name(), format, Deserializers.formatSetting(first.source())));
    }
    return this;
  }

  private KeyException refusal(byte[] bytes, String fault) {
    return new KeyException(
        "Column %s is stated to be in the format %s, but these %d bytes %s. Correct their writer or the format (%s)."
            .formatted(
                first.name(),
                format,
                bytes.length,
                fault,
                Deserializers.formatSetting(first.source())));
  }

  private static boolean isText(@Nullable DataType type) {
    return type == null || type.equals(DataType.STRING) || type.equals(DataType.BINARY);
  }
}
