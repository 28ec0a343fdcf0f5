package io.evenkeel.producer;

import static io.evenkeel.producer.TestProducer.PATIENCE;
import static io.evenkeel.topic.TestPlans.range;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.RawPlanTopic;
import io.evenkeel.topic.TestPlans;
import io.evenkeel.topic.internals.PlanFollower;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What producers that follow the plan topic share, wait for, and report. */
@Tag("broker")
class FollowingTest {
  private static final LocalKafka KAFKA = LocalKafka.shared();

  private final String planTopic = RawPlanTopic.newName();
  private final String topic = Topics.of(KAFKA).create("orders", 3);

  @Test
  void producersWhoseSettingsAgreeShareOneFollowerUntilTheLastCloses() {
    String other = Topics.of(KAFKA).create("invoices", 3);
    apply(topic, range("m"));
    apply(other, range("a", "b"));

    try (TestProducer second =
        TestProducer.following(KAFKA.clientConfig(), planTopic, other, "linger.ms", 1)) {
      try (TestProducer first = producer()) {
        assertThat(List.of(first.send("z"), second.send("z"))).containsExactly(1, 2);
        assertThat(followers()).isEqualTo(1);
        try (TestProducer apart = producer("connections.max.idle.ms", 12_345)) {
          assertThat(apart.send("z")).isEqualTo(1);
          assertThat(followers()).isEqualTo(2);
        }
      }
      apply(other, range("z"));
      await().atMost(PATIENCE).until(() -> second.send("z") == 0);
    }
    assertThat(followers()).isZero();
  }

