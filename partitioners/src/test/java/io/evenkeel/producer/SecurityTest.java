package io.evenkeel.producer;

import static io.evenkeel.topic.TestPlans.range;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;
import static org.apache.kafka.common.acl.AclOperation.READ;
import static org.apache.kafka.common.acl.AclOperation.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.evenkeel.local.SecureKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.sampling.Pinning;
import io.evenkeel.streams.sampling.Sampler;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.RawPlanTopic;
import io.evenkeel.topic.TestPlans;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each role of docs/security.md over TLS and SASL. It starts with too few ACLs and is granted only
 * what an error names, so each documented ACL is shown to be needed, and all of them to be enough.
 */
@Tag("broker")
class SecurityTest {
  private static SecureKafka kafka;

  private final String planTopic = RawPlanTopic.newName();
  private final String target = Topics.of(kafka.broker()).create("orders", 4);

  @BeforeAll
  static void start() {
    kafka = SecureKafka.start(List.of("publisher", "producer", "sampler", "app", "restarted"));
  }

  @AfterAll
  static void stop() {
    kafka.close();
  }

  @Test
  void aPublisher() {
    try (PlanTopic plans = PlanTopic.open(kafka.clientConfig("publisher"), planTopic)) {
      ThrowingCallable first = () -> plans.apply(target, range("m"), Moves.REFUSE);
      grantWhenNamed("publisher", READ, "Read", planTopic, first);
      assertThat(plans.names()).isEmpty();
      grantWhenNamed("publisher", DESCRIBE, "Describe", target, first);
      grantWhenNamed("publisher", DESCRIBE_CONFIGS, "DescribeConfigs", target, first);
      grantWhenNamed("publisher", CREATE, "Create", planTopic, first);
      grantWhenNamed("publisher", DESCRIBE_CONFIGS, "DescribeConfigs", planTopic, first);
      grantWhenNamed("publisher", WRITE, "Write", planTopic, first);

      plans.apply(target, range("m"), Moves.REFUSE);
      plans.offer(target, range("t"));
      plans.apply(target, plans.proposal(target).orElseThrow(), Moves.ALLOW);

      assertThat(plans.rollback(target, 1, Moves.ALLOW).version()).isEqualTo(3);
    }
  }

  @Test
  void aProducerThatFollowsThePlanTopic() {
    try (PlanTopic plans = PlanTopic.open(kafka.broker().clientConfig(), planTopic)) {
      plans.apply(target, range("m"), Moves.REFUSE);
    }
    grant("producer", WRITE, target);

    try (TestProducer producer =
        TestProducer.following(kafka.clientConfig("producer"), planTopic, target)) {
      grantWhenNamed("producer", READ, "Read", planTopic, () -> producer.send("z"));

      await().atMost(TestProducer.PATIENCE).until(() -> producer.metric("plan-version") == 1);
      assertThat(producer.send("z")).isEqualTo(1);
    }
  }

  @Test
  void aProducerWithAPlanFile(@TempDir Path folder) {
    Map<String, Object> login = kafka.clientConfig("producer");
    Plan spread = TestPlans.spread("hot", 2, 4);
    grant("producer", WRITE, target);

    try (TestProducer whole = TestProducer.ofFile(login, folder, range("m"), target);
        TestProducer split = TestProducer.ofFile(login, folder, spread, target)) {
      assertThat(whole.send("z")).isEqualTo(1);
      grantWhenNamed(
          "producer", DESCRIBE_CONFIGS, "DescribeConfigs", target, () -> split.send("a"));

      await()
          .atMost(TestProducer.PATIENCE)
          .ignoreExceptions()
          .until(() -> Set.copyOf(split.sendAll(List.of("hot", "hot", "hot"))).size() == 2);
    }
  }

  @Test
  void aSampler() {
    Map<String, Object> login = login("sampler");
    try (TestProducer writer = new TestProducer(target, kafka.broker().clientConfig())) {
      writer.sendAll(List.of("a", "b", "c", "d"));
    }
    Sampler sampler = Sampler.of(Strategy.range(4).withKey("key string"));
    String output = Topics.of(kafka.broker()).create("sorted", 4);

    assertThatThrownBy(() -> sampler.sample(login, target)).hasMessageContaining("Missing ACL");
    grant("sampler", READ, target);
    assertThat(sampler.sample(login, target).plan()).isEqualTo(range("a", "b", "c"));

    List.of(READ, WRITE, CREATE, DESCRIBE_CONFIGS).forEach(op -> grant("sampler", op, planTopic));
    List.of(DESCRIBE, DESCRIBE_CONFIGS).forEach(op -> grant("sampler", op, output));
    assertThat(sampler.withTarget(output).sample(login, target).version()).isPresent();
  }

  @Test
  void aStreamsApplicationThatPins() {
    try (PlanTopic plans = PlanTopic.open(kafka.broker().clientConfig(), planTopic)) {
      plans.apply(target, range("m"), Moves.REFUSE);
    }
    ThrowingCallable pin = () -> Pinning.pin(login("app"), target);

    grantWhenNamed("app", READ, "Read", planTopic, pin);
    grantWhenNamed("app", DESCRIBE_CONFIGS, "DescribeConfigs", planTopic, pin);
    grantWhenNamed("app", WRITE, "Write", planTopic, pin);
    assertThat(Pinning.pin(login("app"), target)).isEqualTo(range("m"));

    grant("restarted", READ, planTopic);
    assertThat(Pinning.pin(login("restarted"), target)).isEqualTo(range("m"));
  }

  @Test
  void aFailedLoginIsNamedAsSuch() {
    try (PlanTopic plans = PlanTopic.open(kafka.clientConfig("nobody"), planTopic)) {
      assertThatThrownBy(plans::names).hasMessageContaining("check the SASL and SSL settings");
    }
  }

  private Map<String, Object> login(String user) {
    return TestProducer.with(
        kafka.clientConfig(user), "evenkeel.plan.topic", planTopic, "application.id", "billing");
  }

  private static void grantWhenNamed(
      String user, AclOperation operation, String word, String topic, ThrowingCallable call) {
    assertThatThrownBy(call).hasMessageContaining("Missing ACL: " + word + " on topic " + topic);
    grant(user, operation, topic);
  }

  private static void grant(String user, AclOperation operation, String topic) {
    kafka.grant(
        user, new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL), operation);
  }
}
