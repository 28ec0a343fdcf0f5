package io.evenkeel.hash;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.key.DataType;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.internals.FixedWidth;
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
      return of(key.type(0), key.stored(0));
    }
    if (key.size() > MAX_TUPLE) {
      throw new KeyException(
          "The rdd hash takes at most %d columns, as a Scala tuple does, but the key spec has %d."
              .formatted(MAX_TUPLE, key.size()));
    }
    int hash = Murmur3.round(TUPLE_SEED, tupleName(key.size()));
    for (int i = 0; i < key.size(); i++) {
      hash = Murmur3.round(hash, element(key.type(i), key.stored(i)));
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
    if (carrier != null && !(carrier instanceof byte[])) {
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

  private static int of(@Nullable DataType type, @Nullable Object stored) {
    if (type == null || stored == null) {
      return 0;
    }
    refuseUnstable(type);
    if (stored instanceof Long bits) {
      return of(type, bits.longValue());
    }
    return stored instanceof byte[] bytes ? of(type, bytes, null) : stored.hashCode();
  }

  /** Scala's {@code ##}, under which equal numbers of different types agree. */
  private static int element(@Nullable DataType type, @Nullable Object stored) {
    if (type == null || !(stored instanceof Long bits)) {
      return of(type, stored);
    }
    return switch (type.kind()) {
      case BIGINT -> integer(bits);
      case DOUBLE -> floating(Double.longBitsToDouble(bits));
      case FLOAT -> floating(Float.intBitsToFloat(bits.intValue()));
      default -> of(type, stored);
    };
  }

  private static int integer(long value) {
    return value == (int) value ? (int) value : Long.hashCode(value);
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