  @Test
  void anErrorDoesNotEndTheFollower() {
    apply(topic, range("m"));
    AtomicBoolean thrown = new AtomicBoolean();
    Runnable failsOnce =
        () -> {
          if (!thrown.getAndSet(true)) {
            throw new OutOfMemoryError("for a moment");
          }
        };

    try (PlanFollower follower =
        PlanFollower.start(KAFKA.clientConfig(), planTopic, Set.of(topic), failsOnce)) {
      await().atMost(PATIENCE).untilTrue(thrown);
      apply(topic, range("t"));

      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  follower.isCurrent(topic)
                      && follower.inForce(topic).orElseThrow().version() == 2);
    }
  }

  @Test
  void withNoPlanOnlyTheFirstSendWaits() {
    try (TestProducer producer = producer("evenkeel.plan.wait.ms", 2000)) {
      // A wait for each would outlast the test's time limit.
      for (int i = 0; i < 1000; i++) {
        assertThatThrownBy(() -> producer.send("z")).hasMessageContaining("There is no plan");
      }
      apply(topic, range("m"));

      await().atMost(PATIENCE).ignoreExceptions().until(() -> producer.send("z") == 1);
    }
  }

  @Test
  void aWiderPlanIsCheckedWithNoSendWaitingForTheCluster() {
    apply(topic, range("m"));
    Cluster stale = Clusters.of(3, Set.of(), topic);
    PlanPartitioner partitioner = new PlanPartitioner();
    partitioner.configure(
        TestProducer.with(
            KAFKA.clientConfig(),
            "evenkeel.topics",
            topic,
            "evenkeel.plan.topic",
            planTopic,
            "evenkeel.plan.wait.ms",
            PATIENCE.toMillis()));
    List<Integer> placed = new ArrayList<>();
    Runnable send =
        () -> placed.add(partitioner.partition(topic, "z", "z".getBytes(UTF_8), null, null, stale));
    try {
      send.run();
      Topics.of(KAFKA).grow(topic, 5);
      apply(topic, range("a", "b", "c", "d"));
      long waitsBefore = waits();

      // This thread must not wait for anything, so it spins.
      while (placed.get(placed.size() - 1) != 4 && !Thread.interrupted()) {
        placed.subList(1, placed.size()).clear();
        send.run();
      }

      assertThat(placed).containsExactly(1, 4);
      assertThat(waits()).isEqualTo(waitsBefore);
    } finally {
      partitioner.close();
    }
  }

  @Test
  void aRenamedMirrorFollowsItsSourcesPlan() {
    apply(topic, range("a", "b"));
    String mirror = Topics.of(KAFKA).createNamed("primary." + topic, 3, Map.of());

    try (TestProducer producer =
        TestProducer.following(
            KAFKA.clientConfig(), planTopic, mirror, "evenkeel.plan.names", mirror + "=" + topic)) {
      assertThat(producer.send("z")).isEqualTo(2);
      assertThat(producer.attribute("evenkeel-topic-metrics", "", "plan-name")).isEqualTo(topic);
    }
  }

  @Test
  void aTopicWithAPlanThatIsNotListedIsReported() {
    apply(topic, range("m"));

    try (TestProducer producer = producer("evenkeel.topics", "another")) {
      producer.send("z");

      await()
          .atMost(PATIENCE)
          .untilAsserted(() -> assertThat(producer.metric("plan-ignored")).isEqualTo(1));
    }
  }

  @Test
  void compactionThatIsTurnedOnLaterIsReportedAndStopsNoSend() throws Exception {
    apply(topic, TestPlans.spread("hot", 3, 3));
    try (TestProducer producer = producer("metadata.max.age.ms", 1000);
        Admin admin = Admin.create(KAFKA.clientConfig())) {
      producer.send("hot");
      assertThat(producer.metric("plan-unsafe")).isZero();

      admin
          .incrementalAlterConfigs(
              Map.of(
                  new ConfigResource(ConfigResource.Type.TOPIC, topic),
                  List.of(
                      new AlterConfigOp(
                          new ConfigEntry("cleanup.policy", "compact"), AlterConfigOp.OpType.SET))))
          .all()
          .get();

      await()
          .atMost(PATIENCE)
          .until(() -> producer.send("hot") >= 0 && producer.metric("plan-unsafe") == 1);
    }
  }

  @Test
  void micrometerSeesTheMetricsAndTheRecordsThatBypassedThePlan() throws Exception {
    apply(topic, range("m"));
    SimpleMeterRegistry registry = new SimpleMeterRegistry();
    Metrics.addRegistry(registry);
    try {
      try (TestProducer producer = producer()) {
        producer.sendAll(Collections.nCopies(5, "z"));
        for (int i = 0; i < 7; i++) {
          producer.kafka().send(new ProducerRecord<>(topic, 0, "z", "value")).get();
        }

        assertThat(registry.get("evenkeel.plan.version").tag("topic", topic).gauge().value())
            .isEqualTo(1);
        assertThat(
                registry
                    .get("evenkeel.record")
                    .tags("topic", topic, "partition", "1")
                    .functionCounter()
                    .count())
            .isEqualTo(5);
        assertThat(
                registry
                    .get("evenkeel.bypassed.record")
                    .tag("topic", topic)
                    .functionCounter()
                    .count())
            .isEqualTo(7);
      }
      assertThat(registry.getMeters())
          .noneMatch(meter -> topic.equals(meter.getId().getTag("topic")));
    } finally {
      Metrics.removeRegistry(registry);
    }
  }

  /** How often this thread has slept, parked or waited. */
  private static long waits() {
    return ManagementFactory.getThreadMXBean()
        .getThreadInfo(Thread.currentThread().getId())
        .getWaitedCount();
  }

  private long followers() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("evenkeel-plan-follower | " + planTopic))
        .count();
  }

  private void apply(String target, Plan plan) {
    try (PlanTopic plans = PlanTopic.open(KAFKA.clientConfig(), planTopic)) {
      plans.apply(target, plan, Moves.ALLOW);
    }
  }

  private TestProducer producer(Object... more) {
    return TestProducer.following(KAFKA.clientConfig(), planTopic, topic, more);
  }
}
