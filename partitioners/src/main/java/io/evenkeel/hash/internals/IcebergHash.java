package io.evenkeel.hash.internals;

import io.evenkeel.key.DataType;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.internals.ByteViews;
import io.evenkeel.key.internals.Values;
import java.math.BigDecimal;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The hash of Iceberg's {@code bucket} transform: standard 32-bit MurmurHash3 with seed 0, less its
 * sign bit.
 */
final class IcebergHash {
  private static final long NANOS_PER_MICRO = 1000;

  private IcebergHash() {}

  /** Iceberg gives a null no bucket; here it is in the first. */
  static int of(@Nullable DataType type, @Nullable Object stored) {
    if (type == null || stored == null) {
      return 0;
    } else if (stored instanceof Long bits) {
      return of(type, bits.longValue());
    } else if (stored instanceof BigDecimal decimal) {
      return of(Values.unscaled(type, decimal).toByteArray());
    } else if (stored instanceof UUID id) {
      int hash = SqlHash.twoRounds(0, Long.reverseBytes(id.getMostSignificantBits()));
      return Murmur3.finish(
              SqlHash.twoRounds(hash, Long.reverseBytes(id.getLeastSignificantBits())),
              2 * Long.BYTES)
          & Integer.MAX_VALUE;
    }
    return of(Values.bytes(stored));
  }

  /** Every integer, date and time is hashed as a long, so that widening a column moves nothing. */
  static int of(DataType type, long bits) {
    if (type.equals(DataType.BOOLEAN)
        || type.equals(DataType.FLOAT)
        || type.equals(DataType.DOUBLE)) {
      throw new KeyException(
          "Iceberg has no buckets of " + type + ". Use another column or the sql hash.");
    }
    long number = type.kind() == DataType.Kind.TIME ? bits / NANOS_PER_MICRO : bits;
    return SqlHash.ofLong(number, 0) & Integer.MAX_VALUE;
  }

  private static int of(byte[] bytes) {
    int hash = 0;
    int at = 0;
    for (; at <= bytes.length - Integer.BYTES; at += Integer.BYTES) {
      hash = Murmur3.round(hash, (int) ByteViews.INT_LE.get(bytes, at));
    }
    int tail = 0;
    for (int i = bytes.length - 1; i >= at; i--) {
      tail = (tail << Byte.SIZE) | (bytes[i] & 0xff);
    }
    return Murmur3.finish(hash ^ Murmur3.scramble(tail), bytes.length) & Integer.MAX_VALUE;
  }
}
