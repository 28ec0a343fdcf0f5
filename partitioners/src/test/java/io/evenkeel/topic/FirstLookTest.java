package io.evenkeel.topic;

import static io.evenkeel.topic.Moves.ALLOW;
import static io.evenkeel.topic.Moves.REFUSE;
import static io.evenkeel.topic.TestPlans.range;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.KeySpec;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.zip.CRC32;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A plan is judged by the records of its topic before it is published. */
@Tag("broker")
class FirstLookTest {
  private static final LocalKafka KAFKA = LocalKafka.shared();
  private static final PlanTopic PLANS =
      PlanTopic.open(KAFKA.clientConfig(), RawPlanTopic.newName());
  private static final Plan CRC = Plan.hash(KeyHash.CRC32, KeySpec.SERIALIZED_KEY, 6);
  private static final Plan SPREAD = TestPlans.spread("key-0", 3, 6);

  @AfterAll
  static void close() {
    PLANS.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"delete", "compact"})
  void kafkasDefaultIsNoFirstPlanForATopicThatLibrdkafkaWrote(String policy) {
    String topic = Topics.of(KAFKA).create("orders", 6, Map.of("cleanup.policy", policy));
    write(
        topic,
        key -> {
          CRC32 crc = new CRC32();
          crc.update(key.getBytes(UTF_8));
          return (int) (crc.getValue() % 6);
        });

    assertThatThrownBy(
            () ->
                PLANS.apply(topic, Plan.kafkaDefault(6), policy.equals("compact") ? ALLOW : REFUSE))
        .hasMessageContainingAll("moves keys", "librdkafka", "--hash crc32");
    assertThat(PLANS.apply(topic, CRC, REFUSE).version()).isEqualTo(1);
  }

  @Test
  void aMirrorsOwnPlanMovesNothing() {
    for (Plan plan : List.of(range("key-2", "key-5"), SPREAD)) {
      String mirror = written(plan);

      assertThat(PLANS.apply(mirror, plan, REFUSE).version()).isEqualTo(1);
    }
  }

  @Test
  void spreadingAKeyThatLiesOnOnePartitionMovesIt() {
    String topic = written(Plan.kafkaDefault(6));

    assertThatThrownBy(() -> PLANS.apply(topic, SPREAD, REFUSE)).hasMessageContaining("moves keys");
  }

  @Test
  void deletedRecordsCannotTell() throws Exception {
    String topic = Topics.of(KAFKA).create("orders", 1);
    write(topic, key -> 0);
    try (Admin admin = Admin.create(KAFKA.clientConfig())) {
      admin
          .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(-1)))
          .all()
          .get();
    }

    assertThatThrownBy(() -> PLANS.apply(topic, Plan.kafkaDefault(1), REFUSE))
        .hasMessageContaining("cannot be told");
    assertThat(PLANS.apply(topic, Plan.kafkaDefault(1), ALLOW).version()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"value.user", "value.usr bigint", "value.user date"})
  void aSubKeyThatWouldFailSendsIsRefusedWhateverTheConsent(String subKey) {
    String first = written(Plan.kafkaDefault(6));
    String governed = written(Plan.kafkaDefault(6));
    PLANS.apply(governed, Plan.kafkaDefault(6), REFUSE);

    for (String topic : List.of(first, governed)) {
      for (Plan plan : List.of(SPREAD, TestPlans.spread("a key that is not there yet", 3, 6))) {
        assertThatThrownBy(() -> PLANS.apply(topic, plan.withSubKey(KeySpec.parse(subKey)), ALLOW))
            .hasMessageContainingAll("would fail", "offset");
      }
      assertThat(
              PLANS
                  .apply(topic, SPREAD.withSubKey(KeySpec.parse("value.user bigint")), ALLOW)
                  .plan()
                  .subKey())
          .isNotNull();
    }
  }

  @Test
  void bytesThatOnlyTheirProducerCanReadAreNoFault() {
    String topic = Topics.of(KAFKA).create("orders", 2);
    RawPlanTopic.write(KAFKA, topic, "\0\0\0\0\1\2ab", "value");
    Plan byField = Plan.hash(KeyHash.SQL, KeySpec.parse("tenant string, id long"), 2);

    assertThatThrownBy(() -> PLANS.apply(topic, byField, REFUSE))
        .hasMessageContainingAll("cannot be told", "deserializer");
    assertThat(PLANS.apply(topic, byField, ALLOW).version()).isEqualTo(1);
  }

  private static String written(Plan plan) {
    String topic = Topics.of(KAFKA).create("orders", 6);
    Router router = plan.router();
    write(topic, key -> router.partition(topic, key, key.getBytes(UTF_8), null, null));
    return topic;
  }

  private static void write(String topic, ToIntFunction<String> partition) {
    try (Producer<String, String> producer =
        new KafkaProducer<>(KAFKA.clientConfig(), new StringSerializer(), new StringSerializer())) {
      for (int i = 0; i < 400; i++) {
        String key = "key-" + (i % 2 == 0 ? 0 : i);
        var unused =
            producer.send(
                new ProducerRecord<>(
                    topic,
                    partition.applyAsInt(key),
                    key,
                    "{\"user\": " + (10_000_000_000L + i) + "}"));
      }
    }
  }
}
