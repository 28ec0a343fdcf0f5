package io.evenkeel.cli;

import static io.evenkeel.cli.Traffic.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToIntFunction;
import java.util.zip.CRC32;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("broker")
class AuditTest {
  @ParameterizedTest
  @CsvSource({"15, 20000, 2000", "2, 20000, 2000", "15, 250000, 1000000"})
  void tellsTheSharesOfMixedWriters(int partitions, int records, int keys) {
    Traffic topic = Traffic.create(partitions);
    Random random = new Random(1);
    topic.send(
        records,
        i -> {
          byte[] key = utf8("key-" + (int) Math.pow(keys, random.nextDouble()));
          return topic.record(i % 25 < 2 ? crc(key, partitions) : null, key);
        });
    JsonNode audit = audit(topic).expect(1).json();
    assertThat(audit.get("writers").findValuesAsText("rule")).containsExactly("murmur2", "crc32");
    assertThat(audit.at("/writers/0/share").asDouble()).isCloseTo(0.92, within(0.01));
    assertThat(audit.at("/writers/1/share").asDouble()).isCloseTo(0.08, within(0.01));
    assertThat(audit.at("/splitKeys/0/partitions")).hasSize(2);
    assertThat(audit.get("splitKeys").findValuesAsText("key"))
        .as("a heavy split key")
        .containsAnyOf("key-1", "key-2", "key-3");
    assertThat(causes(audit)).containsExactly("mixed-writers");
  }

  @Test
  void listsAKeyWithTheRuleOfEachPartition() {
    Traffic topic = Traffic.create(15);
    topic.send(2, i -> topic.record(i == 0 ? null : 9, utf8("TT0124")));
    assertThat(CommandResult.onBroker("audit --topic " + topic).expect(1).out())
        .contains("TT0124  9 (crc32), 10 (murmur2)", "Cannot tell", "too few keys");
  }

  @Test
  void findsOneStrayRecordAmongMoreThanItSamples() {
    Traffic topic = Traffic.create(4).sendKeys(200_000, i -> "key-" + i);
    assertThat(audit(topic).expect(0).json().at("/writers/0/rule").asText()).isEqualTo("murmur2");
    byte[] key = utf8("stray");
    topic.send(1, i -> topic.record((Utils.toPositive(Utils.murmur2(key)) + 1) % 4, key));
    assertThat(CommandResult.onBroker("audit --topic " + topic).expect(1).out())
        .contains("stray  partition");
  }

  @Test
  void namesNoRuleForRandomPlacement() {
    Traffic topic = Traffic.create(12);
    Random random = new Random(2);
    topic.send(5000, i -> topic.record(random.nextInt(12), utf8("key-" + i % 700)));
    JsonNode audit = audit(topic).expect(1).json();
    assertThat(audit.get("writers")).isEmpty();
    assertThat(causes(audit)).containsExactly("unknown-writer");
  }

  @ParameterizedTest
  @CsvSource({"sql, sql(string)", "rdd, rdd(string)"})
  void recognisesSparksHashes(String hash, String rule) {
    Traffic topic = Traffic.create(12);
    Map<String, Object> spark =
        Map.of(
            "partitioner.class", "io.evenkeel.producer.SparkHashPartitioner",
            "evenkeel.hash", hash,
            "evenkeel.key", "key string");
    topic.send(spark, 1000, i -> topic.record("customer-" + 7919 * i));
    assertThat(audit(topic).expect(0).json().at("/writers/0/rule").asText()).isEqualTo(rule);
  }

  @ParameterizedTest
  @CsvSource({"6, 12", "5, 7"})
  void recognisesAnEarlierPartitionCount(int before, int after) {
    Traffic topic = Traffic.create(before).sendKeys(3000, i -> "key-" + i % 500);
    Traffic.topics().grow(topic.topic(), after);
    topic.sendKeys(1000, i -> "key-" + i % 500);
    JsonNode audit = audit(topic).expect(1).json();
    assertThat(audit.at("/writers/0/partitions").asInt()).isEqualTo(before);
    assertThat(audit.at("/writers/0/share").asDouble()).isCloseTo(0.75, within(0.01));
    assertThat(causes(audit)).containsExactly("earlier-partition-count");
  }

