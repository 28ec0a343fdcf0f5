package io.evenkeel.hash.internals;

import io.evenkeel.key.DataType;
import io.evenkeel.key.Key;
import io.evenkeel.key.internals.ByteViews;
import io.evenkeel.key.internals.StoredKey;
import io.evenkeel.key.internals.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** Spark SQL's {@code hash()}: each value's hash seeds the next, and a null passes the seed on. */
public final class SqlHash {
  public static final int SEED = 42;

  private static final int MAX_LONG_PRECISION = 18;

  private SqlHash() {}

  static int of(Key key) {
    int hash = SEED;
    for (int i = 0; i < key.size(); i++) {
      hash = of(key.type(i), StoredKey.value(key, i), hash);
    }
    return hash;
  }

  public static int of(DataType type, long bits, int seed) {
    return switch (type.kind()) {
      case DOUBLE -> ofLong(bits == Long.MIN_VALUE ? 0 : bits, seed);
      case FLOAT -> ofInt(bits == Integer.MIN_VALUE ? 0 : (int) bits, seed);
      case BIGINT, TIME, TIMESTAMP, TIMESTAMP_NTZ -> ofLong(bits, seed);
      default -> ofInt((int) bits, seed);
    };
  }

  /** Unlike standard Murmur3, each byte after the whole blocks is sign-extended to a block. */
  static int of(byte[] bytes, int seed) {
    int hash = seed;
    int at = 0;
    for (; at <= bytes.length - Long.BYTES; at += Long.BYTES) {
      hash = twoRounds(hash, (long) ByteViews.LONG_LE.get(bytes, at));
    }
    if (at <= bytes.length - Integer.BYTES) {
      hash = Murmur3.round(hash, (int) ByteViews.INT_LE.get(bytes, at));
      at += Integer.BYTES;
    }
    int left = bytes.length - at;
    if (left > 0) {
      // Working out all three rounds and masking costs less than a mispredicted loop.
      int one = Murmur3.round(hash, bytes[at]);
      int two = Murmur3.round(one, bytes[at + (left >> 1)]);
      int three = Murmur3.round(two, bytes[bytes.length - 1]);
      hash = one ^ ((one ^ two) & ((1 - left) >> 31)) ^ ((two ^ three) & ((2 - left) >> 31));
    }
    return Murmur3.finish(hash, bytes.length);
  }

  public static int of(@Nullable DataType type, @Nullable Object stored, int seed) {
    if (type == null || stored == null) {
      return seed;
    } else if (stored instanceof byte[] bytes) {
      return of(bytes, seed);
    } else if (stored instanceof Long bits) {
      return of(type, bits.longValue(), seed);
    } else if (stored instanceof BigDecimal decimal) {
      BigInteger unscaled = Values.unscaled(type, decimal);
      return type.precision() <= MAX_LONG_PRECISION
          ? ofLong(unscaled.longValue(), seed)
          : of(unscaled.toByteArray(), seed);
    } else if (stored instanceof Object[] parts) {
      int hash = seed;
      for (int i = 0; i < parts.length; i++) {
        hash = of(type.typeAt(i), parts[i], hash);
      }
      return hash;
    }
    return of(Values.bytes(stored), seed);
  }

  private static int ofInt(int value, int seed) {
    return Murmur3.finish(Murmur3.round(seed, value), Integer.BYTES);
  }

  static int ofLong(long value, int seed) {
    return Murmur3.finish(twoRounds(seed, value), Long.BYTES);
  }

  static int twoRounds(int hash, long blocks) {
    return Murmur3.round(Murmur3.round(hash, (int) blocks), (int) (blocks >>> Integer.SIZE));
  }
}
