package io.evenkeel.key.internals;

import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A reusable buffer that holds one key as bytes whose unsigned order is the key's order. No key's
 * bytes start with another's. Not thread-safe. Stored summaries hold these bytes.
 *
 * <p>A column is a marker (0 for a null that sorts first, 1 for a value, 2 for a null that sorts
 * last) and then the value, inverted if the column descends. Numbers are big-endian with the sign
 * flipped. Text and binary end in {@code 00 00}, and write a zero byte as {@code 00 FF}.
 */
public final class SortableBytes {
  private static final byte LOW = 0;
  private static final byte PRESENT = 1;
  private static final byte HIGH = 2;

  private byte[] bytes = new byte[48];
  private int length;

  /** The key's bytes in an array of their own. */
  public static byte[] of(Key key) {
    SortableBytes buffer = new SortableBytes().set(key);
    return Arrays.copyOf(buffer.bytes, buffer.length);
  }

  /** The key that these bytes hold. The spec must give the type of each column that is not null. */
  public static Key read(KeySpec spec, byte[] bytes, int from, int to) {
    ByteBuffer in = ByteBuffer.wrap(bytes, from, to - from);
    @Nullable DataType[] types = new DataType[spec.columns().size()];
    @Nullable Object[] values = new Object[types.length];
    for (int i = 0; i < types.length; i++) {
      Column column = spec.columns().get(i);
      types[i] = column.type();
      if (in.get() == PRESENT) {
        values[i] = readValue(in, Objects.requireNonNull(types[i]), column.descending() ? -1 : 0);
      }
    }
    return new StoredKey(spec, types, values, null, false);
  }

  /** Replaces the contents with this key. */
  public SortableBytes set(Key key) {
    length = 0;
    for (int i = 0; i < key.size(); i++) {
      Column column = key.spec().columns().get(i);
      Object value = StoredKey.value(key, i);
      if (value == null) {
        put(column.nullsFirst() ? LOW : HIGH);
        continue;
      }
      put(PRESENT);
      int start = length;
      putValue(Objects.requireNonNull(key.type(i)), value);
      if (column.descending()) {
        for (int at = start; at < length; at++) {
          bytes[at] = (byte) ~bytes[at];
        }
      }
    }
    return this;
  }

  /** The buffer itself, of which the first {@link #length} bytes count. */
  public byte[] array() {
    return bytes;
  }

  public int length() {
    return length;
  }

  private void putValue(DataType type, Object value) {
    if (value instanceof Long bits) {
      putLong(Values.rank(type, bits) ^ Long.MIN_VALUE);
    } else if (value instanceof UUID uuid) {
      putLong(uuid.getMostSignificantBits());
      putLong(uuid.getLeastSignificantBits());
    } else if (value instanceof BigDecimal decimal) {
      BigInteger unscaled = Values.unscaled(type, decimal);
      putLong(unscaled.shiftRight(Long.SIZE).longValue() ^ Long.MIN_VALUE);
      putLong(unscaled.longValue());
    } else if (value instanceof Object[] parts) {
      putParts(type, parts);
    } else {
      putEscaped(Values.bytes(value));
    }
  }

  private void putParts(DataType type, @Nullable Object[] parts) {
    for (int i = 0; i < parts.length; i++) {
      Object part = parts[i];
      put(part == null ? PRESENT : HIGH);
      if (part != null) {
        putValue(type.typeAt(i), part);
      }
    }
    put(LOW);
  }

  private void putEscaped(byte[] value) {
    reserve(2 * value.length + 2);
    byte[] out = bytes;
    int end = length;
    int at = 0;
    for (; at <= value.length - Long.BYTES; at += Long.BYTES, end += Long.BYTES) {
      long word = (long) ByteViews.LONG_BE.get(value, at);
      if (hasZeroByte(word)) {
        break;
      }
      ByteViews.LONG_BE.set(out, end, word);
    }
    for (; at < value.length; at++) {
      out[end++] = value[at];
      if (value[at] == 0) {
        out[end++] = (byte) 0xFF;
      }
    }
    out[end] = LOW;
    out[end + 1] = LOW;
    length = end + 2;
  }

  /** Only a byte that is zero borrows from its own top bit when one is taken from each. */
  private static boolean hasZeroByte(long word) {
    return ((word - 0x0101010101010101L) & ~word & 0x8080808080808080L) != 0;
  }

  private void putLong(long value) {
    reserve(Long.BYTES);
    ByteViews.LONG_BE.set(bytes, length, value);
    length += Long.BYTES;
  }

  private void put(byte value) {
    reserve(1);
    bytes[length++] = value;
  }

  private void reserve(int more) {
    if (length + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * (length + more));
    }
  }

  private static Object readValue(ByteBuffer in, DataType type, int flip) {
    if (type.isFixedWidth()) {
      return Values.unrank(type, in.getLong() ^ flip ^ Long.MIN_VALUE);
    }
    return switch (type.kind()) {
      case UUID -> new UUID(in.getLong() ^ flip, in.getLong() ^ flip);
      case DECIMAL -> {
        ByteBuffer unscaled = ByteBuffer.allocate(2 * Long.BYTES);
        unscaled.putLong(in.getLong() ^ flip ^ Long.MIN_VALUE).putLong(in.getLong() ^ flip);
        yield new BigDecimal(new BigInteger(unscaled.array()), type.scale());
      }
      case STRUCT, ARRAY -> readParts(in, type, flip);
      default -> readEscaped(in, flip);
    };
  }

  private static Object readParts(ByteBuffer in, DataType type, int flip) {
    List<@Nullable Object> parts = new ArrayList<>();
    for (int marker = in.get() ^ flip; marker != LOW; marker = in.get() ^ flip) {
      parts.add(marker == PRESENT ? null : readValue(in, type.typeAt(parts.size()), flip));
    }
    return parts.toArray();
  }

  private static byte[] readEscaped(ByteBuffer in, int flip) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    while (true) {
      int b = in.get() ^ flip;
      if (b == 0 && (in.get() ^ flip) == 0) {
        return out.toByteArray();
      }
      out.write(b);
    }
  }
}
