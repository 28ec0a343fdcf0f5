package io.evenkeel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.junit.jupiter.api.Assumptions.abort;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One jar, on the oldest and newest of the Kafka releases and JVMs that it supports. */
class SmokeIT {
  private static final LocalKafka KAFKA = LocalKafka.shared();
  private static final Topics TOPICS = Topics.of(KAFKA);

  @ParameterizedTest
  @CsvSource({"V3_9, 17", "V4_0, 17", "V4_4, 17", "V3_9, 25", "V4_0, 25", "V4_4, 25"})
  void theJarWorks(KafkaRelease release, int java, @TempDir Path folder) throws Exception {
    Jvm jvm =
        Jvm.find(java)
            .orElseGet(() -> abort("No Java %1$d was found; set JAVA_%1$d_HOME.".formatted(java)));
    String hashed = TOPICS.create("hashed", 7);
    String spread = TOPICS.create("spread", 8);
    Path log = folder.resolve("smoke.log");

    Process smoke = jvm.start(release, Smoke.class, log, KAFKA.bootstrapServers(), hashed, spread);
    try {
      smoke.waitFor(3, TimeUnit.MINUTES);
    } finally {
      smoke.destroyForcibly().waitFor();
    }

    long records = Smoke.THREADS * Smoke.RECORDS_PER_THREAD;
    assertThat(smoke.exitValue()).as(Files.readString(log)).isZero();
    assertThat(Files.readAllLines(log))
        .contains("Kafka " + release.version() + " on Java " + java, "Counted " + records);
    assertThat(TOPICS.endOffsets(hashed)).containsExactly(0, 2, 2, 2, 0, 0, 0);
    assertThat(LongStream.of(TOPICS.endOffsets(spread)).filter(count -> count > 0))
        .hasSize(4)
        .allSatisfy(count -> assertThat(count).isCloseTo(records / 4, withinPercentage(5)));
  }
}
