package io.evenkeel.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.plan.Plan;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A cluster that refuses topic settings, as hosted ones do. */
@Tag("broker")
public class ManagedClusterTest {
  /** Allows a cleanup policy, and nothing else. */
  public static final class OnlyCleanupPolicy implements CreateTopicPolicy {
    @Override
    public void validate(RequestMetadata request) {
      if (!Set.of("cleanup.policy").containsAll(request.configs().keySet())) {
        throw new PolicyViolationException("Not allowed: " + request.configs().keySet());
      }
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  @Test
  void thePlanTopicIsCreatedWithWhatIsAllowed() {
    try (LocalKafka kafka =
            LocalKafka.start(
                Map.of("create.topic.policy.class.name", OnlyCleanupPolicy.class.getName()));
        PlanTopic plans = PlanTopic.open(kafka.clientConfig())) {
      assertThat(plans.pin("app", "orders", Plan.kafkaDefault(3))).isEqualTo(Plan.kafkaDefault(3));
    }
  }

  @Test
  void tooFewBrokersForTheIntendedReplicasAreRefused() {
    try (LocalKafka kafka = LocalKafka.start(Map.of("offsets.topic.replication.factor", "3"));
        PlanTopic plans = PlanTopic.open(kafka.clientConfig())) {
      assertThatThrownBy(() -> plans.propose("orders", Plan.kafkaDefault(3)))
          .hasMessageContaining("should have 3 replicas");
    }
  }
}
