package io.evenkeel.topic;

import static org.apache.kafka.common.acl.AclOperation.READ;

import io.evenkeel.key.KeyException;
import io.evenkeel.plan.Router;
import io.evenkeel.topic.internals.ClientSettings;
import io.evenkeel.topic.internals.Failures;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Looks through a topic for a record that a plan would have put elsewhere. */
final class Misplacement {
  private static final Duration POLL = Duration.ofMillis(50);

  private Misplacement() {}

  /**
   * Describes the first such record, or else has read all that the topic held. Uncommitted records
   * count, since they may yet be committed.
   */
  static Optional<String> find(
      ClientSettings settings, String topic, int partitionCount, Router router) {
    Duration timeout = settings.timeout();
    Map<String, Object> config = settings.consumer();
    config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    config.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, (int) POLL.toMillis());
    List<TopicPartition> partitions =
        IntStream.range(0, partitionCount).mapToObj(p -> new TopicPartition(topic, p)).toList();
    try (Consumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(partitions);
      Map<TopicPartition, Long> ends = new HashMap<>(consumer.endOffsets(partitions, timeout));
      long lastProgress = System.nanoTime();
      while (!ends.isEmpty()) {
        ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
        for (ConsumerRecord<byte[], byte[]> record : records) {
          Optional<String> fault = check(record, router);
          if (fault.isPresent()) {
            return fault;
          }
        }
        if (ends.entrySet().removeIf(e -> consumer.position(e.getKey(), timeout) >= e.getValue())) {
          consumer.pause(partitions.stream().filter(p -> !ends.containsKey(p)).toList());
        }
        if (!records.isEmpty()) {
          lastProgress = System.nanoTime();
        } else if (System.nanoTime() - lastProgress > timeout.toNanos()) {
          throw new TimeoutException();
        }
      }
      return Optional.empty();
    } catch (KafkaException e) {
      throw Failures.explain(e, READ, topic);
    }
  }

  private static Optional<String> check(ConsumerRecord<byte[], byte[]> record, Router router) {
    if (router.isKeyless(record.key())) {
      return Optional.empty();
    }
    String fault;
    try {
      int planned = router.partition(record.topic(), null, record.key(), null, null);
      if (planned == record.partition()) {
        return Optional.empty();
      }
      fault = "belongs on partition " + planned + " by the plan.";
    } catch (KeyException e) {
      fault = "does not fit the plan: " + e.getMessage();
    }
    return Optional.of(
        "The key at offset %d of partition %d %s"
            .formatted(record.offset(), record.partition(), fault));
  }
}
