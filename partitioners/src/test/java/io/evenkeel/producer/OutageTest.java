package io.evenkeel.producer;

import static io.evenkeel.producer.TestProducer.PATIENCE;
import static io.evenkeel.topic.TestPlans.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanTopicException;
import io.evenkeel.topic.RawPlanTopic;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A governed topic is never written by another rule, and a loaded plan stays in force. */
@Tag("broker")
class OutageTest {
  private static final String KEY = "g";
  private static final Plan KEY_ON_0 = range("m", "t");
  private static final Plan KEY_ON_1 = range("a", "t");
  private static final Plan KEY_ON_2 = range("a", "b");

  private final String planTopic = RawPlanTopic.newName();
  private LocalKafka kafka = LocalKafka.shared();
  private String topic;

  @Test
  void withNoPlanASendFailsAndSaysWhatToDoUntilOneComes() {
    topic = Topics.of(kafka).create("orders", 3);
    try (TestProducer impatient = producer("evenkeel.plan.wait.ms", 100);
        TestProducer patient = producer()) {
      CompletableFuture<Integer> waiting = CompletableFuture.supplyAsync(() -> patient.send(KEY));
      awaitRefusal(impatient, "does not exist", "evenkeel apply --target " + topic);
      try (PlanTopic plans = PlanTopic.open(kafka.clientConfig(), planTopic)) {
        plans.propose(topic, KEY_ON_0);
      }
      awaitRefusal(impatient, "in the plan topic " + planTopic, "evenkeel apply --target");
      assertThat(impatient.metric("plan-version")).isEqualTo(-1);
      assertThat(Topics.of(kafka).endOffsets(topic)).containsOnly(0);

      apply(KEY_ON_2);

      assertThat(waiting.join()).isEqualTo(2);
      awaitMetric(impatient, "plan-version", 1);
      assertThat(impatient.send(KEY)).isEqualTo(2);
    }
  }

  @Test
  void anUnreadableVersionLeavesRunningProducersAloneAndStopsNewOnes() {
    topic = Topics.of(kafka).create("orders", 3);
    apply(KEY_ON_1);
    String json = KEY_ON_2.toJson();
    List<String> unreadable =
        List.of(
            json.substring(0, json.length() / 2),
            json + " ".repeat(9 << 20),
            json.replaceFirst("(\"format\": ?)1", "$1999"));
    try (TestProducer running = producer()) {
      assertThat(running.send(KEY)).isEqualTo(1);
      int version = 1;
      for (String value : unreadable) {
        version++;
        RawPlanTopic.write(kafka, planTopic, topic + "/" + version + "/x", value);

        awaitMetric(running, "rejected-plans-total", version - 1);
        assertThat(running.send(KEY)).isEqualTo(1);
        assertThat(running.metric("plan-version")).isEqualTo(1);
        assertThat(running.metric("plan-current")).isZero();
        try (TestProducer fresh = producer()) {
          assertThatThrownBy(() -> fresh.send(KEY))
              .isInstanceOf(PlanTopicException.class)
              .hasMessageContaining("Cannot read version " + version);
        }
      }
      RawPlanTopic.write(kafka, planTopic, "no-version", "{}");
      awaitMetric(running, "rejected-plans-total", 4);

      apply(KEY_ON_2);

      awaitMetric(running, "plan-current", 1);
      assertThat(running.send(KEY)).isEqualTo(2);
    }
  }

  @Test
  void aVersionWithTooManyPartitionsIsRejectedToo() {
    topic = Topics.of(kafka).create("orders", 3);
    apply(KEY_ON_1);
    try (TestProducer running = producer()) {
      assertThat(running.send(KEY)).isEqualTo(1);
      RawPlanTopic.write(kafka, planTopic, topic + "/2/x", Plan.kafkaDefault(16).toJson());

      await()
          .atMost(PATIENCE)
          .until(() -> running.send(KEY) == 1 && running.metric("rejected-plans-total") == 1);
      assertThat(running.metric("plan-version")).isEqualTo(1);
      assertThat(running.metric("plan-current")).isZero();
      try (TestProducer fresh = producer()) {
        assertThatThrownBy(() -> fresh.send(KEY)).hasMessageContainingAll("16", " 3");
      }
    }
  }

  @Test
  void aDeletedPlanTopicLeavesThePlanInForceUntilANewOneReplacesIt() {
    topic = Topics.of(kafka).create("orders", 3);
    apply(KEY_ON_0);
    apply(KEY_ON_1);
    try (TestProducer running = producer()) {
      assertThat(running.send(KEY)).isEqualTo(1);

      Topics.of(kafka).delete(planTopic);

      awaitMetric(running, "plan-topic-reachable", 0);
      assertThat(running.send(KEY)).isEqualTo(1);
      try (TestProducer fresh = producer("evenkeel.plan.wait.ms", 100)) {
        awaitRefusal(fresh, "does not exist");
      }

      apply(KEY_ON_2);
      awaitMetric(running, "plan-version", 1);
      assertThat(running.send(KEY)).isEqualTo(2);

      // Replaced between two looks by a topic of the same length, whose offsets give nothing away.
      Topics.of(kafka).delete(planTopic);
      apply(KEY_ON_0);
      await().atMost(PATIENCE).until(() -> running.send(KEY) == 0);
    }
  }

  @Test
  void aBrokerRestartLeavesThePlanInForceAndProducersFollowing() {
    // A broker that says goodbye need not wait, at its restart, for its session to expire.
    try (LocalKafka own = LocalKafka.start(Map.of("controlled.shutdown.enable", "true"))) {
      kafka = own;
      topic = Topics.of(kafka).create("orders", 3);
      apply(KEY_ON_1);
      try (TestProducer running =
          producer("default.api.timeout.ms", 2000, "max.block.ms", PATIENCE.toMillis())) {
        assertThat(running.send(KEY)).isEqualTo(1);

        kafka.stop();
        awaitMetric(running, "plan-topic-reachable", 0);
        assertThat(running.metric("plan-version")).isEqualTo(1);
        CompletableFuture<Integer> meanwhile =
            CompletableFuture.supplyAsync(() -> running.send(KEY));
        Map<String, Object> hasty =
            TestProducer.with(kafka.clientConfig(), "default.api.timeout.ms", 200);
        try (PlanTopic plans = PlanTopic.open(hasty, planTopic)) {
          assertThatThrownBy(plans::names).hasMessageContaining("check bootstrap.servers");
        }
        kafka.resume();

        assertThat(meanwhile.join()).isEqualTo(1);
        apply(KEY_ON_2);
        awaitMetric(running, "plan-version", 2);
        awaitMetric(running, "plan-topic-reachable", 1);
        assertThat(running.send(KEY)).isEqualTo(2);
      }
    }
  }

  private void apply(Plan plan) {
    try (PlanTopic plans = PlanTopic.open(kafka.clientConfig(), planTopic)) {
      plans.apply(topic, plan, Moves.ALLOW);
    }
  }

  private TestProducer producer(Object... more) {
    return TestProducer.following(kafka.clientConfig(), planTopic, topic, more);
  }

  private static void awaitMetric(TestProducer producer, String name, double value) {
    await()
        .atMost(PATIENCE)
        .untilAsserted(() -> assertThat(producer.metric(name)).as(name).isEqualTo(value));
  }

  private static void awaitRefusal(TestProducer producer, String... words) {
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> producer.send(KEY))
                    .isInstanceOf(PlanTopicException.class)
                    .hasMessageContainingAll(words));
  }
}
