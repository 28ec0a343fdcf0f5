package io.evenkeel.key.internals;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.key.Column;
import java.util.Arrays;

/** Spark SQL's {@code split_part}, on UTF-8 as there. */
final class SplitPart {
  private static final byte[] EMPTY = {};

  private final byte[] delimiter;
  private final int number;

  SplitPart(Column.Part part) {
    this.delimiter = part.delimiter().getBytes(UTF_8);
    this.number = part.number();
  }

  /** The part, which is empty if the text has too few. */
  byte[] of(byte[] text) {
    int skipped = number > 0 ? number - 1 : count(text) + number;
    int from = 0;
    for (int i = 0; i < skipped && from <= text.length; i++) {
      from = end(text, from) + Math.max(1, delimiter.length);
    }
    return skipped < 0 || from > text.length
        ? EMPTY
        : Arrays.copyOfRange(text, from, end(text, from));
  }

  private int count(byte[] text) {
    int parts = 1;
    for (int at = end(text, 0); at < text.length; at = end(text, at + delimiter.length)) {
      parts++;
    }
    return parts;
  }

  /** Where the next delimiter starts, or else the text's end. */
  private int end(byte[] text, int from) {
    for (int at = from; delimiter.length > 0 && at <= text.length - delimiter.length; at++) {
      if (text[at] == delimiter[0]
          && Arrays.equals(text, at, at + delimiter.length, delimiter, 0, delimiter.length)) {
        return at;
      }
    }
    return text.length;
  }
}
