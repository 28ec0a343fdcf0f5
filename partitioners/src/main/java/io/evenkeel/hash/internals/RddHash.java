package io.evenkeel.hash.internals;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.key.DataType;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.internals.FixedWidth;
import io.evenkeel.key.internals.StoredKey;
import java.time.temporal.Temporal;
import java.util.Date;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The {@code hashCode} that Spark's {@code HashPartitioner} sees: a value's, or a Scala tuple's.
 */
final class RddHash {
  private static final int TUPLE_SEED = 0xcafebabe;
  private static final int MAX_TUPLE = 22;

  private RddHash() {}

  static int of(Key key) {
    if (key.size() == 1) {
      return column(key, 0);
    }
    if (key.size() > MAX_TUPLE) {
      throw new KeyException(
          "The rdd hash takes at most %d columns, as a Scala tuple does, but the key spec has %d."
              .formatted(MAX_TUPLE, key.size()));
    }
    int hash = Murmur3.round(TUPLE_SEED, tupleName(key.size()));
    for (int i = 0; i < key.size(); i++) {
      hash = Murmur3.round(hash, element(key, i));
    }
    return Murmur3.finish(hash, key.size());
  }

  static int of(DataType type, long bits) {
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.hashCode(bits != 0);
      case TINYINT, SMALLINT, INT, FLOAT -> (int) bits;
      case BIGINT, DOUBLE -> Long.hashCode(bits);
      default -> FixedWidth.toJava(type, bits).hashCode();
    };
  }

  /** The hash of text that came as the carrier, or else only as these bytes. */
  static int of(DataType type, byte[] bytes, @Nullable Object carrier) {
    refuseUnstable(type);
    if (carrier instanceof String || carrier instanceof UUID) {
      return carrier.hashCode();
    }
    int hash = 0;
    for (byte b : bytes) {
      if (b < 0) {
        return new String(bytes, UTF_8).hashCode();
      }
      hash = 31 * hash + b;
    }
    return hash;
  }

  private static int column(Key key, int column) {
    DataType type = key.type(column);
    Object stored = StoredKey.value(key, column);
    if (type == null || stored == null) {
      return 0;
    }
    refuseUnstable(type);
    Object original = StoredKey.original(key, column);
    if (original instanceof Enum<?> constant) {
      throw new KeyException(
          ("The rdd hash cannot place the enum %s: its hashCode differs between JVMs. To hash its"
                  + " name, declare the column a string in the key spec.")
              .formatted(constant.getDeclaringClass().getName()));
    } else if (original instanceof Number
        || original instanceof Temporal
        || original instanceof Date) {
      // Spark sees the object itself, whose class, scale, zone and nanoseconds all count.
      return original.hashCode();
    } else if (stored instanceof Long bits) {
      return of(type, bits);
    }
    return stored instanceof byte[] bytes ? of(type, bytes, null) : stored.hashCode();
  }

  /** Scala's {@code ##}, under which equal numbers of different types agree. */
  private static int element(Key key, int column) {
    DataType type = key.type(column);
    if (type == null || !(StoredKey.value(key, column) instanceof Long bits)) {
      return column(key, column);
    }
    return switch (type.kind()) {
      case BIGINT -> integer(bits);
      case DOUBLE -> floating(Double.longBitsToDouble(bits));
      case FLOAT -> single(Float.intBitsToFloat(bits.intValue()));
      default -> column(key, column);
    };
  }

  private static int integer(long value) {
    return value == (int) value ? (int) value : Long.hashCode(value);
  }

  /** Scala tries an int first, and in single precision the largest int equals 2^31. */
  private static int single(float value) {
    if (value == (float) (int) value) {
      return (int) value;
    }
    return Float.isNaN(value) ? Float.hashCode(value) : floating(value);
  }

  private static int floating(double value) {
    if (value == (double) (long) value) {
      return integer((long) value);
    }
    return value == (float) value ? Float.hashCode((float) value) : Double.hashCode(value);
  }

  /** The {@code hashCode} of "Tuple2", "Tuple3" and so on. */
  private static int tupleName(int arity) {
    int stem = "Tuple".hashCode();
    return arity < 10
        ? 31 * stem + '0' + arity
        : 31 * (31 * stem + '0' + arity / 10) + '0' + arity % 10;
  }

  private static void refuseUnstable(DataType type) {
    if (type.isNested() || type.kind() == DataType.Kind.BINARY) {
      throw new KeyException(
          ("The rdd hash cannot place %s: the hashCode of arrays and of arbitrary objects differs"
                  + " between JVMs. Name scalar columns in the key spec, or use the sql hash.")
              .formatted(type));
    }
  }
}
