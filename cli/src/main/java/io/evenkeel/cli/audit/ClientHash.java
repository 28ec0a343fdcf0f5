package io.evenkeel.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.hash.internals.Hashes;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.kafka.common.utils.Utils;

/** How other clients choose a partition from a serialized key. The commonest come first. */
enum ClientHash {
  MURMUR2("murmur2", "Kafka's murmur2 (Java clients, Streams, Connect)") {
    @Override
    int partition(byte[] key, int partitions) {
      return Hashes.kafkaPartition(key, partitions);
    }
  },
  CRC("crc32", "librdkafka's CRC32 (confluent-kafka for Python, Go and .NET; kcat)") {
    @Override
    int partition(byte[] key, int partitions) {
      CRC32 crc = new CRC32();
      crc.update(key);
      return (int) (crc.getValue() % partitions);
    }
  },
  SARAMA("fnv1a", "Sarama's FNV-1a (Go)") {
    @Override
    int partition(byte[] key, int partitions) {
      return Math.abs(fnv1a(key) % partitions);
    }
  },
  SARAMA_REFERENCE("fnv1a-reference", "Sarama's FNV-1a with its sign bit masked (Go)") {
    @Override
    int partition(byte[] key, int partitions) {
      return Utils.toPositive(fnv1a(key)) % partitions;
    }
  },
  SPRING_STRING("spring-string", "Spring Cloud Stream's hashCode of a string") {
    @Override
    int partition(byte[] key, int partitions) {
      return spring(new String(key, UTF_8).hashCode(), partitions);
    }
  },
  SPRING_NUMBER("spring-number", "Spring Cloud Stream's hashCode of an int or a long") {
    @Override
    int partition(byte[] key, int partitions) {
      return switch (key.length) {
        case Integer.BYTES -> spring(ByteBuffer.wrap(key).getInt(), partitions);
        case Long.BYTES -> spring(Long.hashCode(ByteBuffer.wrap(key).getLong()), partitions);
        default -> NOWHERE;
      };
    }
  };

  /** The answer for a key that the client cannot have written. */
  static final int NOWHERE = -1;

  final String id;
  final String description;

  ClientHash(String id, String description) {
    this.id = id;
    this.description = description;
  }

  abstract int partition(byte[] key, int partitions);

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
