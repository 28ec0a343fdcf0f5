package io.evenkeel.producer;

import static io.evenkeel.producer.TestProducer.PATIENCE;
import static io.evenkeel.topic.TestPlans.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanTopicException;
import io.evenkeel.topic.RawPlanTopic;
import io.evenkeel.topic.TestPlans;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The plan topic and its producers, while some of three brokers are down or frozen. */
@Tag("broker")
@Tag("slow")
class ThreeBrokersTest {
  private static LocalKafka kafka;
  private static Admin admin;

  private final String planTopic = RawPlanTopic.newName();
  private final String topic = "orders-" + UUID.randomUUID();

  @BeforeAll
  static void start() {
    kafka = LocalKafka.startThreeBrokers(Map.of());
    admin = Admin.create(TestProducer.with(kafka.clientConfig(), "request.timeout.ms", 1000));
  }

  @AfterEach
  void resume() {
    kafka.resume();
    awaitBrokers(3);
  }

  @AfterAll
  static void stop() {
    admin.close();
    kafka.close();
  }

  @Test
  void thePlanTopicGetsAllItsReplicasThoughTwoBrokersAreDown() throws Exception {
    kafka.stop(2);
    kafka.stop(3);
    awaitBrokers(1);

    try (PlanTopic plans = plans()) {
      plans.propose(topic, range("m"));
    }

    assertThat(
            admin
                .describeTopics(List.of(planTopic))
                .allTopicNames()
                .get()
                .get(planTopic)
                .partitions()
                .get(0)
                .replicas())
        .hasSize(3);
  }

  @Test
  void aWriteThatIsNotConfirmedIsCalledUnknownAndCanTakeEffect() throws Exception {
    create(topic, List.of(1), List.of(1));
    create(planTopic, List.of(1, 2));
    try (PlanTopic hasty = plans("default.api.timeout.ms", 1500);
        PlanTopic plans = plans()) {
      hasty.apply(topic, Plan.kafkaDefault(2), Moves.REFUSE);
      // Until it is fenced, the leader waits for this replica.
      kafka.stop(2);

      assertThatThrownBy(() -> hasty.apply(topic, Plan.kafkaDefault(1), Moves.ALLOW))
          .isInstanceOf(PlanTopicException.class)
          .hasMessageContainingAll("Outcome unknown", "version 2", "evenkeel plans list " + topic);

      await().atMost(PATIENCE).until(() -> plans.active(topic).orElseThrow().version() == 2);
    }
  }

  @Test
  void everyNewProducerStartsBesideAFrozenBroker() throws Exception {
    create(topic, List.of(1), List.of(2));
    create(planTopic, List.of(1, 2));
    try (PlanTopic plans = plans()) {
      plans.apply(topic, range("m"), Moves.REFUSE);
    }
    kafka.stop(3);
    int port = Integer.parseInt(kafka.bootstrapServers().replaceAll(".*:", ""));

    // It accepts connections, and never answers.
    try (ServerSocket frozen = new ServerSocket(port, 500, InetAddress.getLoopbackAddress())) {
      List<CompletableFuture<Integer>> sent =
          IntStream.range(0, 12)
              .mapToObj(
                  i ->
                      CompletableFuture.supplyAsync(
                          () -> {
                            // A setting of its own keeps each from sharing a follower.
                            try (TestProducer producer =
                                producer(
                                    "evenkeel.plan.wait.ms",
                                    10_000,
                                    "request.timeout.ms",
                                    2000 + i)) {
                              return producer.send("z");
                            }
                          },
                          work -> new Thread(work).start()))
              .toList();

      assertThat(sent.stream().map(CompletableFuture::join)).containsOnly(1);
      frozen.setSoTimeout(1);
      try (Socket tried = frozen.accept()) {
        assertThat(tried.getInputStream().read()).as("a request went unanswered").isNotNegative();
      }
    }
  }

  @Test
  void aKeyThatIsSpreadInTurnSkipsAPartitionWithNoLeader() throws Exception {
    create(topic, List.of(1), List.of(2), List.of(3));
    create(planTopic, List.of(1));
    try (PlanTopic plans = plans()) {
      plans.apply(topic, TestPlans.spread("hot", 3, 3), Moves.REFUSE);
    }
    kafka.stop(3);
    awaitBrokers(2);

    try (TestProducer producer = producer()) {
      assertThat(Set.copyOf(producer.sendAll(Collections.nCopies(100, "hot")))).containsOnly(0, 1);
    }
  }

  private static void awaitBrokers(int count) {
    await()
        .atMost(PATIENCE)
        .ignoreExceptions()
        .during(Duration.ofMillis(500))
        .until(() -> admin.describeCluster().nodes().get().size() == count);
  }

  @SafeVarargs
  private static void create(String name, List<Integer>... replicas) {
    Map<Integer, List<Integer>> assignment = new HashMap<>();
    for (List<Integer> each : replicas) {
      assignment.put(assignment.size(), each);
    }
    try (TopicInspector cluster = TopicInspector.open(ClientSettings.from(kafka.clientConfig()))) {
      cluster.create(
          new NewTopic(name, assignment)
              .configs(name.startsWith("plans") ? Map.of("cleanup.policy", "compact") : Map.of()));
    }
  }

  private PlanTopic plans(Object... more) {
    return PlanTopic.open(TestProducer.with(kafka.clientConfig(), more), planTopic);
  }

  private TestProducer producer(Object... more) {
    return TestProducer.following(kafka.clientConfig(), planTopic, topic, more);
  }
}
