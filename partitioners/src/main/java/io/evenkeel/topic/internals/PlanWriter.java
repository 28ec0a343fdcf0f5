package io.evenkeel.topic.internals;

import static org.apache.kafka.common.acl.AclOperation.WRITE;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Failures;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.internals.PlanJson;
import io.evenkeel.topic.PlanTopicException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** Appends to the plan topic, which it first creates, or checks for settings that lose plans. */
final class PlanWriter {
  private final ClientSettings settings;
  private final TopicInspector inspector;
  private final String topic;

  PlanWriter(ClientSettings settings, TopicInspector inspector, String topic) {
    this.settings = settings;
    this.inspector = inspector;
    this.topic = topic;
  }

  /** For a failure after which the record may be in the log all the same. */
  static KafkaException outcomeUnknown(RecordKey key, KafkaException failure) {
    if (failure instanceof InterruptException) {
      return failure;
    }
    return new PlanTopicException(
        "Outcome unknown: %s of plan %s was sent but not confirmed, and may yet take effect. Once the cluster is well, `evenkeel plans list %s` shows whether it has; sending it again is safe. %s"
            .formatted(
                key.version() == RecordKey.PROPOSAL ? "the proposal" : "version " + key.version(),
                key.name(),
                key.name(),
                failure.getMessage()),
        failure);
  }

  /** Returns once every in-sync replica has the record. */
  void write(RecordKey key, PlanJson.Stored plan, Provenance provenance) {
    String json = PlanJson.write(plan);
    // A record that readers reject would stop every new producer of the topic.
    Plan.fromJson(json);
    if (inspector.find(topic, WRITE).isEmpty()) {
      PlanTopicCreator.create(topic, inspector);
    }
    requireDurable(inspector.settings(topic));
    ProducerRecord<String, @Nullable String> record =
        new ProducerRecord<>(topic, 0, key.toString(), json);
    provenance.write(record.headers());
    send(
        List.of(record),
        failure -> {
          if (failure.getCause() instanceof RecordTooLargeException) {
            return new PlanTopicException(
                "The plan is too large for the plan topic %s. Set its max.message.bytes to %d."
                    .formatted(topic, PlanTopicCreator.MAX_MESSAGE_BYTES),
                failure);
          }
          return failure.getCause() instanceof RetriableException
              ? outcomeUnknown(key, failure)
              : failure;
        });
  }

  /** Writes a tombstone for each key, in order. */
  void delete(List<RecordKey> keys) {
    List<ProducerRecord<String, @Nullable String>> tombstones = new ArrayList<>();
    keys.forEach(
        key ->
            tombstones.add(
                new ProducerRecord<String, @Nullable String>(topic, 0, key.toString(), null)));
    send(tombstones, failure -> failure);
  }

  /** Plans are published seldom, so no producer is kept between them. */
  private void send(
      List<ProducerRecord<String, @Nullable String>> records,
      UnaryOperator<KafkaException> onceSent) {
    Producer<String, @Nullable String> producer = newProducer();
    try {
      Failures.explained(() -> producer.partitionsFor(topic), WRITE, topic);
      try {
        for (var sent :
            Failures.explained(() -> records.stream().map(producer::send).toList(), WRITE, topic)) {
          Failures.await(sent, WRITE, topic);
        }
      } catch (KafkaException e) {
        throw onceSent.apply(e);
      }
    } finally {
      producer.close(Duration.ZERO);
    }
  }

  private void requireDurable(Map<String, String> actual) {
    String policy = actual.getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "");
    boolean keepsForever =
        "-1".equals(actual.get(TopicConfig.RETENTION_MS_CONFIG))
            && "-1".equals(actual.get(TopicConfig.RETENTION_BYTES_CONFIG));
    if (policy.contains(TopicConfig.CLEANUP_POLICY_DELETE) && !keepsForever) {
      throw wouldLosePlans(
          TopicConfig.CLEANUP_POLICY_CONFIG, policy, TopicConfig.CLEANUP_POLICY_COMPACT);
    }
    if ("true".equals(actual.get(TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG))) {
      throw wouldLosePlans(TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG, "true", "false");
    }
  }

  private PlanTopicException wouldLosePlans(String setting, String value, String safe) {
    return new PlanTopicException(
        "The plan topic %1$s has %2$s=%3$s, which can lose plans. Set %2$s=%4$s on it."
            .formatted(topic, setting, value, safe));
  }

  private Producer<String, @Nullable String> newProducer() {
    int timeoutMs = (int) settings.timeout().toMillis();
    Map<String, Object> config = settings.within(settings.timeout()).producer();
    // A retry that wrote a version twice could change its place in the compacted log.
    config.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
    config.put(ProducerConfig.ACKS_CONFIG, "all");
    config.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "gzip");
    config.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, 2 * PlanTopicCreator.MAX_MESSAGE_BYTES);
    config.put(ProducerConfig.LINGER_MS_CONFIG, 0);
    config.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, timeoutMs);
    config.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, Math.max(1, timeoutMs / 2));
    config.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, timeoutMs);
    return new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
  }
}
