package io.evenkeel.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.hash.internals.Hashes;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;

/** How other clients choose a partition from a serialized key. The commonest come first. */
enum ClientHash {
  MURMUR2("murmur2", "Kafka's murmur2 (Java clients, Streams, Connect)"),
  CRC("crc32", "librdkafka's CRC32 (confluent-kafka for Python, Go and .NET; kcat)"),
  SARAMA("fnv1a", "Sarama's FNV-1a (Go)"),
  SARAMA_REFERENCE("fnv1a-reference", "Sarama's FNV-1a with its sign bit masked (Go)"),
  SPRING_STRING("spring-string", "Spring Cloud Stream's hashCode of a string"),
  SPRING_NUMBER("spring-number", "Spring Cloud Stream's hashCode of an int or a long");

  /** The answer for a key that the client cannot have written. */
  static final int NOWHERE = -1;

  final String id;
  final String description;

  ClientHash(String id, String description) {
    this.id = id;
    this.description = description;
  }

  int partition(byte[] key, int partitions) {
    return switch (this) {
      case MURMUR2 -> Hashes.kafkaPartition(key, partitions);
      case CRC -> (int) (crc32(key) % partitions);
      case SARAMA -> Math.abs(fnv1a(key) % partitions);
      case SARAMA_REFERENCE -> (fnv1a(key) & Integer.MAX_VALUE) % partitions;
      case SPRING_STRING -> spring(new String(key, UTF_8).hashCode(), partitions);
      case SPRING_NUMBER ->
          switch (key.length) {
            case Integer.BYTES -> spring(ByteBuffer.wrap(key).getInt(), partitions);
            case Long.BYTES -> spring(Long.hashCode(ByteBuffer.wrap(key).getLong()), partitions);
            default -> NOWHERE;
          };
    };
  }

  private static long crc32(byte[] key) {
    CRC32 crc = new CRC32();
    crc.update(key);
    return crc.getValue();
  }

  private static int fnv1a(byte[] key) {
    int hash = 0x811c9dc5;
    for (byte b : key) {
      hash = (hash ^ (b & 0xff)) * 0x01000193;
    }
    return hash;
  }

  private static int spring(int hashCode, int partitions) {
    return hashCode == Integer.MIN_VALUE ? 0 : Math.abs(hashCode) % partitions;
  }
}
