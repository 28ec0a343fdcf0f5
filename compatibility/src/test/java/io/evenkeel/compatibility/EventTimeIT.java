package io.evenkeel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Shows that each release that we trust has the internals which event time relies on. */
@Tag("broker")
@Tag("slow")
class EventTimeIT {
  private static final long MINUTE = OperatorsApplication.MINUTES.size();

  @Execution(ExecutionMode.CONCURRENT)
  @ParameterizedTest
  @FieldSource("io.evenkeel.streams.internals.compat.FlushOrder#TESTED_RELEASES")
  void aReplayIsExactAndARefusalIsNotSkipped(String release, @TempDir Path folder)
      throws Exception {
    LocalKafka kafka = LocalKafka.shared();
    String id = "time-" + release;
    try (CrashRun run =
        new CrashRun(
                kafka, id, KafkaRelease.V4_4, Map.of("max.partition.fetch.bytes", "1024"), folder)
            .of(EventTimeApplication.class)) {
      run.send(
          IntStream.rangeClosed(0, 3000)
              .mapToObj(
                  i ->
                      new ProducerRecord<>(
                          run.input, i % 100 == 50 ? 1 : 0, i * MINUTE / 300, "key", ""))
              .toList());
      run.startInstance(KafkaRelease.classPath(release));

      run.patiently()
          .untilAsserted(
              () ->
                  assertThat(run.read(run.results))
                      .extracting(ConsumerRecord::value)
                      .hasSize(10)
                      .containsOnly("300"));
      String changelog = id + "-by-key-held-changelog";
      assertThat(Topics.of(kafka).endOffsets(changelog)[0])
          .as("records are stored in chunks")
          .isBetween(1L, 1000L);
      run.patiently()
          .untilAsserted(
              () ->
                  assertThat(run.read(changelog))
                      .as("a commit was read back, so chunks are deleted")
                      .anyMatch(chunk -> chunk.value() == null));

      run.send(List.of(new ProducerRecord<>(run.table, 1, "key", "misplaced")));
      assertThatThrownBy(() -> run.patiently().until(() -> false))
          .hasMessageContaining("Its writer follows another plan");
    }
  }
}