  @Test
  void recognisesAChangedSchemaIdButNotInLongs() {
    Traffic framed = Traffic.create(6);
    framed.send(400, i -> framed.record(null, frame(7 + i / 200, "tenant-" + i % 200)));
    JsonNode audit = audit(framed).expect(1).json();
    assertThat(causes(audit)).containsExactly("changed-schema-id");
    assertThat(audit.get("schemaIds")).hasToString("[7,8]");

    Traffic longs = Traffic.create(6);
    longs.send(400, i -> longs.record(null, bytesOf(((7L + i / 200) << 24) + i % 200)));
    audit(longs).expect(0);
  }

  @Test
  void recognisesTheActivePlanAndWritersThatIgnoreIt(@TempDir Path folder) {
    Traffic topic = Traffic.create(6);
    Path plan = folder.resolve("plan.json");
    CommandResult.of("plan --partitions 6 --by hash --spread hot=3 --out", plan).expect(0);
    CommandResult.onBroker("apply --target " + topic, "--plan", plan).expect(0);
    Map<String, Object> governed =
        Map.of(
            "partitioner.class",
            "io.evenkeel.producer.PlanPartitioner",
            "evenkeel.topics",
            topic.topic());
    topic.send(governed, 2000, i -> topic.record(i % 2 == 0 ? "hot" : "key-" + i));
    assertThat(audit(topic).expect(0).json().at("/writers/0/rule").asText()).isEqualTo("plan-v1");
    assertThat(
            CommandResult.onBroker("audit --json --topic " + topic + " --with " + topic)
                .expect(1)
                .json()
                .at("/join/possible")
                .asBoolean())
        .isFalse();

    topic.send(500, i -> topic.record(crc(utf8("key-" + i), 6), utf8("key-" + i)));
    JsonNode audit = audit(topic).expect(1).json();
    assertThat(audit.get("writers").findValuesAsText("rule")).containsExactly("plan-v1", "crc32");
    assertThat(causes(audit)).contains("plan-not-followed");
  }

  @Test
  void saysWhetherTwoTopicsCanBeJoined() {
    Traffic orders = Traffic.create(6).sendKeys(600, i -> "" + i % 200);
    Traffic python = Traffic.create(6);
    python.send(200, i -> python.record(crc(utf8("" + i), 6), utf8("" + i)));
    Traffic longs = Traffic.create(6);
    longs.send(200, i -> longs.record(null, bytesOf(i)));

    assertThat(join(orders, Traffic.create(6).sendKeys(100, i -> "" + i), 0)).isEmpty();
    assertThat(join(orders, python, 1)).containsExactly("rules-differ", "keys-apart");
    assertThat(join(orders, longs, 1)).containsExactly("encodings-differ");
    assertThat(join(orders, Traffic.create(4), 1)).containsExactly("partition-counts-differ");
  }

  @Test
  void aJoinNeedsAKeyInBothTopics() {
    Traffic ids = Traffic.create(6).sendKeys(200, i -> "" + i);

    assertThat(join(ids, Traffic.create(6).sendKeys(200, i -> "{\"id\":" + i + "}"), 1))
        .containsExactly("encodings-differ");
    assertThat(
            CommandResult.onBroker(
                    "audit --topic "
                        + ids
                        + " --with "
                        + Traffic.create(6).sendKeys(200, i -> "id-" + i))
                .expect(1)
                .out())
        .contains("Cannot tell whether", "No key that was followed is in both");
  }

  @Test
  void readsNoGrowthIntoAWriterThatItDoesNotKnow() {
    List<ToIntFunction<String>> writers =
        List.of(
            key -> (int) (Integer.toUnsignedLong(key.hashCode()) % 12),
            key -> Math.floorMod(Utils.murmur2(utf8(key)), 12),
            key -> key.compareTo("5") < 0 ? 0 : Utils.toPositive(Utils.murmur2(utf8(key))) % 12);
    List<String> keys =
        new Random(1).longs(3000, 0, Long.MAX_VALUE).mapToObj(Long::toString).sorted().toList();
    for (ToIntFunction<String> writer : writers) {
      Traffic topic = Traffic.create(12);
      topic.send(3000, i -> topic.record(writer.applyAsInt(keys.get(i)), utf8(keys.get(i))));

      JsonNode audit = audit(topic).expect(1).json();

      assertThat(causes(audit)).containsExactly("unknown-writer");
      assertThat(audit.get("writers")).isEmpty();
    }
  }

