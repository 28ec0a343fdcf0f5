package io.evenkeel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.plan.Plan;
import io.evenkeel.producer.PlanPartitioner;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code apply} and {@code plans} show before they act, and what they leave behind. */
@Tag("broker")
class PublishingTest {
  @TempDir Path folder;

  @Test
  void aFirstPlanIsMeasuredAgainstWhereTheRecordsLie() throws IOException {
    Path crc = plan("--hash crc32");
    Tenants orders = Tenants.create().send(ofFile(crc), 3000, 5, 0, null);

    CommandResult refused =
        CommandResult.onBroker("apply --target " + orders, "--plan", plan("--hash kafka"))
            .expect(1);

    assertThat(refused.out())
        .contains("From crc32 hash")
        .containsPattern("Moves 9\\d\\.\\d% of the records")
        .doesNotContain("No key moves");
    assertThat(refused.err()).contains("librdkafka", "--hash crc32");
    assertThat(CommandResult.onBroker("apply --target " + orders, "--plan", crc).expect(0).out())
        .contains("No key moves.");
  }

  @Test
  void aMirrorsOwnPlanMovesNothing() throws IOException {
    Path own = plan("--hash sql --spread acme=4 --key", "key string");
    Tenants mirror = Tenants.create().send(ofFile(own), 3000, 5, 0, "acme");

    assertThat(CommandResult.onBroker("apply --target " + mirror, "--plan", own).expect(0).out())
        .contains("already lie where it puts them", "No key moves.");
  }

  @Test
  void aProposalIsPreviewedOnTheTrafficThatItWasMadeFor() {
    Tenants source = Tenants.create().send(Map.of(), 3000, 5, 0, "acme");
    Tenants target = Tenants.governed().send(Map.of(), 100, 5, 0, null);
    CommandResult.onBroker("sample --hot-keys spread --topic " + source + " --target " + target)
        .expect(0);

    assertThat(CommandResult.onBroker("apply --target " + target).expect(1).out())
        .contains("3,000 records of " + source, "spread acme on");
  }

  @Test
  void pruningKeepsTheNewestVersionsTheProposalAndPins() {
    String planTopic = "plans-" + UUID.randomUUID();
    Traffic orders = Traffic.create(12);
    try (PlanTopic plans = PlanTopic.open(LocalKafka.shared().clientConfig(), planTopic)) {
      IntStream.rangeClosed(1, 6)
          .forEach(n -> plans.apply(orders.topic(), Plan.kafkaDefault(n), Moves.ALLOW));
      plans.propose(orders.topic(), Plan.kafkaDefault(7));
      plans.pin("app", "orders", Plan.kafkaDefault(8));

      assertThat(
              CommandResult.onBroker("plans prune --keep 2 --plan-topic " + planTopic)
                  .expect(0)
                  .out())
          .contains("Deleted 4 versions of 1 name");

      assertThat(plans.versions(orders.topic()))
          .extracting(PlanVersion::version)
          .containsExactly(5, 6);
      assertThat(plans.proposal(orders.topic())).isPresent();
      assertThat(plans.pinned("app", "orders")).isPresent();
      assertThat(plans.apply(orders.topic(), Plan.kafkaDefault(9), Moves.ALLOW).version())
          .isEqualTo(7);
      assertThat(CommandResult.onBroker("plans prune --keep 0").refusal()).contains("1 or more");
    }
  }

  @Test
  void aMalformedJaasLineIsNotPrinted() throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("client.properties"),
            """
        security.protocol=SASL_PLAINTEXT
        sasl.mechanism=PLAIN
        sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required username="a" hunter2;
        """);

    assertThat(CommandResult.onBroker("plans list", "--command-config", config).refusal())
        .contains("sasl.jaas.config")
        .doesNotContain("hunter2");
  }

  @Test
  void aPlanFileIsReplacedWholeOrNotAtAll() throws IOException {
    Path file = plan("--hash kafka");
    Path old = Files.createLink(folder.resolve("old.json"), file);
    String before = Files.readString(file);

    CommandResult.of("plan --partitions 3 --out", file).expect(0);

    assertThat(old).as("the old file is never written to").hasContent(before);
    assertThat(Plan.read(file).partitions()).isEqualTo(3);
    assertThat(folder).isDirectoryNotContaining("glob:**/.evenkeel-*");
  }

  private Path plan(String options, Object... more) throws IOException {
    Path file = Files.createTempFile(folder, "plan", ".json");
    CommandResult.of("plan --partitions 12 --out " + file + " " + options, more).expect(0);
    return file;
  }

  private static Map<String, Object> ofFile(Path plan) {
    return Map.of(
        "partitioner.class", PlanPartitioner.class, "evenkeel.plan.file", plan.toString());
  }
}
