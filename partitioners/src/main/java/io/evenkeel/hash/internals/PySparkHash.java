package io.evenkeel.hash.internals;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.key.DataType;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.internals.FixedWidth;
import io.evenkeel.key.internals.StoredKey;
import io.evenkeel.key.internals.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * PySpark's {@code portable_hash} on 64-bit CPython: Python's own {@code hash}, but for {@code
 * None} and tuples.
 *
 * <p>Python hashes every number as its exact value modulo the prime 2^61 - 1, so that 1, 1.0 and
 * Decimal("1.00") agree. Text, bytes and naive dates and times go through SipHash.
 */
final class PySparkHash {
  static final PySparkHash FROM_3_11 = new PySparkHash(new SipHash(1, 3));
  static final PySparkHash UP_TO_3_10 = new PySparkHash(new SipHash(2, 4));

  private static final int PRIME_BITS = 61;
  private static final long PRIME = (1L << PRIME_BITS) - 1;
  private static final BigInteger BIG_PRIME = BigInteger.valueOf(PRIME);
  private static final long INFINITY = 314_159;
  private static final long TUPLE_SEED = 0x345678;
  private static final long XXH_PRIME_1 = 0x9E3779B185EBCA87L;
  private static final long XXH_PRIME_2 = 0xC2B2AE3D27D4EB4FL;
  private static final long XXH_PRIME_5 = 0x27D4EB2F165667C5L;
  private static final long ORDINAL_OF_EPOCH = 719_163;

  private final SipHash sipHash;

  private PySparkHash(SipHash sipHash) {
    this.sipHash = sipHash;
  }

  long of(Key key) {
    if (key.size() == 1) {
      return of(key.type(0), StoredKey.value(key, 0));
    }
    long hash = TUPLE_SEED;
    for (int i = 0; i < key.size(); i++) {
      hash = extendTuple(hash, of(key.type(i), StoredKey.value(key, i)));
    }
    return hash ^ key.size();
  }

  long of(DataType type, long bits) {
    return switch (type.kind()) {
      case DOUBLE -> floating(Double.longBitsToDouble(bits));
      case FLOAT -> floating(Float.intBitsToFloat((int) bits));
      case DATE -> bytes(put(ByteBuffer.allocate(4), LocalDate.ofEpochDay(bits)).array());
      case TIME -> bytes(put(ByteBuffer.allocate(6), LocalTime.ofNanoOfDay(bits)).array());
      case TIMESTAMP_NTZ -> {
        LocalDateTime time = inUtc(bits);
        yield bytes(
            put(put(ByteBuffer.allocate(10), time.toLocalDate()), time.toLocalTime()).array());
      }
      case TIMESTAMP -> aware(inUtc(bits));
      default -> notMinusOne(bits % PRIME);
    };
  }

  /** The hash of a string, UUID or binary value that came as the carrier, or only as the bytes. */
  long of(DataType type, byte[] bytes, @Nullable Object carrier) {
    if (type.kind() == DataType.Kind.UUID) {
      return uuid(carrier instanceof UUID id ? id : UUID.fromString(new String(bytes, UTF_8)));
    } else if (type.kind() == DataType.Kind.BINARY) {
      return bytes(bytes);
    } else if (carrier instanceof String text) {
      return isAscii(text) ? bytes(bytes) : text(text);
    }
    return isAscii(bytes) ? bytes(bytes) : text(new String(bytes, UTF_8));
  }

  private long of(@Nullable DataType type, @Nullable Object stored) {
    if (type == null || stored == null) {
      return 0;
    } else if (stored instanceof Long bits) {
      return of(type, bits.longValue());
    } else if (stored instanceof BigDecimal decimal) {
      return decimal(decimal);
    } else if (stored instanceof Object[] parts) {
      return tuple(type, parts);
    }
    return of(type, Values.bytes(stored), stored);
  }

  /** A struct reaches Python as a {@code Row}, which is a tuple; an array as a list. */
  private long tuple(DataType type, @Nullable Object[] parts) {
    if (type.kind() == DataType.Kind.ARRAY) {
      throw refusal(type, "Python cannot hash a list");
    }
    long hash = TUPLE_SEED;
    for (int i = 0; i < parts.length; i++) {
      hash = extendTuple(hash, of(type.typeAt(i), parts[i]));
    }
    return hash ^ parts.length;
  }

  private static long extendTuple(long hash, long element) {
    return ((hash ^ element) * 1_000_003) & Long.MAX_VALUE;
  }

