package io.evenkeel.topic.internals;

import io.evenkeel.internals.TopicInspector;
import io.evenkeel.topic.PlanTopicException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.TopicExistsException;

/** Creates the plan topic as its cluster would want it. */
final class PlanTopicCreator {
  /** The largest plan fits in this once compressed. */
  static final int MAX_MESSAGE_BYTES = 8 << 20;

  private static final int USUAL_REPLICAS = 3;

  private PlanTopicCreator() {}

  /** Managed clusters forbid some settings outright, so only those that need changing are sent. */
  static void create(String topic, TopicInspector cluster) {
    Map<String, String> settings = new HashMap<>();
    settings.put(TopicConfig.CLEANUP_POLICY_CONFIG, TopicConfig.CLEANUP_POLICY_COMPACT);
    int replicas = 0;
    try {
      TopicInspector.Defaults defaults =
          cluster.rehearse(new NewTopic(topic, Optional.of(1), Optional.empty()).configs(settings));
      replicas =
          Math.max(
              defaults.replicas(), defaults.number(TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG, 1));
      replicas = Math.max(replicas, Math.min(USUAL_REPLICAS, cluster.intendedReplicas()));
      if ("true"
          .equals(defaults.settings().get(TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG))) {
        settings.put(TopicConfig.UNCLEAN_LEADER_ELECTION_ENABLE_CONFIG, "false");
      }
      NewTopic plain = new NewTopic(topic, 1, (short) replicas).configs(Map.copyOf(settings));
      if (defaults.number(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, 0) < MAX_MESSAGE_BYTES) {
        settings.put(TopicConfig.MAX_MESSAGE_BYTES_CONFIG, String.valueOf(MAX_MESSAGE_BYTES));
      }
      try {
        cluster.create(new NewTopic(topic, 1, (short) replicas).configs(settings));
      } catch (KafkaException e) {
        if (!(e.getCause() instanceof PolicyViolationException
            || e.getCause() instanceof InvalidConfigurationException)) {
          throw e;
        }
        // Only the largest plans need larger messages.
        cluster.create(plain);
      }
    } catch (KafkaException e) {
      if (e.getCause() instanceof InvalidReplicationFactorException) {
        throw new PlanTopicException(
            "The plan topic %s should have %s replicas, as this cluster's settings ask, and there are too few brokers. Start the others, or create it yourself with one partition and cleanup.policy=compact. %s"
                .formatted(topic, replicas == 0 ? "more" : replicas, e.getCause().getMessage()),
            e);
      } else if (!(e.getCause() instanceof TopicExistsException)) {
        throw e;
      }
      cluster.awaitLeaders(topic);
    }
  }
}
