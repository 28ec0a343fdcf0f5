package io.evenkeel.key.internals;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.internals.Json;
import io.evenkeel.internals.registry.Framing;
import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Format;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import java.util.Objects;
import java.util.UUID;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.serialization.UUIDSerializer;
import org.jspecify.annotations.Nullable;

/**
 * The short cut for scalar keys, which allocates nothing. It answers only where {@link KeyReader}
 * would read the same value, and leaves every other key to it.
 */
public final class ScalarReader {
  private final Column column;
  private final @Nullable DataType declared;
  private final boolean serializedKey;
  private final boolean takesStrings;
  private final boolean takesUuids;
  private final boolean takesTextBytes;
  private final boolean takesBinaryBytes;
  private final boolean takesNumbers;
  private final int numberWidth;
  private final boolean stringBytesAreUtf8;
  private final boolean uuidBytesAreText;
  private final boolean takesUtf8;
  private final boolean stated;
  private final NumeralGuard numerals = new NumeralGuard();

  public ScalarReader(KeySpec spec, Decoding decoding) {
    column = spec.columns().get(0);
    DataType type = column.type();
    declared = type;
    boolean lone = spec.columns().size() == 1 && column.path().size() <= 1 && column.part() == null;
    boolean ofKey = lone && column.source() == Column.Source.KEY;
    Format format = decoding.formats().key();
    stated = format != null;
    boolean binaryNumbers = format == null || format.equals(Format.KAFKA);
    boolean ofBytes =
        ofKey
            && decoding.keyDeserializer() == null
            && (binaryNumbers || Format.TEXT.equals(format));
    serializedKey = lone && column.source() == Column.Source.SERIALIZED_KEY;
    takesStrings =
        ofKey
            && (type == null || type.equals(DataType.STRING))
            && (format == null || format.encoding() != Format.Encoding.JSON);
    takesUuids = ofKey && (type == null || type.equals(DataType.UUID));
    takesTextBytes = ofBytes && DataType.STRING.equals(type);
    takesBinaryBytes = ofBytes && binaryNumbers && DataType.BINARY.equals(type);
    takesNumbers = ofKey && (type == null || type.isFixedWidth());
    // Serialized floats and booleans may need to be made canonical, and so take the long way.
    numberWidth =
        ofBytes && binaryNumbers && type != null && isInteger(type) ? Serialized.width(type) : -1;
    stringBytesAreUtf8 = decoding.keySerializer() == StringSerializer.class;
    uuidBytesAreText = decoding.keySerializer() == UUIDSerializer.class;
    takesUtf8 = ofBytes && takesStrings && stringBytesAreUtf8;
  }

  /** Whether a {@link Long} key is the one column, a bigint. */
  public boolean takesLongs() {
    return takesNumbers && !takesUtf8 && (declared == null || declared.equals(DataType.BIGINT));
  }

  /** Whether the key's bytes are the one column, a string, unless they are JSON. */
  public boolean takesUtf8() {
    return takesUtf8;
  }

  /** A string or UUID key as UTF-8, or a binary key; null if this key is neither. */
  public byte @Nullable [] bytes(@Nullable Object key, byte @Nullable [] keyBytes) {
    if (serializedKey) {
      return keyBytes;
    } else if (key instanceof String text) {
      if (!takesStrings) {
        return null;
      }
      byte[] utf8 = stringBytesAreUtf8 && keyBytes != null ? keyBytes : text.getBytes(UTF_8);
      return Json.isBraced(utf8) ? null : utf8;
    } else if (key instanceof UUID && takesUuids) {
      return uuidBytesAreText && keyBytes != null ? keyBytes : Values.bytes(key);
    }
    byte[] bytes = only(key, keyBytes);
    if (bytes == null || Json.isBraced(bytes)) {
      return null;
    }
    return takesBinaryBytes
            || (takesTextBytes && (stated ? TextBytes.isText(bytes) : !Framing.rulesOutText(bytes)))
        ? bytes
        : null;
  }

  /** The type of a key for which {@link #bytes} had an answer. */
  public DataType bytesType(@Nullable Object key) {
    if (declared != null) {
      return declared;
    }
    return key instanceof UUID ? DataType.UUID : DataType.STRING;
  }

  /** The type of a fixed-width key; null if this key is not one. */
  public @Nullable DataType numberType(@Nullable Object key, byte @Nullable [] keyBytes) {
    if (!takesNumbers) {
      return null;
    }
    byte[] bytes = only(key, keyBytes);
    if (bytes != null) {
      return bytes.length == numberWidth
              && (stated || (!Json.isBraced(bytes) && numerals.admits(bytes)))
          ? declared
          : null;
    }
    DataType own = key == null ? null : Inference.fixedWidthType(key);
    if (own == null || declared != null) {
      return own == null ? null : declared;
    }
    // The bits of a date or a time do not say which class it had, and the rdd hash asks.
    return Serialized.hasSerializer(own) ? own : null;
  }

  /** The bits of a key for which {@link #numberType} had an answer. */
  public long number(DataType type, @Nullable Object key, byte @Nullable [] keyBytes) {
    byte[] bytes = only(key, keyBytes);
    return bytes != null
        ? Serialized.bits(bytes)
        : FixedWidth.bits(column, type, Objects.requireNonNull(key));
  }

  private static byte @Nullable [] only(@Nullable Object key, byte @Nullable [] keyBytes) {
    if (key instanceof byte[] bytes) {
      return bytes;
    }
    return key == null ? keyBytes : null;
  }

  private static boolean isInteger(DataType type) {
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INT, BIGINT -> true;
      default -> false;
    };
  }
}
