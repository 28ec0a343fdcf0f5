package io.evenkeel.topic;

import static io.evenkeel.topic.TestPlans.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.internals.PlanFollower;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.function.BiFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("broker")
class PublisherRaceTest {
  private static final LocalKafka KAFKA = LocalKafka.shared();
  private static final Topics TOPICS = Topics.of(KAFKA);
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @Test
  void oneRacerWinsForEveryReaderBeforeAndAfterCompaction() {
    String planTopic =
        TOPICS.create(
            "plans",
            1,
            Map.of(
                "cleanup.policy", "compact",
                "segment.ms", "1",
                "min.cleanable.dirty.ratio", "0"));
    String target = TOPICS.create("orders", 2);
    try (PlanFollower old = follow(planTopic, target);
        PlanTopic publisher = PlanTopic.open(KAFKA.clientConfig(), planTopic)) {
      publisher.propose(target, range("superseded"));

      List<Optional<Plan>> outcomes =
          race(
              planTopic,
              (plans, plan) -> {
                try {
                  return Optional.of(plans.apply(target, plan, Moves.REFUSE).plan());
                } catch (PlanTopicException e) {
                  return Optional.empty();
                }
              });
      // Whatever the threads' timing was, one publisher certainly wrote version 1 too late.
      RawPlanTopic.write(KAFKA, planTopic, target + "/1/late", range("late").toJson());

      List<Plan> winners = outcomes.stream().flatMap(Optional::stream).toList();
      assertThat(winners).hasSize(1);
      await()
          .atMost(PATIENCE)
          .until(
              () -> {
                publisher.propose(target, range("newest"));
                return records(planTopic).stream().noneMatch(r -> r.value().contains("superseded"));
              });

      assertThat(records(planTopic)).anyMatch(record -> record.key().endsWith("/1/late"));
      assertThat(old.await(target, PATIENCE).plan()).isEqualTo(winners.get(0));
      assertThat(publisher.active(target)).map(PlanVersion::plan).contains(winners.get(0));
      try (PlanFollower fresh = follow(planTopic, target)) {
        assertThat(fresh.await(target, PATIENCE)).isEqualTo(old.await(target, PATIENCE));
      }
    }
  }

  @Test
  void instancesThatRaceToCreateTheTopicAndPinAllGetOnePlan() {
    List<Plan> pinned = race(RawPlanTopic.newName(), (plans, plan) -> plans.pin("app", "in", plan));

    assertThat(Set.copyOf(pinned)).hasSize(1);
  }

  private static <T> List<T> race(String planTopic, BiFunction<PlanTopic, Plan, T> publish) {
    List<String> bounds = List.of("a", "b", "c", "d");
    Phaser start = new Phaser(bounds.size());
    List<CompletableFuture<T>> racers = new ArrayList<>();
    for (String bound : bounds) {
      racers.add(
          CompletableFuture.supplyAsync(
              () -> {
                try (PlanTopic plans = PlanTopic.open(KAFKA.clientConfig(), planTopic)) {
                  plans.names();
                  start.arriveAndAwaitAdvance();
                  return publish.apply(plans, range(bound));
                }
              },
              task -> new Thread(task).start()));
    }
    return racers.stream().map(CompletableFuture::join).toList();
  }

  private static PlanFollower follow(String planTopic, String name) {
    return PlanFollower.start(KAFKA.clientConfig(), planTopic, Set.of(name), () -> {});
  }

  private static List<ConsumerRecord<String, String>> records(String topic) {
    return TOPICS.read(topic, new StringDeserializer(), new StringDeserializer());
  }
}
