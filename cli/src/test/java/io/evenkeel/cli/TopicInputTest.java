package io.evenkeel.cli;

import static io.evenkeel.cli.Traffic.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.evenkeel.avro.AvroSerde;
import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Progress;
import io.evenkeel.internals.TopicScan;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.LocalRegistry;
import io.evenkeel.local.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("broker")
class TopicInputTest {
  @Test
  void readsPartitionsInTurnAndStopsWhereTheTopicEndedAtTheStart() {
    Traffic topic = Traffic.create(20);
    topic.send(19_000, i -> topic.record(i % 19, new byte[1200]));
    List<Long> seen = new ArrayList<>();
    try (Producer<byte[], byte[]> writer = Traffic.producer(Map.of())) {
      Progress writeMore =
          (records, fraction) -> {
            IntStream.range(0, 20)
                .forEach(
                    p -> {
                      var unused = writer.send(topic.record(p, new byte[1]));
                    });
            writer.flush();
          };
      ClientSettings settings = ClientSettings.from(LocalKafka.shared().clientConfig());
      try (TopicScan scan =
          new TopicScan(settings, topic.topic(), IsolationLevel.READ_COMMITTED, false)) {
        scan.read(scan.held(20), writeMore, r -> seen.add(r.partition() * 1000L + r.offset()));
      }
    }
    assertThat(seen).isEqualTo(IntStream.range(0, 19_000).mapToObj(i -> (long) i).toList());
  }

  @Test
  void plansTheSameBytesHoweverFetchesArrive(@TempDir Path folder) throws IOException {
    Random random = new Random(1);
    Traffic topic = Traffic.create(10).sendKeys(150_000, i -> "key-" + random.nextInt(1 << 20));
    Path slow = Files.writeString(folder.resolve("slow.properties"), "receive.buffer.bytes=32768");
    String plan = "plan --partitions 16 --by range --out - --topic " + topic;
    CommandResult first = CommandResult.onBroker(plan).expect(0);
    assertThat(first.err()).contains("serialized");
    assertThat(CommandResult.onBroker(plan, "--command-config", slow).expect(0).out())
        .isEqualTo(first.out());
  }

  @Test
  void finishesAnEmptyTopic() {
    JsonNode analysis = analyze(Traffic.create(3));
    assertThat(analysis.at("/verdict/cause").asText()).isEqualTo("empty");
  }

  @Test
  void countsOnlyCommittedRecordsAndDoesNotWaitForAnOpenTransaction() {
    Traffic topic = Traffic.create(2);
    try (Producer<byte[], byte[]> producer =
        Traffic.producer(Map.of("transactional.id", topic.topic()))) {
      producer.initTransactions();
      for (String fate : List.of("commit", "abort", "open")) {
        producer.beginTransaction();
        IntStream.range(0, 10)
            .forEach(
                i -> {
                  var unused = producer.send(topic.record(i % 2, utf8(fate)));
                });
        producer.flush();
        if (fate.equals("commit")) {
          producer.commitTransaction();
        } else if (fate.equals("abort")) {
          producer.abortTransaction();
        }
      }
      assertThat(analyze(topic).at("/records/perPartition")).hasToString("[5,5]");
    }
  }

