package io.evenkeel.hash;

import static java.util.stream.Collectors.joining;

import io.evenkeel.key.DataType;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.internals.Serialized;
import io.evenkeel.key.internals.Values;
import java.math.BigDecimal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The hashes that place a key. Its partition is the floor modulo of its hash. */
public enum KeyHash {
  /** Kafka's default: murmur2 of the key's bytes, or of one column as Kafka would serialize it. */
  KAFKA("kafka"),
  /** Spark SQL's {@code repartition(n, columns)} and {@code bucketBy}. */
  SQL("sql"),
  /** Spark's {@code HashPartitioner} on the JVM; several columns are a Scala 2.13 tuple. */
  RDD("rdd"),
  /** PySpark's {@code rdd.partitionBy} on Python 3.11 and later; several columns are a tuple. */
  PYSPARK("pyspark"),
  /** As {@link #PYSPARK} on Python 3.10, which hashes text, bytes and dates otherwise. */
  PYSPARK_3_10("pyspark-3.10");

  private static final byte[] NO_BYTES = {};

  private final String label;

  KeyHash(String label) {
    this.label = label;
  }

  /** The hash that settings and plans call by this name. */
  public static KeyHash named(String name) {
    for (KeyHash hash : values()) {
      if (hash.label.equalsIgnoreCase(name)) {
        return hash;
      }
    }
    throw new IllegalArgumentException(
        "There is no hash \"%s\"; use one of %s."
            .formatted(
                name, Arrays.stream(values()).map(KeyHash::toString).collect(joining(", "))));
  }

  /** The partition, of that many, that a hash value means. */
  public static int partition(long hash, int partitions) {
    int rest = hash == (int) hash ? (int) hash % partitions : (int) (hash % partitions);
    return rest + ((rest >> 31) & partitions);
  }

  /** The partition, of that many, where this hash alone puts the key. */
  public int partition(Key key, int partitions) {
    return partition(hash(key), partitions);
  }

  /**
   * The key's hash value.
   *
   * @throws KeyException if this hash has no stable answer for the key's types
   */
  public long hash(Key key) {
    return switch (this) {
      case KAFKA -> kafka(key);
      case SQL -> SqlHash.of(key);
      case RDD -> RddHash.of(key);
      case PYSPARK, PYSPARK_3_10 -> python().of(key);
    };
  }

  /** {@link #hash(Key)} of one bigint column. */
  public long hash(long number) {
    if (this == SQL) {
      return SqlHash.ofLong(number, SqlHash.SEED);
    }
    return this == KAFKA ? Murmur2.of(number, Long.BYTES) : hash(DataType.BIGINT, number);
  }

  /** {@link #hash(Key)} of one fixed-width column, given its {@link Key#stored} bits. */
  public long hash(DataType type, long bits) {
    if (this == KAFKA) {
      return Murmur2.of(bits, Serialized.width(type));
    } else if (this == SQL) {
      return SqlHash.of(type, bits, SqlHash.SEED);
    }
    return this == RDD ? RddHash.of(type, bits) : python().of(type, bits);
  }

  /**
   * {@link #hash(Key)} of one string, UUID or binary column.
   *
   * @param bytes the binary value, or the text in UTF-8
   * @param carrier the String or UUID itself, if there is one; else null or bytes
   */
  public long hash(DataType type, byte[] bytes, @Nullable Object carrier) {
    if (this == KAFKA) {
      return Murmur2.of(bytes);
    } else if (this == SQL) {
      return SqlHash.of(bytes, SqlHash.SEED);
    }
    return this == RDD ? RddHash.of(type, bytes, carrier) : python().of(type, bytes, carrier);
  }

  /** The name that settings and plans use. */
  @Override
  public String toString() {
    return label;
  }

  private PySparkHash python() {
    return this == PYSPARK ? PySparkHash.FROM_3_11 : PySparkHash.UP_TO_3_10;
  }

  private long kafka(Key key) {
    DataType type = key.type(0);
    Object stored = key.stored(0);
    if (key.size() > 1 || (type != null && type.isNested())) {
      throw new KeyException(
          "The kafka hash takes one scalar column, but \"%s\" holds more. Use the sql hash."
              .formatted(key.spec()));
    } else if (type == null || stored == null) {
      return Murmur2.of(NO_BYTES);
    } else if (stored instanceof Long bits) {
      return hash(type, bits);
    }
    return Murmur2.of(
        stored instanceof BigDecimal decimal
            ? Values.unscaled(type, decimal).toByteArray()
            : Values.bytes(stored));
  }
}
