package io.evenkeel.hash.internals;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.internals.Serialized;
import io.evenkeel.key.internals.StoredKey;
import io.evenkeel.key.internals.Values;
import java.math.BigDecimal;
import java.util.UUID;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Each {@link KeyHash} of a key, and of one scalar column with no {@link Key} made for it. */
public final class Hashes {
  private Hashes() {}

  /** The partition, of that many, that a hash value means. */
  public static int floorMod(long hash, int partitions) {
    int rest = hash == (int) hash ? (int) hash % partitions : (int) (hash % partitions);
    return rest + ((rest >> 31) & partitions);
  }

  public static long of(KeyHash hash, Key key) {
    return switch (hash) {
      case KAFKA, CRC32, FNV1A -> ofSerialized(hash, requireScalar(hash, key));
      case ICEBERG -> IcebergHash.of(requireScalar(hash, key).type(0), StoredKey.value(key, 0));
      case SQL -> SqlHash.of(key);
      case RDD -> RddHash.of(key);
      case PYSPARK, PYSPARK_3_10 -> python(hash).of(key);
    };
  }

  /** The hash of one bigint column. */
  public static long of(KeyHash hash, long number) {
    if (hash == KeyHash.SQL) {
      return SqlHash.ofLong(number, SqlHash.SEED);
    }
    return hash == KeyHash.KAFKA
        ? Murmur2.of(number, Long.BYTES)
        : of(hash, DataType.BIGINT, number);
  }

  /** The hash of one fixed-width column, given its stored bits. */
  public static long of(KeyHash hash, DataType type, long bits) {
    if (hash == KeyHash.KAFKA) {
      return Murmur2.of(bits, Serialized.width(type));
    } else if (hash == KeyHash.SQL) {
      return SqlHash.of(type, bits, SqlHash.SEED);
    }
    return ofRarer(hash, type, bits);
  }

  /**
   * The hash of one string, UUID or binary column.
   *
   * @param bytes the binary value, or the text in UTF-8
   * @param carrier the String or UUID itself, if there is one; else null or bytes
   */
  public static long of(KeyHash hash, DataType type, byte[] bytes, @Nullable Object carrier) {
    if (hash == KeyHash.KAFKA) {
      return Murmur2.of(bytes);
    } else if (hash == KeyHash.SQL) {
      return SqlHash.of(bytes, SqlHash.SEED);
    }
    return ofRarer(hash, type, bytes, carrier);
  }

  /** Where Kafka's default partitioner puts a serialized key. */
  public static int kafkaPartition(byte[] key, int partitions) {
    return Murmur2.of(key) % partitions;
  }

  /** Whether this is a client's hash, which sees a key's bytes and deals records with no key. */
  public static boolean isOfBytes(KeyHash hash) {
    return hash == KeyHash.KAFKA || hash == KeyHash.CRC32 || hash == KeyHash.FNV1A;
  }

  /** The hash in words, to follow a verb. */
  public static String describe(KeyHash hash) {
    return (isOfBytes(hash) || hash == KeyHash.ICEBERG ? "the " : "Spark's ") + hash + " hash";
  }

  // These two are apart, so that the common hashes stay small enough to be inlined.
  private static long ofRarer(KeyHash hash, DataType type, long bits) {
    return switch (hash) {
      case CRC32 -> ClientHashes.crc32(bits, Serialized.width(type));
      case FNV1A -> Math.abs((long) ClientHashes.fnv1a(bits, Serialized.width(type)));
      case RDD -> RddHash.of(type, bits);
      case ICEBERG -> IcebergHash.of(type, bits);
      default -> python(hash).of(type, bits);
    };
  }

  private static long ofRarer(KeyHash hash, DataType type, byte[] bytes, @Nullable Object carrier) {
    return switch (hash) {
      case CRC32 -> ClientHashes.crc32(bytes);
      case FNV1A -> Math.abs((long) ClientHashes.fnv1a(bytes));
      case RDD -> RddHash.of(type, bytes, carrier);
      case ICEBERG ->
          IcebergHash.of(
              type, carrier instanceof UUID && type.equals(DataType.UUID) ? carrier : bytes);
      default -> python(hash).of(type, bytes, carrier);
    };
  }

  private static PySparkHash python(KeyHash hash) {
    return hash == KeyHash.PYSPARK ? PySparkHash.FROM_3_11 : PySparkHash.UP_TO_3_10;
  }

  private static Key requireScalar(KeyHash hash, Key key) {
    DataType type = key.type(0);
    if (key.size() > 1 || (type != null && type.isNested())) {
      throw new KeyException(
          "The %s hash takes one scalar column, but \"%s\" holds more. Use the sql hash."
              .formatted(hash, key.spec()));
    }
    return key;
  }

  private static long ofSerialized(KeyHash hash, Key key) {
    DataType type = key.type(0);
    Object stored = StoredKey.value(key, 0);
    if (type == null || stored == null) {
      return of(hash, DataType.BINARY, new byte[0], null);
    } else if (stored instanceof Long bits) {
      return of(hash, type, bits);
    }
    return of(
        hash,
        type,
        stored instanceof BigDecimal decimal
            ? Values.unscaled(type, decimal).toByteArray()
            : Values.bytes(stored),
        null);
  }
}
