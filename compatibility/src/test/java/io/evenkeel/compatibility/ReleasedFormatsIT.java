package io.evenkeel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads what each release wrote, as {@link Freeze} recorded it. These files never change. */
@Tag("broker")
@ParameterizedClass
@ValueSource(strings = "0.1.0")
class ReleasedFormatsIT {
  private final Path release;

  ReleasedFormatsIT(String version) {
    release = Freeze.RELEASES.resolve(version);
  }

  @Test
  void plansPlaceEveryKeyAsBeforeAndSummariesOpenWhole() throws IOException {
    assertThat(StoredPlans.describe(release.resolve("plans")))
        .containsExactlyElementsOf(Files.readAllLines(release.resolve("plans.txt")));
  }

  @Test
  void thePlanTopicKeepsItsVersionsProposalAndPinnedCopy() throws Exception {
    LocalKafka kafka = LocalKafka.shared();
    Snapshot.restore(
        kafka, Freeze.PLAN_TOPIC, Files.readAllLines(release.resolve("plan-topic.tsv")));

    try (PlanTopic plans = PlanTopic.open(kafka.clientConfig(), Freeze.PLAN_TOPIC)) {
      assertThat(plans.names()).containsExactly("app:orders", "orders");
      assertThat(plans.versions("orders"))
          .extracting(PlanVersion::plan)
          .containsExactly(plan("string-kafka"), plan("string-range"), plan("string-kafka"));
      assertThat(plans.active("orders").map(PlanVersion::version)).contains(3);
      assertThat(plans.proposal("orders")).contains(plan("string-sql"));
      assertThat(plans.pinned("app", "orders")).contains(plan("columns-range"));
    }
  }

  @Test
  void anApplicationKilledHalfwayFinishesExactly(@TempDir Path folder) throws Exception {
    LocalKafka kafka = LocalKafka.shared();
    // The sampler reaches this many records only with those that the release reported.
    Map<String, String> settings =
        Map.of("processing.guarantee", "exactly_once_v2", "sampled", String.valueOf(Freeze.SENT));
    try (CrashRun run =
        new CrashRun(kafka, Freeze.APPLICATION, KafkaRelease.V4_4, settings, folder)) {
      Snapshot.restore(
          kafka, Freeze.APPLICATION, Files.readAllLines(release.resolve("streams.tsv")));
      Freeze.EVENTS.send(run, Freeze.SENT, Freeze.RECORDS);

      run.startInstance();

      run.patiently().untilAsserted(() -> Freeze.EVENTS.assertExact(run));
      run.patiently()
          .untilAsserted(
              () ->
                  assertThat(run.logged())
                      .anyMatch(line -> line.startsWith(OperatorsApplication.SAMPLED)));
    }
  }

  private Plan plan(String name) throws IOException {
    return Plan.read(release.resolve("plans").resolve(name + ".json"));
  }
}