  @Test
  void finishesACompactedTopic() {
    try (LocalKafka kafka = LocalKafka.start(Map.of("log.cleaner.backoff.ms", "50"))) {
      Traffic topic =
          new Traffic(
              Topics.of(kafka)
                  .create(
                      "compacted",
                      1,
                      Map.of(
                          "cleanup.policy",
                          "compact",
                          "segment.ms",
                          "1",
                          "min.cleanable.dirty.ratio",
                          "0")));
      long hourAgo = System.currentTimeMillis() - 3_600_000;
      topic.send(
          kafka.clientConfig(),
          1000,
          i -> new ProducerRecord<>(topic.topic(), 0, hourAgo, utf8("k" + i % 10), new byte[1]));
      topic.send(
          kafka.clientConfig(),
          1,
          i -> new ProducerRecord<>(topic.topic(), utf8("tombstone"), null));
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () ->
                  assertThat(
                          CommandResult.of(
                                  "analyze --json --topic " + topic,
                                  "--bootstrap-server",
                                  kafka.bootstrapServers())
                              .json()
                              .at("/records/total")
                              .asLong())
                      .isEqualTo(11));
    }
  }

  @Test
  void readsTheNewestRecordsOfTheWholeTopicOrASpanOfTime() {
    Traffic topic = Traffic.create(3);
    long start = System.currentTimeMillis() - 3_600_000;
    // Ten a second: evenly for 90 seconds, and then all on partition 2.
    topic.send(
        1200,
        i ->
            new ProducerRecord<>(
                topic.topic(),
                i < 900 ? i % 3 : 2,
                start + i / 10 * 1000L,
                utf8("k"),
                new byte[1]));
    assertThat(analyze(topic, "--last", 205).at("/records/perPartition")).hasToString("[0,0,205]");
    assertThat(analyze(topic, "--last", 600).at("/records/perPartition"))
        .hasToString("[100,100,400]");
    assertThat(analyze(topic, "--since", "2h").at("/records/total").asLong()).isEqualTo(1200);
    assertThat(analyze(topic, "--since", "5m").at("/records/total").asLong()).isZero();
    assertThat(
            analyze(
                    topic,
                    "--since",
                    Instant.ofEpochMilli(start + 60_000),
                    "--until",
                    Instant.ofEpochMilli(start + 100_000))
                .at("/records/perPartition"))
        .hasToString("[100,100,200]");
  }

  @Test
  void joinsNoGroupWhateverTheSettingsSay(@TempDir Path folder) throws Exception {
    Traffic topic = Traffic.create(2).sendKeys(10, i -> "k" + i);
    Path config =
        Files.writeString(folder.resolve("c"), "group.id=" + topic + "\nenable.auto.commit=true");
    analyze(topic, "--command-config", config);
    CommandResult.onBroker("audit --topic " + topic, "--command-config", config).expect(0);
    try (Admin admin = Admin.create(LocalKafka.shared().clientConfig())) {
      assertThat(admin.listGroups().all().get())
          .noneMatch(group -> group.groupId().equals(topic.topic()));
    }
  }

  @Test
  void readsFieldsOfFramedAvroKeys() {
    Schema schema =
        SchemaBuilder.record("K").fields().requiredString("tenant").requiredInt("id").endRecord();
    Traffic topic = Traffic.create(4);
    try (LocalRegistry registry = LocalRegistry.start();
        var serde = AvroSerde.forKeys(registry.serdeConfig())) {
      topic.send(
          400,
          i ->
              topic.record(
                  null,
                  serde
                      .serializer()
                      .serialize(
                          topic.topic(),
                          new GenericRecordBuilder(schema)
                              .set("tenant", i % 2 == 0 ? "acme" : "t" + i)
                              .set("id", i)
                              .build())));
      assertThat(
              analyze(topic, "--key", "tenant", "--schema-registry-url", registry.url())
                  .at("/records/heaviestKeys/0/key")
                  .asText())
          .isEqualTo("acme");
    }
    assertThat(CommandResult.onBroker("analyze --key tenant --topic " + topic).refusal())
        .contains("--schema-registry-url", "deserializer");
  }

  private static JsonNode analyze(Traffic topic, Object... more) {
    return CommandResult.onBroker("analyze --json --topic " + topic, more).expect(0).json();
  }

  @Test
  void everyCommandLeavesOutAFewUnreadableKeysAndRefusesAMajority(@TempDir Path folder) {
    Traffic few = Traffic.create(2).sendKeys(100, i -> i % 10 == 0 ? "text" : "{\"id\":" + i + "}");
    Traffic most = Traffic.create(2).sendKeys(100, i -> i % 10 > 3 ? "text" : "{\"id\":" + i + "}");
    for (String command :
        List.of(
            "analyze",
            "plan --partitions 2 --out " + folder.resolve("plan.json"),
            "sample --target " + Traffic.create(2))) {
      assertThat(
              CommandResult.onBroker(command + " --topic " + few, "--key", "id bigint")
                  .expect(0)
                  .err())
          .contains("10 of 100 records do not fit", "leaves them out", "offset");
      assertThat(
              CommandResult.onBroker(command + " --topic " + most, "--key", "id bigint").refusal())
          .contains("60 of 100 records do not fit", "offset");
    }
  }

  @Test
  void aWrongKeySpecIsRefusedWithoutReadingALongTopic() {
    Traffic topic = Traffic.create(2).sendKeys(120_000, i -> "k" + i % 100);

    assertThat(CommandResult.onBroker("analyze --topic " + topic, "--key", "id bigint").refusal())
        .contains("200 of 200 records do not fit");
  }
}
