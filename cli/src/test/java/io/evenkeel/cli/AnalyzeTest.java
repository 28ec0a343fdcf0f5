package io.evenkeel.cli;

import static io.evenkeel.cli.Traffic.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("broker")
class AnalyzeTest {
  @TempDir Path folder;

  @Test
  void namesAKeyWithFewRecordsAndHalfTheBytes() {
    Traffic topic = Traffic.create(12);
    topic.send(
        60_000,
        i ->
            i % 100 == 0
                ? new ProducerRecord<>(topic.topic(), utf8("whale"), new byte[99 * 20 - 5])
                : new ProducerRecord<>(topic.topic(), utf8("k" + (100_000 + i)), new byte[13]));
    JsonNode analysis = CommandResult.onBroker("analyze --json --topic " + topic).expect(0).json();
    JsonNode whale = analysis.at("/bytes/heaviestKeys/0");
    assertThat(whale.get("key").asText()).isEqualTo("whale");
    assertThat(600L * 1980).isBetween(whale.get("atLeast").asLong(), whale.get("atMost").asLong());
    assertThat(analysis.at("/verdict/message").asText())
        .startsWith("The key “whale” has 50.0% of the bytes");
    assertThat(analysis.at("/verdict/next").asText()).contains("--spread whale --weigh bytes");
    assertThat(CommandResult.onBroker("analyze --max-skew 1.5 --topic " + topic).expect(1).err())
        .contains("above --max-skew 1.5");
    CommandResult.onBroker("analyze --max-skew 1.5 --weigh records --topic " + topic).expect(0);
  }

  @Test
  void predictsTheSkewThatProducingWithEachPlanThenGives() {
    Random random = new Random(1);
    List<String> keys =
        IntStream.range(0, 120_000)
            .mapToObj(i -> "key-" + (int) Math.pow(5e6, random.nextDouble()))
            .toList();
    Traffic source = Traffic.create(32).sendKeys(keys.size(), keys::get);
    JsonNode analysis = CommandResult.onBroker("analyze --json --topic " + source).expect(0).json();
    assertThat(analysis.at("/records/heaviestKeys/0/atMost"))
        .isNotEqualTo(analysis.at("/records/heaviestKeys/0/atLeast"));
    assertThat(analysis.get("strategies")).hasSize(7);
    for (JsonNode strategy : analysis.get("strategies")) {
      String name = strategy.get("name").asText();
      Traffic produced = source;
      if (!name.equals("kafka")) {
        Path plan = folder.resolve(name + ".json");
        String how = " --by " + name.replace("-", " --hot-keys ");
        CommandResult.onBroker("plan --partitions 32 --topic " + source + how, "--out", plan)
            .expect(0);
        Traffic target = Traffic.create(32);
        Map<String, Object> planned =
            Map.of(
                "partitioner.class",
                "io.evenkeel.producer.PlanPartitioner",
                "evenkeel.plan.file",
                plan.toString());
        produced = target.send(planned, keys.size(), i -> target.record(keys.get(i)));
      }
      long fullest =
          Arrays.stream(Traffic.topics().endOffsets(produced.topic())).max().orElseThrow();
      assertThat(strategy.at("/skew/records").asDouble())
          .as(name)
          .isCloseTo(32.0 * fullest / keys.size(), withinPercentage(2));
    }
  }

  @Test
  void tellsTheCausesApart() {
    assertThat(verdict(rows(9000, i -> "k" + i), "k").get("message").asText())
        .contains("Evenkeel is not needed");
    assertThat(cause(rows(9000, i -> i % 3 == 0 ? "hot" : "k" + i))).isEqualTo("hot-key");
    assertThat(cause(rows(9000, i -> i % 10 > 0 ? "hot" : "k" + i % 3))).isEqualTo("hot-key");
    assertThat(cause(rows(9000, i -> "k" + i % 5))).isEqualTo("too-few-keys");
    assertThat(cause(rows(9000, i -> "k" + i % 24))).isEqualTo("too-few-keys");
    assertThat(cause(rows(9000, i -> i % 20 == 0 ? "heavy" : "k" + i))).isEqualTo("collisions");
    assertThat(cause("k\n")).isEqualTo("empty");
    assertThat(cause("k,n\n" + ",1\n".repeat(1200))).isEqualTo("even");
  }

