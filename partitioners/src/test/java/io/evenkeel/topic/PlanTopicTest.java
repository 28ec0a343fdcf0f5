package io.evenkeel.topic;

import static io.evenkeel.topic.Moves.ALLOW;
import static io.evenkeel.topic.Moves.REFUSE;
import static io.evenkeel.topic.TestPlans.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.KeySpec;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.sampling.internals.PlanDestination;
import io.evenkeel.streams.sampling.internals.SamplerSettings;
import java.util.Base64;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("broker")
class PlanTopicTest {
  private static final LocalKafka KAFKA = LocalKafka.shared();
  private static final Topics TOPICS = Topics.of(KAFKA);
  private static final Map<String, String> COMPACT = Map.of("cleanup.policy", "compact");
  private static final String PLAN_TOPIC = RawPlanTopic.newName();
  private static final PlanTopic PLANS = PlanTopic.open(KAFKA.clientConfig(), PLAN_TOPIC);

  @AfterAll
  static void close() {
    PLANS.close();
  }

  @Test
  void readingCreatesNothingAndFindsNothing() {
    try (PlanTopic plans = PlanTopic.open(KAFKA.clientConfig(), RawPlanTopic.newName())) {
      assertThat(plans.names()).isEmpty();
      assertThat(plans.active("orders")).isEmpty();
      assertThat(plans.versions("orders")).isEmpty();
      assertThat(plans.proposal("orders")).isEmpty();
    }
  }

  @Test
  void onlyAVersionThatIsAllowedToMovesKeys() {
    String topic = TOPICS.create("orders", 2);
    PlanVersion first = PLANS.apply(topic, range("m"), REFUSE);

    assertThat(PLANS.apply(topic, range("m"), REFUSE)).isEqualTo(first);
    refused(() -> PLANS.apply(topic, range("t"), REFUSE))
        .hasMessageContainingAll("moves keys", "version 1", "--allow-moves");
    assertThat(PLANS.apply(topic, range("t"), ALLOW).version()).isEqualTo(2);
    refused(() -> PLANS.rollback(topic, 1, REFUSE)).hasMessageContaining("--allow-moves");
    refused(() -> PLANS.rollback(topic, 7, ALLOW)).hasMessageContaining("its highest is 2");
    assertThat(PLANS.rollback(topic, 1, ALLOW).version()).isEqualTo(3);

    assertThat(PLANS.versions(topic))
        .extracting(PlanVersion::plan)
        .containsExactly(range("m"), range("t"), range("m"));
    assertThat(PLANS.names()).contains(topic);
  }

  @Test
  void refusesAPlanThatDoesNotFitItsTopic() {
    String topic = TOPICS.create("orders", 3);

    refused(() -> PLANS.apply(topic, Plan.kafkaDefault(16), ALLOW))
        .hasMessageContainingAll("16", " 3");
    assertThatThrownBy(() -> PLANS.apply("no-such-topic", range("m"), ALLOW))
        .isInstanceOf(KafkaException.class)
        .hasMessageContaining("no-such-topic does not exist");
  }

  @Test
  void aCompactedTopicTakesNoPlanThatWouldLeaveAKeyBehind() {
    String topic = TOPICS.create("customers", 4, COMPACT);
    Plan byValue = Plan.hash(KeyHash.SQL, KeySpec.parse("value.region string"), 4);

    refused(() -> PLANS.apply(topic, TestPlans.spread("hot", 2, 4), ALLOW))
        .hasMessageContainingAll("compacted", "splits keys");
    refused(() -> PLANS.offer(topic, byValue)).hasMessageContaining("reads the record value");
    PLANS.apply(topic, range("m"), REFUSE);
    PLANS.apply(topic, range("t"), ALLOW);
    written(topic);
    refused(() -> PLANS.apply(topic, range("m"), ALLOW))
        .hasMessageContainingAll("moves keys", "compacted");
  }

  @Test
  void anOfferIsActiveByItselfOnlyOnAnUntouchedTopic() {
    String untouched = TOPICS.create("orders", 2);
    String written = written(TOPICS.create("orders", 2));

    assertThat(PLANS.offer(untouched, range("m"))).map(PlanVersion::version).contains(1);
    assertThat(PLANS.offer(untouched, range("m"))).map(PlanVersion::version).contains(1);
    assertThat(PLANS.offer(untouched, range("t"))).isEmpty();
    assertThat(PLANS.offer(untouched, range("x"))).isEmpty();
    assertThat(PLANS.offer(written, range("m"))).isEmpty();

    assertThat(PLANS.active(untouched)).map(PlanVersion::plan).contains(range("m"));
    assertThat(PLANS.proposal(untouched)).contains(range("x"));
    assertThat(PLANS.active(written)).isEmpty();
    assertThat(PLANS.proposal(written)).contains(range("m"));
  }

