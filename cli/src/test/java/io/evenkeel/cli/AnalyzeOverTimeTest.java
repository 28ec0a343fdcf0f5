package io.evenkeel.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.plan.Plan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code analyze} knows of a topic's past, its plan and its readers. */
@Tag("broker")
class AnalyzeOverTimeTest {
  @Test
  void fiveMinutesOfSurgeAreNotAveragedIntoFiveCalmHours(@TempDir Path folder) throws IOException {
    Path page = folder.resolve("page.html");

    JsonNode analysis = analyze(Tenants.create().surge(), "--html", page);

    assertThat(analysis.at("/verdict/cause").asText()).isEqualTo("hot-key");
    assertThat(analysis.at("/records/total").asLong()).isBetween(4500L, 6500L);
    assertThat(analysis.get("olderSkew").asDouble()).isLessThan(1.2);
    assertThat(analysis.at("/verdict/next").asText())
        .startsWith("evenkeel rebalance ")
        .contains("--spread acme");
    assertThat(Files.readString(page))
        .contains("Partitions over time")
        .containsPattern("<rect class='over'[^>]*><title>Partition \\d+ from ");
  }

  @Test
  void tenantsThatBurstInTurnAreAllNamedAndCured() {
    Tenants orders = Tenants.governed();
    List<String> tenants = IntStream.range(0, 8).mapToObj(i -> "burster-" + i).toList();
    for (int turn = 0; turn < 16; turn++) {
      orders.send(Map.of(), 3000, 80 - 5 * turn, 75 - 5 * turn, tenants.get(turn % 8));
    }

    JsonNode analysis = analyze(orders);

    assertThat(analysis.at("/verdict/cause").asText()).isEqualTo("bursts");
    assertThat(analysis.get("bursts").findValuesAsText("key"))
        .containsExactlyInAnyOrderElementsOf(tenants);
    CommandResult.of(analysis.at("/verdict/next").asText().replace("evenkeel ", "")).expect(0);
    assertThat(orders.active().rules()).hasSize(8);
    assertThat(Tenants.moved(Plan.kafkaDefault(12), orders.active())).isZero();
    assertThat(analyze(orders).at("/verdict/cause").asText()).isEqualTo("too-early");
  }

  @Test
  void aSurgeThatIsOverIsNamedButNeedsNoCure() {
    Tenants orders =
        Tenants.create()
            .send(Map.of(), 20_000, 300, 290, "acme")
            .send(Map.of(), 30_000, 290, 0, null);

    JsonNode verdict = analyze(orders).get("verdict");

    assertThat(verdict.get("cause").asText()).isEqualTo("even");
    assertThat(verdict.get("message").asText())
        .contains("Hot earlier: “acme”")
        .doesNotContain("not needed");
    assertThat(verdict.get("next").isNull()).isTrue();
  }

  @Test
  void writersThatNameTheirPartitionsAreFoundOnAnEvenTopic() {
    Tenants orders = Tenants.governed();
    orders
        .traffic()
        .send(
            6000,
            i ->
                orders
                    .traffic()
                    .record(
                        Math.abs(("tenant-" + i).hashCode() % 12), Traffic.utf8("tenant-" + i)));

    JsonNode analysis = analyze(orders);

    assertThat(analysis.at("/plan/writers").asText()).isEqualTo("bypass");
    assertThat(analysis.at("/verdict/message").asText())
        .contains("Spring Cloud Stream's hashCode", "partition-key-expression");
    assertThat(analysis.at("/verdict/next").asText()).startsWith("evenkeel audit");
  }

  @Test
  void aGrownTopicIsReportedAndItsNextCommandUsesThePartitions() {
    Tenants orders = Tenants.governed();
    Traffic.topics().grow(orders.toString(), 16);
    orders.send(orders.following(), 30_000, 5, 0, null);

    JsonNode verdict = analyze(orders).get("verdict");

    assertThat(verdict.get("message").asText()).contains("has grown to 16");
    CommandResult.of(verdict.get("next").asText().replace("evenkeel ", "")).expect(0);
    assertThat(Tenants.moved(Plan.kafkaDefault(12), orders.active())).isBetween(350L, 650L);
  }

  @Test
  void aCompactedTopicIsGivenNoCommandThatMovesKeys() {
    Tenants orders =
        new Tenants(Traffic.create(12, Map.of("cleanup.policy", "compact")), new Random(1))
            .send(Map.of(), 6000, 5, 0, "acme");

    JsonNode verdict = analyze(orders).get("verdict");

    assertThat(verdict.get("message").asText()).contains("acme", "compacted");
    assertThat(verdict.get("next").isNull()).isTrue();
  }

  @Test
  void evenPartitionsOnUnevenConsumersAreNamed() {
    Traffic topic = Traffic.create(3).sendKeys(9000, i -> "key-" + i);
    Map<String, Object> config = LocalKafka.shared().clientConfig();
    config.putAll(
        Map.of(
            "group.id",
            "billing-" + topic,
            "enable.auto.commit",
            false,
            "heartbeat.interval.ms",
            200));
    try (KafkaConsumer<byte[], byte[]> one =
            new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        KafkaConsumer<byte[], byte[]> other =
            new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      List<KafkaConsumer<byte[], byte[]>> members = List.of(one, other);
      members.forEach(member -> member.subscribe(List.of(topic.topic())));
      await()
          .pollInSameThread()
          .atMost(Duration.ofMinutes(1))
          .until(
              () -> {
                members.forEach(member -> member.poll(Duration.ofMillis(50)));
                return one.assignment().size() * other.assignment().size() == 2;
              });
      one.commitSync(Map.of(one.assignment().iterator().next(), new OffsetAndMetadata(1000)));

      JsonNode analysis = analyze(topic);

      assertThat(analysis.at("/groups/0/lag").asLong()).isEqualTo(8000);
      assertThat(analysis.at("/verdict/cause").asText()).isEqualTo("uneven-consumers");
    }
  }

  private static JsonNode analyze(Object topic, Object... more) {
    return CommandResult.onBroker("analyze --json --topic " + topic, more).expect(0).json();
  }
}
