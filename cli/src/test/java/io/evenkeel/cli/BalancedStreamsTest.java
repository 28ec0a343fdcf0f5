package io.evenkeel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.cli.demo.RunningTopology;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.sample.Strategy;
import io.evenkeel.topic.PlanTopic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.state.Stores;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The command line beside a running {@code balance}: the example, steering and growth. */
@Tag("broker")
class BalancedStreamsTest {
  private static final Serde<String> STRINGS = Serdes.String();
  private static final List<String> KEYS =
      IntStream.range(0, 200).mapToObj(k -> "key-" + k).toList();

  private final LocalKafka kafka = LocalKafka.shared();
  private final Topics topics = Topics.of(kafka);
  private final String input = topics.create("in", 4);
  private final String output = topics.create("out", 4);
  private final String planTopic = input + "-plans";
  private final List<String> expected = new ArrayList<>();
  @TempDir private Path state;
  private int rounds;

  @Test
  void steersTheExampleAndGrowsItWithOneRestart() {
    String shuffle;
    try (RunningTopology running = Examples.command("deltas", input, output, null, state).start()) {
      sendAndAwait(running);
      shuffle = shuffle();
      assertThat(run("plans", "list").out()).contains(shuffle);
      int elsewhere = (partitionOf("key-7") + 1) % 4;

      assertThat(run("rebalance", "--target", shuffle, "--pin", "key-7=" + elsewhere).out())
          .contains("Measured on 200 records", "Nothing has changed", "--keep-order");
      assertThat(run("rebalance", "--target", shuffle, "--spread", "key-7", "--allow-moves").err())
          .contains("Isolate hot keys");
      assertThat(
              run("rebalance", "--target", shuffle, "--pin", "key-7=" + elsewhere, "--keep-order")
                  .status())
          .isZero();
      await(
          running,
          () -> {
            sendAndAwait(running);
            assertThat(partitionOf("key-7")).isEqualTo(elsewhere);
          });
      assertThat(run("plans", "prune", shuffle, "--keep", "1").out()).contains("prunes its own");
      assertThat(run("plans", "rollback", shuffle, "1", "--keep-order").status()).isZero();
      assertThat(run("rebalance", "--target", shuffle, "--partitions", "6", "--keep-order").err())
          .contains("Stop every instance");
      assertThat(topics.endOffsets(shuffle)).hasSize(4);
    }

    // As if an earlier run had been interrupted.
    topics.grow(shuffle, 6);
    assertThat(run("rebalance", "--target", shuffle, "--partitions", "6", "--keep-order").out())
        .contains(
            "-previous-changelog", "-deltas-moves-changelog", output, "Start the application");
    assertThat(run("rebalance", "--target", shuffle, "--partitions", "6", "--keep-order").status())
        .isZero();

    try (RunningTopology running = Examples.command("deltas", input, output, null, state).start()) {
      awaitUseOfSix(running);
    }
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"classic", "streams"})
  void growsLiveWithItsInput(String protocol) {
    StreamsBuilder builder = new StreamsBuilder();
    io.evenkeel.streams.Evenkeel.balance(
            builder.stream(input, Consumed.with(STRINGS, STRINGS)),
            Strategy::hash,
            Repartitioned.as("deltas"))
        .aggregate(
            () -> "0||",
            (key, value, last) -> {
              String[] parts = last.split("\\|", -1);
              return Integer.parseInt(parts[0]) + 1 + "|" + parts[2] + "|" + value;
            },
            Materialized.<String, String>as(Stores.inMemoryKeyValueStore("deltas"))
                .withValueSerde(STRINGS))
        .toTaskPartitions(output, STRINGS);
    Properties config = new Properties();
    config.putAll(kafka.clientConfig());
    config.putAll(
        Map.of(
            "application.id",
            input + "-app",
            "state.dir",
            state.toString(),
            "processing.guarantee",
            "exactly_once_v2",
            "group.protocol",
            protocol,
            "evenkeel.sample.interval.ms",
            200,
            PlanTopic.TOPIC_CONFIG,
            planTopic));

    try (RunningTopology running = new RunningTopology(builder, config)) {
      sendAndAwait(running);
      String shuffle = shuffle();
      assertThat(run("rebalance", "--target", shuffle, "--partitions", "6").out())
          .contains("go on running", "--allow-moves");
      assertThat(run("rebalance", "--target", shuffle, "--partitions", "6", "--keep-order").err())
          .contains("No plan governs the input");

      assertThat(
              run("rebalance", "--target", shuffle, "--partitions", "6", "--allow-moves").status())
          .isZero();

      awaitUseOfSix(running);
    }
  }

  private void awaitUseOfSix(RunningTopology running) {
    await(
        running,
        () -> {
          sendAndAwait(running);
          assertThat(results().stream().map(ConsumerRecord::partition).distinct()).hasSize(6);
        });
  }

  private void sendAndAwait(RunningTopology running) {
    rounds++;
    try (Producer<String, String> producer =
        new KafkaProducer<>(kafka.clientConfig(), STRINGS.serializer(), STRINGS.serializer())) {
      for (String key : KEYS) {
        var unused = producer.send(new ProducerRecord<>(input, key, "v" + rounds));
        expected.add(
            "%s=%d|%s|v%d".formatted(key, rounds, rounds == 1 ? "" : "v" + (rounds - 1), rounds));
      }
    }
    await(running, () -> assertThat(results().size()).isGreaterThanOrEqualTo(expected.size()));
    assertThat(
            results().stream().map(result -> result.key() + "=" + result.value()).sorted().toList())
        .isEqualTo(expected.stream().sorted().toList());
  }

  private static void await(RunningTopology running, ThrowingRunnable assertions) {
    Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(250))
        .failFast(() -> running.stopped().getNow(false))
        .untilAsserted(assertions);
  }

  private int partitionOf(String key) {
    return results().stream()
        .filter(result -> result.key().equals(key) && result.value().startsWith(rounds + "|"))
        .findAny()
        .orElseThrow()
        .partition();
  }

  private List<ConsumerRecord<String, String>> results() {
    return topics.read(output, STRINGS.deserializer(), STRINGS.deserializer());
  }

  private String shuffle() {
    try (PlanTopic plans = PlanTopic.open(kafka.clientConfig(), planTopic)) {
      return plans.names().first();
    }
  }

  private CommandResult run(String... arguments) {
    return CommandResult.onBroker(String.join(" ", arguments), "--plan-topic", planTopic);
  }
}
