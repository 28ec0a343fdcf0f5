package io.evenkeel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.local.LocalKafka;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Kills instances in the middle of their work, and compares the results with those worked out in
 * memory. The combiner rests on the order in which Streams flushes before a commit, which Kafka
 * does not promise, so this runs on each supported release.
 */
@Tag("broker")
@Tag("slow")
class OperatorsCrashIT {
  private static final int RECORDS = 6000;

  private static final Events EVENTS = Events.ofAnHourAgo(RECORDS);

  private static LocalKafka kafka;

  @BeforeAll
  static void startBroker() {
    kafka =
        LocalKafka.start(
            Map.of("transaction.abort.timed.out.transaction.cleanup.interval.ms", "250"));
  }

  @AfterAll
  static void stopBroker() {
    kafka.close();
  }

  @Execution(ExecutionMode.CONCURRENT)
  @ParameterizedTest
  @CsvSource({
    "V4_4, exactly_once_v2, 10485760",
    "V4_4, exactly_once_v2, 0",
    "V4_4, at_least_once, 10485760",
    "V4_0, exactly_once_v2, 10485760",
    "V3_9, exactly_once_v2, 10485760"
  })
  void resultsSurviveAKillARebalanceAndLostState(
      KafkaRelease release, String guarantee, String cacheBytes, @TempDir Path folder)
      throws Exception {
    Map<String, String> settings =
        Map.of("processing.guarantee", guarantee, "statestore.cache.max.bytes", cacheBytes);
    String id = String.join("-", "crash", release.name(), guarantee, cacheBytes);
    try (CrashRun run = new CrashRun(kafka, id, release, settings, folder)) {
      EVENTS.sendRows(run);
      run.startInstance();
      run.startInstance();
      run.awaitEveryInstanceBusy();
      EVENTS.send(run, 0, RECORDS);

      run.awaitInputCommitted(RECORDS / 3);
      run.killInstance();
      run.startInstance();
      run.awaitInputCommitted(RECORDS);

      if (guarantee.equals("at_least_once")) {
        run.patiently().untilAsserted(() -> EVENTS.assertNothingLost(run));
      } else {
        run.patiently().untilAsserted(() -> EVENTS.assertExact(run));
      }
      if (!cacheBytes.equals("0")) {
        assertThat(run.shuffled("sum")).as("the combiner was at work").isLessThan(RECORDS * 3 / 4);
      }
    }
  }
}
