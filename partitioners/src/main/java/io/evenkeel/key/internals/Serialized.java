package io.evenkeel.key.internals;

import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeySpec;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** The bytes that Kafka's own serializers write. */
public final class Serialized {
  private static final Column WHOLE_KEY = KeySpec.WHOLE_KEY.columns().get(0);

  private Serialized() {}

  /** How many bytes a fixed-width type is written in. */
  public static int width(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN, TINYINT -> Byte.BYTES;
      case SMALLINT -> Short.BYTES;
      case INT, FLOAT, DATE -> Integer.BYTES;
      default -> Long.BYTES;
    };
  }

  /** A string, UUID, number or byte array as Kafka's serializer for its class writes it. */
  public static byte[] of(Object key) {
    Object scalar = Records.unwrap(key);
    byte[] bytes = scalar == null ? null : bytesOf(scalar, null);
    if (bytes != null) {
      return bytes;
    }
    if (scalar instanceof String || scalar instanceof UUID) {
      return Values.bytes(scalar);
    }
    DataType type = scalar == null ? null : Inference.fixedWidthType(scalar);
    if (scalar == null || type == null || !hasSerializer(type)) {
      throw new KeyException(
          "The plan places by the serialized key, but was given only %s. Pass the key's bytes too."
              .formatted(Values.describe(key)));
    }
    long bits = FixedWidth.bits(WHOLE_KEY, type, scalar);
    bytes = new byte[width(type)];
    for (int i = bytes.length - 1; i >= 0; i--, bits >>= Byte.SIZE) {
      bytes[i] = (byte) bits;
    }
    return bytes;
  }

  /** The bytes of something that is only bytes; null for any other object. */
  public static byte @Nullable [] bytesOf(@Nullable Object object, byte @Nullable [] serialized) {
    if (object == null) {
      return serialized;
    } else if (object instanceof byte[] bytes) {
      return bytes;
    } else if (object instanceof Bytes bytes) {
      return bytes.get();
    } else if (object instanceof ByteBuffer buffer) {
      if (serialized != null) {
        // Some versions of Kafka's serializer move the buffer's position.
        return serialized;
      }
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    }
    return null;
  }

  static KeyException untyped(Column column) {
    return new KeyException(
        "The key is bytes, which do not say what they hold. Declare the type in the key spec, such as \"key string\" or \"key bigint\", state a format that does (%s), or name a deserializer (%s)."
            .formatted(
                Deserializers.formatSetting(column.source()),
                Deserializers.classSetting(column.source())));
  }

  /** Whether Kafka has a serializer that writes this type in a fixed number of bytes. */
  static boolean hasSerializer(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE -> true;
      default -> false;
    };
  }

  /** A big-endian integer of 1, 2, 4 or 8 bytes. */
  static long bits(byte[] bytes) {
    return switch (bytes.length) {
      case Long.BYTES -> (long) ByteViews.LONG_BE.get(bytes, 0);
      case Integer.BYTES -> (int) ByteViews.INT_BE.get(bytes, 0);
      case Short.BYTES -> (bytes[0] << Byte.SIZE) | (bytes[1] & 0xFF);
      default -> bytes[0];
    };
  }
}
