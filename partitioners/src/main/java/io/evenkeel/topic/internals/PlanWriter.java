package io.evenkeel.topic.internals;

import static org.apache.kafka.common.acl.AclOperation.WRITE;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Failures;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.PlanTopicException;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.StringSerializer;

/** Appends to the plan topic, which it first creates, or checks for settings that lose plans. */
public final class PlanWriter {
  /** The largest plan fits in this once compressed, and hosted clusters allow it. */
  private static final int MAX_MESSAGE_BYTES = 8 << 20;

  private static final Map<String, String> TOPIC_SETTINGS =
      Map.of(
          TopicConfig.CLEANUP_POLICY_CONFIG,
          TopicConfig.CLEANUP_POLICY_COMPACT,
          TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG,
          "false",
          TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
          String.valueOf(MAX_MESSAGE_BYTES));

  private final ClientSettings settings;
  private final TopicInspector inspector;
  private final String topic;

  public PlanWriter(ClientSettings settings, TopicInspector inspector, String topic) {
    this.settings = settings;
    this.inspector = inspector;
    this.topic = topic;
  }

  /** Returns once every in-sync replica has the record. */
  public void write(RecordKey key, Plan plan) {
    String json = plan.toJson();
    // A record that readers reject would stop every new producer of the topic.
    Plan.fromJson(json);
    if (inspector.find(topic, WRITE).isEmpty()) {
      inspector.create(topic, TOPIC_SETTINGS);
    }
    requireDurable(inspector.settings(topic));
    // Plans are published seldom, so no producer is kept between them.
    Producer<String, String> producer = newProducer();
    try {
      ProducerRecord<String, String> record = new ProducerRecord<>(topic, 0, key.toString(), json);
      Failures.await(Failures.explained(() -> producer.send(record), WRITE, topic), WRITE, topic);
    } catch (KafkaException e) {
      if (e.getCause() instanceof RecordTooLargeException) {
        throw new PlanTopicException(
            "The plan is too large for the plan topic %s. Set its max.message.bytes to %d."
                .formatted(topic, MAX_MESSAGE_BYTES),
            e);
      }
      throw e;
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
      throw wouldLosePlans(TopicConfig.CLEANUP_POLICY_CONFIG, policy);
    }
    if ("true".equals(actual.get(TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG))) {
      throw wouldLosePlans(TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG, "true");
    }
  }

  private PlanTopicException wouldLosePlans(String setting, String value) {
    return new PlanTopicException(
        "The plan topic %1$s has %2$s=%3$s, which can lose plans. Set %2$s=%4$s on it."
            .formatted(topic, setting, value, TOPIC_SETTINGS.get(setting)));
  }

  private Producer<String, String> newProducer() {
    int timeoutMs = (int) settings.timeout().toMillis();
    Map<String, Object> config = settings.producer();
    // A retry that wrote a version twice could change its place in the compacted log.
    config.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
    config.put(ProducerConfig.ACKS_CONFIG, "all");
    config.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "gzip");
    config.put(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, 2 * MAX_MESSAGE_BYTES);
    config.put(ProducerConfig.LINGER_MS_CONFIG, 0);
    config.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, timeoutMs);
    config.put(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, timeoutMs);
    config.put(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, timeoutMs);
    return new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
  }
}
