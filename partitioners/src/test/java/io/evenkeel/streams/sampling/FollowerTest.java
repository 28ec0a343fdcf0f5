package io.evenkeel.streams.sampling;

import static io.evenkeel.streams.sampling.Site.await;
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
import org.junit.jupiter.api.Test;

class FollowerTest {

  private final Site site = new Site();
  private final Heard heard = new Heard();
  private final String topic = site.topics.create("clicks", 12);
  private final Sampler sampler =
      Sampler.of(Strategy.hash(12).withHotKeys(HotKeys.SPREAD))
          .withTarget(topic)
          .withListener(heard)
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
    site.close();
  }

  @Test
  void bringsSkewBackForProducersThatFollowThePlanTopic() {
    site.plans.apply(topic, Plan.kafkaDefault(12), Moves.REFUSE);
    try (Producer<String, String> producer =
        Site.producer(
            Map.of(
                "partitioner.class",
                PlanPartitioner.class,
                "evenkeel.topics",
                topic,
                PlanTopic.TOPIC_CONFIG,
                site.config.get(PlanTopic.TOPIC_CONFIG)))) {
      follow(sampler.withMoves(Moves.ALLOW).withMinRecords(5_000));
      assertThat(skewOfRound(producer, FollowerTest::even)).isLessThan(1.1);
      assertThat(skewOfRound(producer, FollowerTest::hot)).isGreaterThan(5);

      await().until(() -> skewOfRound(producer, FollowerTest::hot) < 1.1);
    }
    assertThat(heard.plans.get(0).previous()).contains(Plan.kafkaDefault(12));
    assertThat(heard.warnings).isEmpty();
  }

  @Test
  void proposesFromHistoryAndAgainWhenTrafficChangesButActivatesNothing() {
    site.send(topic, 0, 5_000, FollowerTest::even);
    follow(sampler);
    await().until(() -> heard.plans.size() == 1);
    assertThat(heard.records()).isEqualTo(5_000);

    site.topics.grow(topic, 13);
    await()
        .until(
            () -> {
              site.send(topic, 12, 500, FollowerTest::hot);
              return heard.plans.size() > 1;
            });

    assertThat(site.plans.proposal(topic).orElseThrow().keepsKeysWhole()).isFalse();
    assertThat(site.plans.versions(topic)).isEmpty();
  }

  @Test
  void givesAnEmptyTopicAPlanSoThatItsProducersCanStart() {
    follow(sampler);
    await().until(() -> heard.plans.size() == 1);

    assertThat(site.plans.active(topic).orElseThrow().plan().placesAlike(Plan.kafkaDefault(12)))
        .isTrue();
  }

  @Test
  void failsAtTheStartButOutlastsALaterFailure() {
    assertThatThrownBy(() -> sampler.follow(site.config, "absent"))
        .hasMessageContaining("absent does not exist");

    follow(sampler);
    await().until(() -> heard.plans.size() == 1);
    site.topics.delete(topic);

    await().until(() -> heard.warnings.size() > 1);
    assertThat(heard.warnings).anyMatch(warning -> warning.contains(topic + " does not exist"));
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
                following.follow(site.config, topic);
                returnedInterrupted.complete(Thread.interrupted());
              } catch (RuntimeException e) {
                returnedInterrupted.completeExceptionally(e);
              }
            });
    follower.start();
    await().until(() -> heard.hasReadAll || returnedInterrupted.isDone());
  }

  private double skewOfRound(Producer<String, String> producer, IntFunction<String> keys) {
    long[] before = site.topics.endOffsets(topic);
    Site.send(producer, topic, null, 10_000, keys);
    long[] added = site.topics.endOffsets(topic);
    Arrays.setAll(added, partition -> added[partition] - before[partition]);
    return Arrays.stream(added).max().orElseThrow() * 12 / 10_000.0;
  }
}
