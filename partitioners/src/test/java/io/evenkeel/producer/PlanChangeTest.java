package io.evenkeel.producer;

import static io.evenkeel.producer.TestProducer.PATIENCE;
import static io.evenkeel.topic.TestPlans.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Strategy;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.RawPlanTopic;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.apache.kafka.common.metrics.MetricsReporter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** No key moves unasked, and producers show which plan they follow. */
@Tag("broker")
class PlanChangeTest {
  private static final LocalKafka KAFKA = LocalKafka.shared();
  private static final Topics TOPICS = Topics.of(KAFKA);

  private final String planTopic = RawPlanTopic.newName();
  private final PlanTopic plans = PlanTopic.open(KAFKA.clientConfig(), planTopic);

  @AfterEach
  void close() {
    plans.close();
  }

  @Test
  void growingMovesNothingAndAReplanThenMovesAboutAQuarter() {
    List<String> keys = IntStream.range(0, 20_000).mapToObj(i -> "user-" + i).toList();
    String topic = TOPICS.create("orders", 12);
    Plan twelve = Strategy.hash(12).withKey("user string").plan();
    plans.apply(topic, twelve, Moves.REFUSE);

    try (TestProducer alert = producer(topic, "metadata.max.age.ms", 50);
        TestProducer unaware = producer(topic)) {
      List<Integer> before = unaware.sendAll(keys);
      CompletableFuture<Void> growth = CompletableFuture.runAsync(() -> TOPICS.grow(topic, 16));
      await()
          .atMost(PATIENCE)
          .until(
              () -> {
                boolean grown = growth.isDone() && alert.kafka().partitionsFor(topic).size() == 16;
                assertThat(alert.sendAll(keys)).isEqualTo(before);
                return grown;
              });

      Plan sixteen = PlanPartitionerTest.planFor(Strategy.hash(16).from(twelve), keys);
      plans.offer(topic, sixteen);
      try (TestProducer restarted = producer(topic)) {
        assertThat(restarted.sendAll(keys)).isEqualTo(before);
      }

      plans.apply(topic, sixteen, Moves.ALLOW);
      await().atMost(PATIENCE).until(() -> unaware.metric("plan-version") == 2);
      assertThat(unaware.kafka().partitionsFor(topic)).hasSize(12);
      List<Integer> after = unaware.sendAll(keys);

      long moved =
          IntStream.range(0, keys.size()).filter(i -> !after.get(i).equals(before.get(i))).count();
      assertThat((double) moved / keys.size()).isBetween(0.24, 0.28);
      assertThat(unaware.metric("skew")).isLessThan(1.05);
    }
  }

  @Test
  void metricsShowThePlanAndItsTrafficInJmxAndToTheProducersReporters() {
    String topic = TOPICS.create("orders", 2);
    long published = plans.apply(topic, range("m"), Moves.REFUSE).publishedAt().toEpochMilli();

    try (TestProducer producer = producer(topic, "metric.reporters", Names.class.getName())) {
      producer.sendAll(List.of("a", "b", "c", "z"));

      assertThat(producer.attribute("evenkeel-topic-metrics", "", "plan-name")).isEqualTo(topic);
      assertThat(producer.metric("plan-version")).isEqualTo(1);
      assertThat(producer.metric("plan-age-ms"))
          .isBetween(0.0, (double) (System.currentTimeMillis() - published));
      assertThat(producer.metric("plan-current")).isEqualTo(1);
      assertThat(producer.metric("plan-topic-reachable")).isEqualTo(1);
      assertThat(producer.metric("rejected-plans-total")).isZero();
      assertThat(producer.metric("skew")).isEqualTo(1.5);
      assertThat(producer.attribute("evenkeel-partition-metrics", ",partition=0", "record-total"))
          .isEqualTo(3.0);
      assertThat(Names.SEEN).contains("plan-version", "skew");
    }
  }

  private TestProducer producer(String topic, Object... more) {
    return TestProducer.following(KAFKA.clientConfig(), planTopic, topic, more);
  }

  /** Notes the name of each metric. */
  public static final class Names implements MetricsReporter {
    static final Set<String> SEEN = ConcurrentHashMap.newKeySet();

    @Override
    public void configure(Map<String, ?> configs) {}

    @Override
    public void init(List<KafkaMetric> metrics) {
      metrics.forEach(this::metricChange);
    }

    @Override
    public void metricChange(KafkaMetric metric) {
      SEEN.add(metric.metricName().name());
    }

    @Override
    public void metricRemoval(KafkaMetric metric) {}

    @Override
    public void close() {}
  }
}
