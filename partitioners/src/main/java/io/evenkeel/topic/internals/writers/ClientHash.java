package io.evenkeel.topic.internals.writers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.hash.internals.ClientHashes;
import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.key.DataType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** How other clients choose a partition from a serialized key. The commonest come first. */
public enum ClientHash {
  MURMUR2("murmur2", "Kafka's murmur2 (Java clients, Streams, Connect)", KeyHash.KAFKA),
  CRC("crc32", "librdkafka's CRC32 (confluent-kafka for Python, Go and .NET; kcat)", KeyHash.CRC32),
  SARAMA("fnv1a", "FNV-1a, as in Sarama and kafka-go", KeyHash.FNV1A),
  SARAMA_REFERENCE("fnv1a-reference", "FNV-1a with its sign bit masked (Sarama, kafka-go)", null),
  KAFKAJS_LEGACY("kafkajs-legacy", "KafkaJS 1's default, now its LegacyPartitioner", null),
  SPRING_STRING("spring-string", "Spring Cloud Stream's hashCode of a string", null),
  SPRING_NUMBER("spring-number", "Spring Cloud Stream's hashCode of an int or a long", null),
  MASKED_STRING(
      "hashcode-masked", "a string's hashCode with its sign bit masked (kafka-node)", null),
  TIME_WINDOW("streams-window", "Kafka Streams, by the key within a time window", null),
  SESSION("streams-session", "Kafka Streams, by the key within a session", null),
  WINDOW_STORE("streams-window-store", "Kafka Streams, by the key within a window store's", null);

  /** The answer for a key that the client cannot have written. */
  static final int NOWHERE = -1;

  public final String id;
  final String description;

  /** The hash of a plan that places keys alike, if there is one. */
  final @Nullable KeyHash planHash;

  ClientHash(String id, String description, @Nullable KeyHash planHash) {
    this.id = id;
    this.description = description;
    this.planHash = planHash;
  }

  /** Whether this client could have put the key there. librdkafka deals empty keys at random. */
  boolean allows(byte[] key, int partition, int partitions) {
    return (this == CRC && key.length == 0) || partition(key, partitions) == partition;
  }

  int partition(byte[] key, int partitions) {
    return switch (this) {
      case MURMUR2, CRC, SARAMA ->
          Hashes.floorMod(
              Hashes.of(requireNonNull(planHash), DataType.BINARY, key, null), partitions);
      case SARAMA_REFERENCE -> (ClientHashes.fnv1a(key) & Integer.MAX_VALUE) % partitions;
      case KAFKAJS_LEGACY -> (KafkaJsHash.of(key) & Integer.MAX_VALUE) % partitions;
      case SPRING_STRING -> spring(new String(key, UTF_8).hashCode(), partitions);
      case SPRING_NUMBER ->
          switch (key.length) {
            case Integer.BYTES -> spring(ByteBuffer.wrap(key).getInt(), partitions);
            case Long.BYTES -> spring(Long.hashCode(ByteBuffer.wrap(key).getLong()), partitions);
            default -> NOWHERE;
          };
      case MASKED_STRING ->
          Math.max(1, new String(key, UTF_8).hashCode() & Integer.MAX_VALUE) % partitions;
      case TIME_WINDOW -> withoutSuffix(key, Long.BYTES, partitions);
      case SESSION -> withoutSuffix(key, 2 * Long.BYTES, partitions);
      case WINDOW_STORE -> withoutSuffix(key, Long.BYTES + Integer.BYTES, partitions);
    };
  }

  private static int withoutSuffix(byte[] key, int suffix, int partitions) {
    return key.length < suffix
        ? NOWHERE
        : Hashes.kafkaPartition(Arrays.copyOf(key, key.length - suffix), partitions);
  }

  private static int spring(int hashCode, int partitions) {
    return hashCode == Integer.MIN_VALUE ? 0 : Math.abs(hashCode) % partitions;
  }
}
