package io.evenkeel.key.internals;

import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.DataType.Kind;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Date;

/**
 * Fixed-width values as the 64 bits that Spark keeps: integers sign-extended, floating point as its
 * IEEE bits, dates in days, timestamps in microseconds, and times of day in nanoseconds.
 */
public final class FixedWidth {
  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  private FixedWidth() {}

  /** The bits of a Java value. An integer fits every integer type that holds it. */
  static long bits(Column column, DataType type, Object value) {
    Kind kind = type.kind();
    try {
      if (value instanceof Long number && kind == Kind.BIGINT) {
        return number;
      } else if (value instanceof Instant instant && kind == Kind.TIMESTAMP) {
        return micros(instant.getEpochSecond(), instant.getNano());
      } else if (value instanceof Integer number && kind == Kind.INT) {
        return number;
      } else if (value instanceof Double number && kind == Kind.DOUBLE) {
        return Double.doubleToLongBits(number);
      } else if (value instanceof Float number && kind == Kind.FLOAT) {
        return Float.floatToIntBits(number);
      } else if (value instanceof Float number && kind == Kind.DOUBLE) {
        return Double.doubleToLongBits(number.doubleValue());
      } else if (value instanceof Boolean flag && kind == Kind.BOOLEAN) {
        return flag ? 1 : 0;
      } else if (isInteger(value) && holds(kind, ((Number) value).longValue())) {
        return ((Number) value).longValue();
      }
      return temporalBits(column, type, value);
    } catch (ArithmeticException outOfRange) {
      throw Values.mismatch(column, type, value);
    }
  }

  /** The Java value of these bits. */
  public static Object toJava(DataType type, long bits) {
    return switch (type.kind()) {
      case BOOLEAN -> bits != 0;
      case TINYINT -> (byte) bits;
      case SMALLINT -> (short) bits;
      case INT -> (int) bits;
      case FLOAT -> Float.intBitsToFloat((int) bits);
      case DOUBLE -> Double.longBitsToDouble(bits);
      case DATE -> LocalDate.ofEpochDay(bits);
      case TIME -> LocalTime.ofNanoOfDay(bits);
      case TIMESTAMP -> instant(bits);
      case TIMESTAMP_NTZ -> LocalDateTime.ofInstant(instant(bits), ZoneOffset.UTC);
      default -> bits;
    };
  }

  @SuppressWarnings("JavaLocalDateTimeGetNano") // toEpochSecond gives the seconds.
  private static long temporalBits(Column column, DataType type, Object value) {
    if (!type.equals(Inference.fixedWidthType(value))) {
      throw Values.mismatch(column, type, value);
    } else if (value instanceof LocalDate date) {
      return Math.toIntExact(date.toEpochDay());
    } else if (value instanceof LocalDateTime local) {
      return micros(local.toEpochSecond(ZoneOffset.UTC), local.getNano());
    } else if (value instanceof LocalTime time) {
      return time.toNanoOfDay() / 1_000 * 1_000; // Spark keeps microseconds.
    } else if (value instanceof OffsetDateTime time) {
      return micros(time.toEpochSecond(), time.getNano());
    } else if (value instanceof ZonedDateTime time) {
      return micros(time.toEpochSecond(), time.getNano());
    } else if (value instanceof java.sql.Date date) {
      return date.toLocalDate().toEpochDay();
    } else if (value instanceof java.sql.Time) {
      throw Values.mismatch(column, type, value);
    }
    return bits(column, type, ((Date) value).toInstant());
  }

  static boolean isInteger(Object value) {
    return value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte;
  }

  private static boolean holds(Kind kind, long number) {
    return switch (kind) {
      case TINYINT -> number == (byte) number;
      case SMALLINT -> number == (short) number;
      case INT -> number == (int) number;
      default -> kind == Kind.BIGINT;
    };
  }

  /**
   * An instant in whole units since 1970, rounded down.
   *
   * @throws ArithmeticException if a long cannot hold it
   */
  public static long sinceEpoch(long seconds, int nanos, long unitsPerSecond) {
    // Borrowing a second keeps the earliest instants from overflowing on the way.
    long borrow = seconds < 0 ? 1 : 0;
    return Math.addExact(
        Math.multiplyExact(seconds + borrow, unitsPerSecond),
        nanos / (NANOS_PER_SECOND / unitsPerSecond) - borrow * unitsPerSecond);
  }

  private static long micros(long seconds, int nanos) {
    return sinceEpoch(seconds, nanos, MICROS_PER_SECOND);
  }

  private static Instant instant(long micros) {
    return Instant.ofEpochSecond(
        Math.floorDiv(micros, MICROS_PER_SECOND), Math.floorMod(micros, MICROS_PER_SECOND) * 1_000);
  }
}
