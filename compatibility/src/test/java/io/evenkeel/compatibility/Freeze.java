package io.evenkeel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Writes the fixtures of a release, for {@link ReleasedFormatsIT}. Run it once, at that release:
 * {@code mvn verify -Dquick -pl compatibility -am -Dtest=None -Dit.test=Freeze -Dfreeze=VERSION}.
 */
class Freeze {
  static final Path RELEASES = Path.of("src", "test", "resources", "released");
  static final String APPLICATION = "frozen";
  static final String PLAN_TOPIC = "released-plans";
  static final int RECORDS = 240;

  /** Until when, in records, the frozen application was given input. */
  static final int SENT = 150;

  static final Events EVENTS =
      new Events(RECORDS, Instant.parse("2026-01-01T00:00:00Z").toEpochMilli());

  private final Path release = RELEASES.resolve(System.getProperty("freeze"));

  @Test
  void plansSummariesAndThePlanTopic() throws Exception {
    Path plans = Files.createDirectories(release.resolve("plans"));
    StoredPlans.write(plans);
    Files.write(
        release.resolve("plans.txt"), StoredPlans.describe(plans), StandardOpenOption.CREATE_NEW);

    LocalKafka kafka = LocalKafka.shared();
    Topics.of(kafka).createNamed("orders", 5, Map.of());
    try (PlanTopic topic = PlanTopic.open(kafka.clientConfig(), PLAN_TOPIC)) {
      topic.apply("orders", Plan.read(plans.resolve("string-kafka.json")), Moves.REFUSE);
      topic.apply("orders", Plan.read(plans.resolve("string-range.json")), Moves.ALLOW);
      topic.rollback("orders", 1, Moves.ALLOW);
      topic.propose("orders", Plan.read(plans.resolve("string-sql.json")));
      topic.pin("app", "orders", Plan.read(plans.resolve("columns-range.json")));
    }
    Files.write(release.resolve("plan-topic.tsv"), Snapshot.take(kafka, PLAN_TOPIC));
  }

  @Test
  void anApplicationKilledHalfway(@TempDir Path folder) throws Exception {
    LocalKafka kafka = LocalKafka.shared();
    Map<String, String> settings =
        Map.of(
            "processing.guarantee", "exactly_once_v2",
            "commit.interval.ms", "2000",
            "repartition.purge.interval.ms", "3600000",
            // Whatever was shuffled is read only well after its commit, so the kill finds it
            // unread.
            "fetch.min.bytes", "10000000",
            "fetch.max.wait.ms", "700");
    try (CrashRun run = new CrashRun(kafka, APPLICATION, KafkaRelease.V4_4, settings, folder)) {
      EVENTS.sendRows(run);
      run.startInstance();
      run.awaitEveryInstanceBusy();
      for (int sent = 0; sent < SENT; sent += SENT / 5) {
        EVENTS.send(run, sent, sent + SENT / 5);
        run.awaitInputCommitted(sent + SENT / 5);
      }
      run.killInstance();
      List<String> snapshot = Snapshot.take(kafka, APPLICATION);

      assertThat(Snapshot.topicsWithLag(snapshot))
          .as("every repartition topic has records that only the next build will read")
          .hasSize(
              (int)
                  snapshot.stream()
                      .filter(line -> line.matches("topic\t.*-repartition\t.*"))
                      .count());
      Files.createDirectories(release);
      Files.write(release.resolve("streams.tsv"), snapshot, StandardOpenOption.CREATE_NEW);
    }
  }
}