  @Test
  void aHashOverFewerPartitionsIsNoProofOfGrowth() {
    Traffic topic = Traffic.create(12);
    topic.send(3000, i -> topic.record(crc(utf8("key-" + i), 5), utf8("key-" + i)));

    assertThat(causes(audit(topic).expect(1).json())).containsExactly("fewer-partitions");
  }

  @Test
  void librdkafkaMayDealEmptyKeys() {
    Traffic topic = Traffic.create(6);
    topic.send(
        1000,
        i ->
            i % 5 == 0
                ? topic.record(i % 6, new byte[0])
                : topic.record(crc(utf8("key-" + i), 6), utf8("key-" + i)));

    assertThat(CommandResult.onBroker("audit --topic " + topic).expect(0).out())
        .contains("100.0%  crc32", "--hash crc32")
        .doesNotContain("several partitions");
  }

  @Test
  void streamsPlacesAWindowByItsInnerKey() {
    Traffic topic = Traffic.create(6);
    topic.send(
        1000,
        i -> {
          byte[] inner = utf8("key-" + i % 100);
          return topic.record(
              Utils.toPositive(Utils.murmur2(inner)) % 6,
              ByteBuffer.allocate(inner.length + 8)
                  .put(inner)
                  .putLong(60_000L * (i / 100))
                  .array());
        });

    assertThat(audit(topic).expect(0).json().at("/writers/0/rule").asText())
        .isEqualTo("streams-window");
  }

  @Test
  void takesAPlanFile(@TempDir Path folder) {
    Path plan = folder.resolve("plan.json");
    CommandResult.of("plan --partitions 6 --isolate key-1 --out", plan).expect(0);
    Traffic topic = Traffic.create(6);
    topic.send(
        Map.of(
            "partitioner.class",
            "io.evenkeel.producer.PlanPartitioner",
            "evenkeel.plan.file",
            plan.toString()),
        500,
        i -> topic.record("key-" + i));

    assertThat(
            CommandResult.onBroker("audit --json --topic " + topic, "--plan", plan)
                .expect(0)
                .json()
                .at("/writers/0/rule")
                .asText())
        .isEqualTo("plan-file");
    audit(topic).expect(1);
  }

  @Test
  void oneKeyNamesNoWriter() {
    assertThat(
            CommandResult.onBroker("audit --topic " + Traffic.create(6).sendKeys(500, i -> "only"))
                .expect(0)
                .out())
        .contains("Cannot tell")
        .doesNotContain("100.0%");
  }

  @Test
  void findsNothingWrongWithNoKeys() {
    Traffic topic = Traffic.create(3);
    topic.send(10, i -> new ProducerRecord<>(topic.topic(), new byte[1]));
    assertThat(CommandResult.onBroker("audit --topic " + topic).expect(0).out())
        .contains("10 with no key", "nothing to audit");
  }

  private static CommandResult audit(Traffic topic) {
    return CommandResult.onBroker("audit --json --topic " + topic);
  }

  private static List<String> join(Traffic one, Traffic other, int status) {
    return causes(
        CommandResult.onBroker("audit --json --topic " + one + " --with " + other)
            .expect(status)
            .json()
            .get("join"));
  }

  private static List<String> causes(JsonNode audit) {
    return audit.get("findings").findValuesAsText("cause");
  }

  private static Integer crc(byte[] key, int partitions) {
    CRC32 crc = new CRC32();
    crc.update(key);
    return (int) (crc.getValue() % partitions);
  }

  private static byte[] bytesOf(long number) {
    return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
  }

  private static byte[] frame(int schemaId, String body) {
    return ByteBuffer.allocate(5 + body.length())
        .put((byte) 0)
        .putInt(schemaId)
        .put(utf8(body))
        .array();
  }
}