  @Test
  void aRunningSamplerPrunesItsOwnVersionsOnly() {
    String topic = TOPICS.create("orders", 32);
    PLANS.apply(topic, Plan.kafkaDefault(32), REFUSE);
    SamplerSettings settings = new SamplerSettings(Strategy.hash(32));
    settings.target = topic;
    settings.moves = ALLOW;
    Map<String, Object> config = KAFKA.clientConfig();
    config.put(PlanTopic.TOPIC_CONFIG, PLAN_TOPIC);

    try (PlanDestination sampler = PlanDestination.open(settings, config, topic, true)) {
      IntStream.rangeClosed(1, 23).forEach(n -> sampler.publish(Plan.kafkaDefault(n)));
    }

    assertThat(PLANS.versions(topic))
        .extracting(PlanVersion::version)
        .hasSize(21)
        .startsWith(1, 5)
        .endsWith(24);
    assertThat(PLANS.prune(topic, 1)).isEqualTo(20);
  }

  @Test
  void aPinIsWrittenOnce() {
    assertThat(PLANS.pinned("billing", "orders")).isEmpty();
    assertThat(PLANS.pin("billing", "orders", range("m"))).isEqualTo(range("m"));
    assertThat(PLANS.pin("billing", "orders", range("t"))).isEqualTo(range("m"));
    assertThat(PLANS.pin("audit", "orders", range("t"))).isEqualTo(range("t"));
    assertThat(PLANS.active("orders")).isEmpty();
    assertThatThrownBy(() -> PLANS.pin("a/1", "orders", range("m"))).hasMessageContaining("slash");
  }

  @Test
  void anUnreadableVersionIsActiveUntilItIsReplacedOrDeleted() {
    String topic = TOPICS.create("customers", 2, COMPACT);
    PLANS.apply(topic, range("m"), REFUSE);
    written(topic);
    RawPlanTopic.write(KAFKA, PLAN_TOPIC, topic + "/2/x", "{not a plan");

    assertThat(PLANS.active(topic).orElseThrow().problem()).isPresent();
    refused(() -> PLANS.active(topic).orElseThrow().plan()).hasMessageContaining("version 2");
    refused(() -> PLANS.rollback(topic, 1, REFUSE)).hasMessageContaining("cannot be read");
    refused(() -> PLANS.apply(topic, range("t"), ALLOW)).hasMessageContaining("compacted");
    assertThat(PLANS.rollback(topic, 1, ALLOW).version()).isEqualTo(3);

    RawPlanTopic.write(KAFKA, PLAN_TOPIC, topic + "/4/x", "");
    assertThat(PLANS.active(topic)).map(PlanVersion::version).contains(4);
    RawPlanTopic.write(KAFKA, PLAN_TOPIC, topic + "/4/x", null);
    assertThat(PLANS.active(topic)).map(PlanVersion::plan).contains(range("m"));
  }

  @Test
  void holdsAPlanOfSeveralMegabytes() {
    Random random = new Random(1);
    byte[] noise = new byte[1200];
    Plan large =
        range(
            Stream.generate(
                    () -> {
                      random.nextBytes(noise);
                      return Base64.getEncoder().encodeToString(noise);
                    })
                .limit(4000)
                .sorted()
                .toArray(String[]::new));
    assertThat(large.toJson().length()).isGreaterThan(6 << 20);

    String smallTopic = TOPICS.create("plans", 1, COMPACT);
    try (PlanTopic plans = PlanTopic.open(KAFKA.clientConfig(), RawPlanTopic.newName());
        PlanTopic small = PlanTopic.open(KAFKA.clientConfig(), smallTopic)) {
      assertThat(plans.pin("app", "large", large)).isEqualTo(large);
      refused(() -> small.propose("large", large)).hasMessageContaining("max.message.bytes");
    }
  }

  @Test
  void refusesAPlanTopicThatWouldLosePlans() {
    Map<String, String> unclean =
        Map.of("cleanup.policy", "compact", "unclean.leader.election.enable", "true");
    Map.of(
            TOPICS.create("plans", 1), "Set cleanup.policy=compact",
            TOPICS.create("plans", 1, Map.of("cleanup.policy", "compact,delete")), "can lose plans",
            TOPICS.create("plans", 1, unclean), "Set unclean.leader.election.enable=false",
            TOPICS.create("plans", 2, COMPACT), "has 2 partitions")
        .forEach(
            (topic, message) -> {
              try (PlanTopic plans = PlanTopic.open(KAFKA.clientConfig(), topic)) {
                refused(() -> plans.propose("orders", range("m"))).hasMessageContaining(message);
              }
            });
  }

  private static String written(String topic) {
    RawPlanTopic.write(KAFKA, topic, "key", "value");
    return topic;
  }

  private static AbstractThrowableAssert<?, ?> refused(ThrowingCallable call) {
    return assertThatThrownBy(call).isInstanceOf(PlanTopicException.class);
  }
}
