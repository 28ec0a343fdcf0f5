package io.evenkeel.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.evenkeel.cli.demo.RunningTopology;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("broker")
class OperatorExamplesTest {
  private static final long MINUTE = 60_000;
  private static final long THEN = (System.currentTimeMillis() / MINUTE - 60) * MINUTE;

  private final LocalKafka kafka = LocalKafka.shared();
  private final Topics topics = Topics.of(kafka);
  private final String input = topics.create("in", 2);
  private final String output = topics.create("out", 3);
  private final Producer<String, String> producer =
      new KafkaProducer<>(kafka.clientConfig(), new StringSerializer(), new StringSerializer());
  @TempDir private Path state;
  private String table;

  @AfterEach
  void closeProducer() {
    producer.close();
  }

  @Test
  void wordCountResumesWhereItStopped() {
    send(input, 0, THEN, null, " to be\tor  not\nto be ");
    send(input, 1, THEN, null, null);
    runUntil(
        "word-count",
        () -> assertThat(counts()).isEqualTo(Map.of("to", 2L, "be", 2L, "or", 1L, "not", 1L)));

    send(input, 1, THEN, null, "be Be");
    runUntil("word-count", () -> assertThat(counts()).containsKey("Be"));

    assertThat(counts()).containsEntry("to", 2L).containsEntry("be", 3L);
  }

  @Test
  void skewJoinSpreadsTheHotKeyWhereverItLies() {
    table = topics.create("rows", 4);

    List<String> expected = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      String key = i % 5 == 0 ? "cold" + i : "hot";
      send(table, null, THEN, key, "row of " + key);
      send(input, i % 2, THEN + 1, key, "v" + i);
      expected.add(key + "=v" + i + "|row of " + key);
    }
    send(input, 0, THEN + 1, "unknown", "");

    runUntil("skew-join", () -> assertThat(lines()).containsExactlyInAnyOrderElementsOf(expected));

    assertThat(Arrays.stream(topics.endOffsets(output))).allMatch(n -> n > 80 && n < 120);
  }

  @Test
  void sortedWindowsOrdersAMinuteAcrossPartitions() {
    List<String> keys = List.of("f", "b", "e", "a", "d", "c");
    for (int i = 0; i < keys.size(); i++) {
      send(input, i % 2, THEN + i, keys.get(i), "");
    }
    send(input, 0, THEN + 2 * MINUTE, "a", "next");
    send(input, 1, THEN + 2 * MINUTE, "f", "next");

    runUntil(
        "sorted-windows",
        () ->
            assertThat(lines())
                .filteredOn(line -> line.endsWith("="))
                .containsExactly("a=", "b=", "c=", "d=", "e=", "f="));

    assertThat(topics.endOffsets(output)).doesNotContain(0);
    assertThat(topics.endOffsets(output + "-late")).containsOnly(0);
  }

  @Test
  void coPartitionedJoinFollowsThePlansAndStopsAtAMisplacedKey() {
    table = topics.create("rows", 2);

    KeySpec spec = KeySpec.parse("key string");
    try (PlanTopic plans = PlanTopic.open(kafka.clientConfig(), input + "-plans")) {
      for (String topic : List.of(input, table)) {
        plans.apply(topic, Plan.range(spec, List.of(Key.of(spec, "m"))), Moves.REFUSE);
      }
    }
    for (String key : List.of("a", "b", "y", "z")) {
      int partition = key.compareTo("m") < 0 ? 0 : 1;
      send(table, partition, THEN, key, "row");
      send(input, partition, THEN + 1, key, "v");
    }

    producer.flush();
    ExampleCommand command = Examples.command("co-partitioned-join", input, output, table, state);
    try (RunningTopology running = command.start()) {
      await(() -> assertThat(lines()).containsOnly("a=v|row", "b=v|row", "y=v|row", "z=v|row"));
      send(input, 0, THEN + 2, "z", "v");

      assertThatExceptionOfType(KafkaException.class)
          .isThrownBy(() -> command.await(running))
          .withMessageStartingWith(
              "The example co-partitioned-join stopped: The record at offset 2");
    }
  }

  @Test
  void customLayoutKeepsADomainTogether() {
    Stream.of("a.org", "b.org", "c.org", "d.org", "A.ORG")
        .flatMap(domain -> Stream.of("x@" + domain, "y@" + domain, "z@" + domain))
        .forEach(address -> send(input, null, THEN, address, ""));

    runUntil("custom-layout", () -> assertThat(lines()).hasSize(15));

    var partitionsByDomain =
        records().stream()
            .collect(
                groupingBy(
                    record -> record.key().substring(2).toLowerCase(Locale.ROOT),
                    mapping(ConsumerRecord::partition, toSet())));
    assertThat(partitionsByDomain.values()).hasSize(4).allMatch(set -> set.size() == 1);
    assertThat(partitionsByDomain.values().stream().distinct()).hasSizeGreaterThan(1);
  }

  @Test
  void saysWhatIsWrongWithTheOptions() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> start("wordcount"))
        .withMessageContainingAll("no example named 'wordcount'", "word-count");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> start("skew-join"))
        .withMessage("The example skew-join needs --table.");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Examples.command("word-count", input, input, null, state).start())
        .withMessageContaining("would read its own output");
    table = "missing";
    assertThatIllegalArgumentException()
        .isThrownBy(() -> start("skew-join"))
        .withMessageStartingWith("There is no topic missing at ");
  }

  private RunningTopology start(String name) {
    producer.flush();
    return Examples.command(name, input, output, table, state).start();
  }

  private void runUntil(String name, ThrowingRunnable assertions) {
    RunningTopology running = start(name);
    try (running) {
      await(assertions);
    }
  }

  private static void await(ThrowingRunnable assertions) {
    Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(250))
        .untilAsserted(assertions);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A lost record fails the test's assertions.
  private void send(String topic, Integer partition, long timestamp, String key, String value) {
    producer.send(new ProducerRecord<>(topic, partition, timestamp, key, value));
  }

  private List<ConsumerRecord<String, String>> records() {
    return topics.read(output, new StringDeserializer(), new StringDeserializer());
  }

  private List<String> lines() {
    return records().stream().map(record -> record.key() + "=" + record.value()).toList();
  }

  private Map<String, Long> counts() {
    Map<String, Long> counts = new HashMap<>();
    topics
        .read(output, new StringDeserializer(), new LongDeserializer())
        .forEach(record -> counts.put(record.key(), record.value()));
    return counts;
  }
}