  @Test
  void seesAHashCollapseInATopicAndForeseesOneInAFile() {
    Traffic topic = Traffic.create(12);
    Map<String, Object> rdd =
        Map.of(
            "partitioner.class",
            "io.evenkeel.producer.SparkHashPartitioner",
            "evenkeel.hash",
            "rdd",
            "evenkeel.key",
            "id int");
    topic.send(rdd, 6000, i -> topic.record(null, ByteBuffer.allocate(4).putInt(12 * i).array()));
    JsonNode verdict =
        CommandResult.onBroker("analyze --json --topic " + topic).json().get("verdict");
    assertThat(verdict.get("cause").asText()).isEqualTo("collapsed-hash");
    assertThat(verdict.get("message").asText()).contains("multiples of 12");

    String file = rows(6000, i -> "" + 4 * (i * 7919 % 6000));
    assertThat(verdict(file, "k int").get("message").asText())
        .contains("Avoid Spark's rdd hash", "multiples of 4");
    assertThat(
            CommandResult.withInput(file, "analyze --file - --json --hash rdd --key", "k int")
                .json()
                .at("/verdict/cause")
                .asText())
        .isEqualTo("collapsed-hash");
  }

  @Test
  void blamesTheWriterWhenKafkasHashWouldBeEven() {
    Traffic topic = Traffic.create(4);
    topic.send(4000, i -> topic.record(i % 2 == 0 ? 1 : i / 2 % 4, utf8("key-" + i)));
    JsonNode verdict =
        CommandResult.onBroker("analyze --json --topic " + topic).json().get("verdict");
    assertThat(verdict.get("cause").asText()).isEqualTo("writer");
    assertThat(verdict.get("next").asText())
        .startsWith("evenkeel audit ")
        .contains("--topic " + topic);
  }

  @Test
  void saysThatNoPlanHelpsRecordsWithNoKey() {
    Traffic topic = Traffic.create(4);
    topic.send(100, i -> topic.record(0, null));
    assertThat(CommandResult.onBroker("analyze --topic " + topic).expect(0).out())
        .contains("100 with no key", "Most records have no key");
  }

  @Test
  void theNextCommandRunsAndEvensTheFile() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("keys.csv"), rows(9000, i -> i % 3 == 0 ? "hot" : "k" + i));
    String next =
        CommandResult.of("analyze --json --file", file).json().at("/verdict/next").asText();
    assertThat(
            CommandResult.of(next.replace("evenkeel ", "").replace("plan.json", "-"))
                .expect(0)
                .err())
        .contains("Skew 1.0");
  }

  @Test
  void warnsOfGrowingKeysAndNamesAnOrderThatWorks() {
    Random random = new Random(1);
    String flights =
        "date,origin\n"
            + rows(5000, i -> Instant.ofEpochSecond(60L * i) + ",A" + random.nextInt(200))
                .substring(2);
    assertThat(verdict(flights, "date timestamp, origin").get("message").asText())
        .contains("grow with time", "origin string, date timestamp");
    assertThat(verdict(flights, "origin").get("message").asText()).doesNotContain("grow");
    String plan = "plan --file - --partitions 12 --by range --out - --key";
    assertThat(CommandResult.withInput(flights, plan, "date timestamp").expect(0).err())
        .contains("grow with time");
    assertThat(CommandResult.withInput(flights, plan, "origin").expect(0).err())
        .doesNotContain("grow");

    Traffic topic = Traffic.create(4).sendKeys(4000, i -> "order-" + (10_000 + i));
    assertThat(
            CommandResult.onBroker("analyze --json --topic " + topic)
                .json()
                .get("growingKey")
                .asBoolean())
        .isTrue();
  }

  @Test
  void showsMarkupAndEscapeCodesAsTextAndBinaryKeysAsHex() throws IOException {
    Path page = folder.resolve("page.html");
    String file = rows(900, i -> i % 3 == 0 ? "\033[2J\233" : "<img src=x onerror='a()'>");
    CommandResult run = CommandResult.withInput(file, "analyze --file - --html", page).expect(0);
    assertThat(run.out()).contains("\\x1b[2J\\x9b", "<img src=x").doesNotContain("\033", "\233");
    assertThat(CommandResult.withInput(file, "analyze --file - --json").out())
        .doesNotContain("\033", "\233");
    assertThat(Files.readString(page))
        .contains("&lt;img src=x onerror=&#39;a()&#39;&gt;", "<svg")
        .doesNotContain("<img", "\033", "<script", "http:", "https:");

    Traffic topic = Traffic.create(2);
    topic.send(5, i -> topic.record(null, new byte[] {(byte) 0xff, 0, 1}));
    assertThat(CommandResult.onBroker("analyze --topic " + topic).out()).contains("0xff0001");
  }

  private static String rows(int count, IntFunction<String> row) {
    return IntStream.range(0, count).mapToObj(row).collect(Collectors.joining("\n", "k\n", "\n"));
  }

  private static String cause(String file) {
    return verdict(file, "k").get("cause").asText();
  }

  private static JsonNode verdict(String file, String key) {
    return CommandResult.withInput(file, "analyze --file - --json --key", key)
        .expect(0)
        .json()
        .get("verdict");
  }
}
