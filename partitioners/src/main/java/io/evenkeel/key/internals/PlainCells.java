package io.evenkeel.key.internals;

import io.evenkeel.key.DataType;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * A short cut from characters to a value, for integers and ISO dates as programs write them. Java's
 * own date parser takes several times as long as all else that is done for a record.
 */
public final class PlainCells {
  private static final int SAFE_DIGITS = 18;
  private static final int DATE = "2027-01-31".length();
  private static final int MINUTES = "2027-01-31T08:00".length();
  private static final int SECONDS = "2027-01-31T08:00:00".length();
  private static final int NANOS = "2027-01-31T08:00:00.123456789".length();

  private PlainCells() {}

  /** The cell's value if it is spelt plainly, and otherwise its text. */
  public static Object read(DataType.Kind kind, char[] text, int start, int length) {
    Object value =
        switch (kind) {
          case TINYINT, SMALLINT, INT, BIGINT -> integer(text, start, length);
          case DATE, TIMESTAMP, TIMESTAMP_NTZ -> temporal(kind, text, start, length);
          default -> null;
        };
    return value != null ? value : new String(text, start, length);
  }

  private static @Nullable Long integer(char[] text, int start, int length) {
    int sign = length > 0 && text[start] == '-' ? 1 : 0;
    long digits =
        length == sign || length - sign > SAFE_DIGITS
            ? -1
            : digits(text, start + sign, length - sign);
    return digits < 0 ? null : sign == 0 ? digits : -digits;
  }

  private static @Nullable Object temporal(DataType.Kind kind, char[] text, int at, int length) {
    if (length < DATE || text[at + 4] != '-' || text[at + 7] != '-') {
      return null;
    }
    int year = (int) digits(text, at, 4);
    if (year < 0) {
      return null;
    }
    try {
      LocalDate date =
          LocalDate.of(year, (int) digits(text, at + 5, 2), (int) digits(text, at + 8, 2));
      if (kind == DataType.Kind.DATE) {
        return length == DATE ? date : null;
      }
      LocalDateTime time = length == DATE ? date.atStartOfDay() : withTime(date, text, at, length);
      return time == null || kind == DataType.Kind.TIMESTAMP_NTZ
          ? time
          : time.toInstant(ZoneOffset.UTC);
    } catch (DateTimeException leftToTheSlowWayToExplain) {
      return null;
    }
  }

  private static @Nullable LocalDateTime withTime(LocalDate date, char[] text, int at, int length) {
    int end = text[at + length - 1] == 'Z' ? length - 1 : length;
    boolean shaped =
        (end == MINUTES
                || (end >= SECONDS
                    && text[at + MINUTES] == ':'
                    && (end == SECONDS
                        || (end > SECONDS + 1 && end <= NANOS && text[at + SECONDS] == '.'))))
            && (text[at + DATE] == 'T' || text[at + DATE] == ' ')
            && text[at + DATE + 3] == ':';
    if (!shaped) {
      return null;
    }
    long nanos = 0;
    if (end > SECONDS) {
      nanos = digits(text, at + SECONDS + 1, end - SECONDS - 1);
      for (int place = end; place < NANOS; place++) {
        nanos *= 10;
      }
    }
    return date.atTime(
        (int) digits(text, at + DATE + 1, 2),
        (int) digits(text, at + DATE + 4, 2),
        end == MINUTES ? 0 : (int) digits(text, at + MINUTES + 1, 2),
        (int) nanos);
  }

  /** The number, or -1 if there is anything but digits; no field of a date allows that. */
  private static long digits(char[] text, int start, int length) {
    long number = 0;
    for (int i = start; i < start + length; i++) {
      int digit = text[i] - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      number = 10 * number + digit;
    }
    return number;
  }
}
