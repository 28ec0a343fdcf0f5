package io.evenkeel.streams.sampling;

import static io.evenkeel.streams.sampling.SamplingFixture.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.plan.Plan;
import io.evenkeel.producer.PlanPartitioner;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("broker")
class ContinuousSamplerTest {

  private final SamplingFixture fixture = new SamplingFixture();
  private final RecordingListener listener = new RecordingListener();
  private final String topic = fixture.topics.create("clicks", 12);
  private final Sampler sampler =
      Sampler.of(Strategy.hash(12).withHotKeys(HotKeys.SPREAD))
          .withTarget(topic)
          .withListener(listener)
          .withInterval(Duration.ofMillis(200))
          .withCoolDown(Duration.ZERO);
  private final CompletableFuture<Boolean> returnedInterrupted = new CompletableFuture<>();
  private Thread follower;

  @AfterEach
  void close() {
    if (follower != null) {
      follower.interrupt();
      assertThat(returnedInterrupted.join()).isTrue();
    }
    fixture.close();
  }

  @Test
  void bringsSkewBackForProducersThatFollowThePlanTopic() {
    fixture.plans.apply(topic, Plan.kafkaDefault(12), Moves.REFUSE);
    try (Producer<String, String> producer =
        SamplingFixture.producer(
            Map.of(
                "partitioner.class",
                PlanPartitioner.class,
                "evenkeel.topics",
                topic,
                PlanTopic.TOPIC_CONFIG,
                fixture.config.get(PlanTopic.TOPIC_CONFIG)))) {
      follow(sampler.withMoves(Moves.ALLOW).withMinRecords(5_000));
      assertThat(skewOfRound(producer, ContinuousSamplerTest::even)).isLessThan(1.1);
      assertThat(skewOfRound(producer, ContinuousSamplerTest::hot)).isGreaterThan(5);

      await().until(() -> skewOfRound(producer, ContinuousSamplerTest::hot) < 1.1);
    }
    assertThat(listener.plans.get(0).previous()).contains(Plan.kafkaDefault(12));
    assertThat(listener.warnings).isEmpty();
  }

  @Test
  void proposesFromHistoryAndAgainWhenTrafficChangesButActivatesNothing() {
    fixture.send(topic, 0, 5_000, ContinuousSamplerTest::even);
    follow(sampler);
    await().until(() -> listener.plans.size() == 1);
    assertThat(listener.records()).isEqualTo(5_000);

    fixture.topics.grow(topic, 13);
    await()
        .until(
            () -> {
              fixture.send(topic, 12, 500, ContinuousSamplerTest::hot);
              return listener.plans.size() > 1;
            });

    assertThat(fixture.plans.proposal(topic).orElseThrow().keepsKeysWhole()).isFalse();
    assertThat(fixture.plans.versions(topic)).isEmpty();
  }

  @Test
  void givesAnEmptyTopicAPlanSoThatItsProducersCanStart() {
    follow(sampler);
    await().until(() -> listener.plans.size() == 1);

    assertThat(fixture.plans.active(topic).orElseThrow().plan().placesAlike(Plan.kafkaDefault(12)))
        .isTrue();
  }

  @Test
  void failsAtTheStartButOutlastsALaterFailure() {
    assertThatThrownBy(() -> sampler.follow(fixture.config, "absent"))
        .hasMessageContaining("absent does not exist");

    follow(sampler);
    await().until(() -> listener.plans.size() == 1);
    fixture.topics.delete(topic);

    await().until(() -> listener.warnings.size() > 1);
    assertThat(listener.warnings).anyMatch(warning -> warning.contains(topic + " does not exist"));
  }

  private static String even(int record) {
    return "k" + record;
  }

  private static String hot(int record) {
    return record % 5 < 2 ? "hot" : even(record);
  }

  private void follow(Sampler following) {
    follower =
        new Thread(
            () -> {
              try {
                following.follow(fixture.config, topic);
                returnedInterrupted.complete(Thread.interrupted());
              } catch (RuntimeException e) {
                returnedInterrupted.completeExceptionally(e);
              }
            });
    follower.start();
    await().until(() -> listener.hasReadAll || returnedInterrupted.isDone());
  }

  private double skewOfRound(Producer<String, String> producer, IntFunction<String> keys) {
    long[] before = fixture.topics.endOffsets(topic);
    SamplingFixture.send(producer, topic, null, 10_000, keys);
    long[] added = fixture.topics.endOffsets(topic);
    Arrays.setAll(added, partition -> added[partition] - before[partition]);
    return Arrays.stream(added).max().orElseThrow() * 12 / 10_000.0;
  }
}
