package io.evenkeel.key.internals;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.internals.registry.Framing;
import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;

/** Values that are written as UTF-8 text. */
public final class TextBytes {
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private TextBytes() {}

  /** Whether the bytes are well-formed UTF-8 with no NUL, and no registry's frame. */
  public static boolean isText(byte[] bytes) {
    // A high bit is left by any byte that is 0 or beyond ASCII.
    long odd = 0;
    int at = 0;
    for (; at <= bytes.length - Long.BYTES; at += Long.BYTES) {
      long word = (long) ByteViews.LONG_LE.get(bytes, at);
      odd |= word | (word - ONES);
    }
    for (; at < bytes.length; at++) {
      odd |= bytes[at] - 1;
    }
    return !Framing.rulesOutText(bytes) && ((odd & HIGH_BITS) == 0 || isWideText(bytes));
  }

  /** Whether every byte is a visible ASCII character or a space. */
  static boolean isPrintable(byte[] bytes) {
    for (byte b : bytes) {
      if (b < ' ' || b > '~') {
        return false;
      }
    }
    return true;
  }

  /** The text, for {@link Values} to read as the column's type, by default a string. */
  static Object value(Column column, byte[] utf8) {
    DataType type = column.type();
    if (type == null || type.equals(DataType.STRING)) {
      return new TypedValue(DataType.STRING, utf8);
    }
    return type.equals(DataType.BINARY) ? utf8 : new Cells.Text(new String(utf8, UTF_8));
  }

  private static boolean isWideText(byte[] bytes) {
    for (byte b : bytes) {
      if (b == 0) {
        return false;
      }
    }
    return Cells.isUtf8(bytes);
  }
}
