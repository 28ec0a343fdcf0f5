package io.evenkeel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.local.LocalKafka;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers.RocksDBDslStoreSuppliers;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Kills an application that runs on an earlier build of the library, and finishes it on this one,
 * from the same state folder. Run it before a release: {@code mvn verify -Dquick -pl compatibility
 * -am -Dtest=None -Dit.test=Upgrade -Dfrom=JAR}.
 */
class Upgrade {
  private static final int RECORDS = 6000;

  @ParameterizedTest
  @ValueSource(strings = {"exactly_once_v2", "at_least_once"})
  void anApplicationKilledOnTheEarlierBuildFinishesOnThisOne(String guarantee, @TempDir Path folder)
      throws Exception {
    Path earlier = Path.of(System.getProperty("from")).toRealPath();
    List<Path> classPath =
        KafkaRelease.V4_4.classPath().stream()
            .map(
                jar ->
                    jar.getFileName().toString().startsWith("evenkeel-partitioners")
                        ? earlier
                        : jar)
            .toList();
    assertThat(classPath).contains(earlier);
    Map<String, String> settings =
        Map.of(
            "processing.guarantee",
            guarantee,
            "dsl.store.suppliers.class",
            RocksDBDslStoreSuppliers.class.getName());
    Events events = Events.ofAnHourAgo(RECORDS);
    try (CrashRun run =
        new CrashRun(
            LocalKafka.shared(), "upgrade-" + guarantee, KafkaRelease.V4_4, settings, folder)) {
      events.sendRows(run);
      run.startInstance(classPath);
      run.awaitEveryInstanceBusy();
      events.send(run, 0, RECORDS);
      run.awaitInputCommitted(RECORDS / 3);
      run.killInstance();
      assertThat(run.inputCommitted()).as("killed in mid-stream").isLessThan(RECORDS);

      run.restartInstance();

      run.awaitInputCommitted(RECORDS);
      if (guarantee.equals("at_least_once")) {
        run.patiently().untilAsserted(() -> events.assertNothingLost(run));
      } else {
        run.patiently().untilAsserted(() -> events.assertExact(run));
      }
    }
  }
}