  /** Python keeps text in as few bytes per code point as its largest needs: 1, 2 or 4. */
  private long text(String text) {
    int[] points = text.codePoints().toArray();
    int all = 0;
    for (int point : points) {
      all |= point;
    }
    int width = all <= 0xFF ? 1 : (all <= 0xFFFF ? 2 : 4);
    byte[] units = new byte[points.length * width];
    for (int at = 0; at < units.length; at++) {
      units[at] = (byte) (points[at / width] >> (Byte.SIZE * (at % width)));
    }
    return bytes(units);
  }

  private long bytes(byte[] bytes) {
    return bytes.length == 0 ? 0 : notMinusOne(sipHash.of(bytes));
  }

  /** Since 2^61 is 1 modulo the prime, to multiply by a power of two is to rotate 61 bits. */
  private static long floating(double value) {
    if (Double.isNaN(value)) {
      throw refusal("NaN", "Python hashes it by its address, which differs between processes");
    } else if (Double.isInfinite(value)) {
      return value > 0 ? INFINITY : -INFINITY;
    }
    int exponent = Math.getExponent(value) - 52;
    long digits = (long) Math.scalb(Math.abs(value), -exponent);
    int turn = Math.floorMod(exponent, PRIME_BITS);
    long hash = ((digits << turn) & PRIME) | (digits >>> (PRIME_BITS - turn));
    return notMinusOne(value < 0 ? -hash : hash);
  }

  private static long decimal(BigDecimal value) {
    BigInteger power = BigInteger.TEN.modPow(BigInteger.valueOf(-(long) value.scale()), BIG_PRIME);
    return notMinusOne(value.unscaledValue().multiply(power).remainder(BIG_PRIME).longValue());
  }

  /** A UUID hashes as its 128-bit integer, and 2^64 is 8 modulo the prime. */
  private static long uuid(UUID id) {
    long high = Long.remainderUnsigned(id.getMostSignificantBits(), PRIME);
    long low = Long.remainderUnsigned(id.getLeastSignificantBits(), PRIME);
    return (Long.remainderUnsigned(high << 3, PRIME) + low) % PRIME;
  }

  /** A datetime with a zone hashes as Python's own tuple of days, seconds and microseconds. */
  private static long aware(LocalDateTime utc) {
    long hash = lane(XXH_PRIME_5, inRange(utc.toLocalDate()).toEpochDay() + ORDINAL_OF_EPOCH);
    hash = lane(hash, utc.toLocalTime().toSecondOfDay());
    hash = lane(hash, micros(utc.toLocalTime()));
    hash += 3 ^ XXH_PRIME_5 ^ 3_527_539;
    return hash == -1 ? 1_546_275_796 : hash;
  }

  private static long lane(long hash, long element) {
    return Long.rotateLeft(hash + element * XXH_PRIME_2, 31) * XXH_PRIME_1;
  }

  private static ByteBuffer put(ByteBuffer state, LocalDate date) {
    state.putShort((short) inRange(date).getYear());
    return state.put((byte) date.getMonthValue()).put((byte) date.getDayOfMonth());
  }

  private static ByteBuffer put(ByteBuffer state, LocalTime time) {
    state.put((byte) time.getHour()).put((byte) time.getMinute());
    return state.putInt((time.getSecond() << 24) | micros(time));
  }

  private static int micros(LocalTime time) {
    return time.get(ChronoField.MICRO_OF_SECOND);
  }

  private static LocalDateTime inUtc(long micros) {
    return (LocalDateTime) FixedWidth.toJava(DataType.TIMESTAMP_NTZ, micros);
  }

  private static LocalDate inRange(LocalDate date) {
    if (date.getYear() < 1 || date.getYear() > 9999) {
      throw refusal(date, "Python's years run from 1 to 9999");
    }
    return date;
  }

  /** In CPython a hash of -1 would signal an error. */
  private static long notMinusOne(long hash) {
    return hash == -1 ? -2 : hash;
  }

  private static boolean isAscii(byte[] bytes) {
    int all = 0;
    for (byte b : bytes) {
      all |= b;
    }
    return all >= 0;
  }

  private static boolean isAscii(String text) {
    int all = 0;
    for (int i = 0; i < text.length(); i++) {
      all |= text.charAt(i);
    }
    return all < 0x80;
  }

  private static KeyException refusal(Object what, String reason) {
    return new KeyException(
        "The pyspark hashes cannot place %s: %s. Use the sql hash, as PySpark's DataFrames do."
            .formatted(what, reason));
  }
}
