package io.evenkeel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.topic.PlanTopic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One jar, on the oldest and newest of the Kafka releases and JVMs that it supports. */
@Tag("broker")
class SmokeIT {
  private static final LocalKafka KAFKA = LocalKafka.shared();
  private static final Topics TOPICS = Topics.of(KAFKA);
  private static final List<String> WORDS =
      IntStream.rangeClosed('a', 'z').mapToObj(Character::toString).toList();

  private static String table;
  private static String words;

  /** The table first, so that each row is older than the word that looks it up. */
  @BeforeAll
  static void fill() {
    table = filled("table");
    words = filled("words");
  }

  @ParameterizedTest
  @CsvSource({"V3_9, 17", "V4_0, 17", "V4_4, 17", "V3_9, 25", "V4_0, 25", "V4_4, 25"})
  void theJarWorks(KafkaRelease release, int java, @TempDir Path folder) throws Exception {
    Jvm jvm =
        Jvm.find(java)
            .orElseGet(() -> abort("No Java %1$d was found; set JAVA_%1$d_HOME.".formatted(java)));
    String hashed = TOPICS.create("hashed", 7);
    String spread = TOPICS.create("spread", 8);
    String counted = TOPICS.create("counted", 3);
    String joined = TOPICS.create("joined", 5);
    Path log = folder.resolve("smoke.log");

    Process smoke =
        jvm.start(
            release,
            Smoke.class,
            log,
            KAFKA.bootstrapServers(),
            hashed,
            spread,
            words,
            table,
            counted,
            joined);
    try (PlanTopic plans = PlanTopic.open(KAFKA.clientConfig())) {
      await()
          .atMost(Duration.ofMinutes(3))
          .pollInterval(Duration.ofMillis(300))
          .until(
              () ->
                  !smoke.isAlive()
                      || (plans.proposal(hashed).isPresent()
                          && records(counted) + records(joined) == 2L * WORDS.size()));
      assertThat(smoke.isAlive()).as(Files.readString(log)).isTrue();
    } finally {
      smoke.destroyForcibly().waitFor();
    }

    long records = Smoke.THREADS * Smoke.RECORDS_PER_THREAD;
    assertThat(Files.readAllLines(log))
        .contains("Kafka " + release.version() + " on Java " + java, "Counted " + records);
    assertThat(TOPICS.endOffsets(hashed)).containsExactly(0, 2, 2, 2, 0, 0, 0);
    assertThat(LongStream.of(TOPICS.endOffsets(spread)).limit(8).filter(count -> count > 0))
        .hasSize(4)
        .allSatisfy(count -> assertThat(count).isCloseTo(records / 4, withinPercentage(5)));
    assertThat(TOPICS.endOffsets(spread)).hasSize(9).endsWith(1);
    assertThat(read(counted).stream().sorted(Comparator.comparing(ConsumerRecord::key)))
        .isSortedAccordingTo(Comparator.comparingInt(ConsumerRecord::partition))
        .extracting(ConsumerRecord::key)
        .isEqualTo(WORDS);
    assertThat(TOPICS.endOffsets(counted)).containsExactlyInAnyOrder(8, 9, 9);
    assertThat(read(joined))
        .allSatisfy(
            record -> {
              Key key = Key.of(StreamsSmoke.SPEC, record.key());
              assertThat(record.value()).isEqualTo("row of " + record.key());
              assertThat(record.partition()).isEqualTo(KeyHash.SQL.partition(key, 5));
            });
  }

  private static String filled(String prefix) {
    String topic = TOPICS.create(prefix, 3);
    try (Producer<String, String> producer =
        new KafkaProducer<>(KAFKA.clientConfig(), new StringSerializer(), new StringSerializer())) {
      for (String word : WORDS) {
        var unused = producer.send(new ProducerRecord<>(topic, word, "row of " + word));
      }
    }
    return topic;
  }

  private static long records(String topic) {
    return LongStream.of(TOPICS.endOffsets(topic)).sum();
  }

  private static List<ConsumerRecord<String, String>> read(String topic) {
    return TOPICS.read(topic, new StringDeserializer(), new StringDeserializer());
  }
}
