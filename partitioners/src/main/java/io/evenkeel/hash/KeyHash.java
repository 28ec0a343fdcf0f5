package io.evenkeel.hash;

import static java.util.stream.Collectors.joining;

import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import java.util.Arrays;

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
  PYSPARK_3_10("pyspark-3.10"),

  /** librdkafka's default: the CRC-32 of the bytes that {@link #KAFKA} hashes. */
  CRC32("crc32"),

  /** Sarama's default: the absolute value of the 32-bit FNV-1a of those bytes. */
  FNV1A("fnv1a"),
  /** Iceberg's {@code bucket(n)} transform of one column. */
  ICEBERG("iceberg");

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

  /** The partition, of that many, where this hash alone puts the key. */
  public int partition(Key key, int partitions) {
    return Hashes.floorMod(hash(key), partitions);
  }

  /**
   * The key's hash value.
   *
   * @throws KeyException if this hash has no stable answer for the key's types
   */
  public long hash(Key key) {
    return Hashes.of(this, key);
  }

  /** The name that settings and plans use. */
  @Override
  public String toString() {
    return label;
  }
}
