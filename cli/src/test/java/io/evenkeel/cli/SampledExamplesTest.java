package io.evenkeel.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.evenkeel.cli.demo.RunningTopology;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples that sample their input before they copy it. */
@Tag("broker")
class SampledExamplesTest {
  @TempDir Path state;
  private final Topics topics = Topics.of(LocalKafka.shared());
  private final String input = topics.create("input", 3);
  private final String output = topics.create("output", 12);

  @Test
  void rangeRepartitionFillsThePartitionsEvenlyAndInOrderAndResumesOnTheSameBounds() {
    send(1_200, i -> i == 0 ? null : "k" + (1_000 + i * 7 % 1_200));
    List<ConsumerRecord<String, String>> copied = run("range-repartition", 1_200);
    for (ConsumerRecord<String, String> record : copied) {
      int rank = record.key() == null ? 0 : Integer.parseInt(record.key().substring(1)) - 1_000;
      assertThat(record.partition()).as(record.key()).isEqualTo(rank / 100);
    }

    send(1_000, i -> "z" + i);
    run("range-repartition", 2_200);

    assertThat(topics.endOffsets(output)).containsOnly(100, 1_100).endsWith(1_100);
  }

  @Test
  void tenantLayoutPutsTwoOfTwentyFourEqualTenantsOnEachOfTwelvePartitions() {
    send(2_400, i -> order("t" + i % 24, i));

    List<ConsumerRecord<String, String>> copied = run("tenant-layout", 2_400);

    assertThat(partitionsBy(SampledExamplesTest::tenant, copied).values())
        .hasSize(24)
        .allMatch(partitions -> partitions.size() == 1);
    assertThat(topics.endOffsets(output)).containsOnly(200);
  }

  @Test
  void tenantLayoutGivesALargeTenantWhatItsLoadNeedsAndEachOfItsKeysOnePartition() {
    send(4_800, i -> i % 3 == 0 ? order("large", i % 1_200) : order("t" + i / 3 % 16, i));

    List<ConsumerRecord<String, String>> copied = run("tenant-layout", 4_800);

    Map<String, Set<Integer>> tenants = partitionsBy(SampledExamplesTest::tenant, copied);
    assertThat(tenants.remove("large")).hasSize(4);
    assertThat(tenants.values()).hasSize(16).allMatch(partitions -> partitions.size() == 1);
    assertThat(partitionsBy(ConsumerRecord::key, copied).values())
        .allMatch(partitions -> partitions.size() == 1);
  }

  private static String order(String tenant, int number) {
    return "{\"tenant\":\"%s\",\"order\":%d}".formatted(tenant, number);
  }

  private static String tenant(ConsumerRecord<String, String> record) {
    return record.key().split("\"", -1)[3];
  }

  private static Map<String, Set<Integer>> partitionsBy(
      Function<ConsumerRecord<String, String>, String> what,
      List<ConsumerRecord<String, String>> records) {
    return records.stream().collect(groupingBy(what, mapping(ConsumerRecord::partition, toSet())));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A lost record fails the test's assertions.
  private void send(int records, IntFunction<String> key) {
    StringSerializer text = new StringSerializer();
    try (Producer<String, String> producer =
        new KafkaProducer<>(LocalKafka.shared().clientConfig(), text, text)) {
      for (int i = 0; i < records; i++) {
        producer.send(new ProducerRecord<>(input, key.apply(i), "value"));
      }
    }
  }

  private List<ConsumerRecord<String, String>> run(String example, int expected) {
    RunningTopology runner = Examples.command(example, input, output, null, state).start();
    try (runner) {
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> Arrays.stream(topics.endOffsets(output)).sum() >= expected);
    }
    StringDeserializer text = new StringDeserializer();
    List<ConsumerRecord<String, String>> copied = topics.read(output, text, text);
    assertThat(copied).hasSize(expected);
    return copied;
  }
}
