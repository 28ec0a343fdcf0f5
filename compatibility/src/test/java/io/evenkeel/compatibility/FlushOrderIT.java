package io.evenkeel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Shows, for each release that the combiner trusts, that it is drained before offsets commit. */
@Tag("broker")
@Tag("slow")
class FlushOrderIT {
  private static final int RECORDS = 40_000;

  @BeforeAll
  static void writeInput() {
    LocalKafka kafka = LocalKafka.shared();
    Topics.of(kafka).createNamed(FlushOrderProbe.INPUT, 1, Map.of());
    try (Producer<String, String> producer =
        new KafkaProducer<>(kafka.clientConfig(), new StringSerializer(), new StringSerializer())) {
      for (int i = 0; i < RECORDS; i++) {
        var unused = producer.send(new ProducerRecord<>(FlushOrderProbe.INPUT, "key", "value"));
      }
    }
  }

  @Execution(ExecutionMode.CONCURRENT)
  @ParameterizedTest
  @FieldSource("io.evenkeel.streams.internals.compat.FlushOrder#TESTED_RELEASES")
  void everyCommittedRecordHasLeftTheCombiner(String release, @TempDir Path folder)
      throws Exception {
    List<Long> partials =
        partialsAtCommit("flush-" + release, KafkaRelease.classPath(release), folder);

    assertThat(partials).as("the combiner was at work").anyMatch(count -> count > 1);
    assertThat(Files.readString(folder.resolve("log"))).doesNotContain("not tested");
  }

  @Test
  void onAnyOtherReleaseRecordsPassStraightThrough(@TempDir Path folder) throws Exception {
    Path build =
        Files.createDirectory(folder.resolve("kafka")).resolve("kafka-streams-version.properties");
    Files.writeString(build, "version=99.0.0");
    List<Path> classPath = new ArrayList<>(KafkaRelease.V4_4.classPath());
    classPath.add(0, folder);

    assertThat(partialsAtCommit("flush-unknown", classPath, folder)).containsOnly(1L);
    assertThat(Files.readString(folder.resolve("log")))
        .containsOnlyOnce("not tested with Kafka Streams 99.0.0");
  }

  /** Runs the probe, and checks that what it shuffled adds up to the input that it committed. */
  private static List<Long> partialsAtCommit(String id, List<Path> classPath, Path folder)
      throws Exception {
    LocalKafka kafka = LocalKafka.shared();
    Path log = folder.resolve("log");
    Process probe =
        Jvm.current()
            .start(classPath, FlushOrderProbe.class.getName(), log, kafka.bootstrapServers(), id);
    try {
      int status = probe.waitFor();
      assertThat(status).as(Files.readString(log)).isEqualTo(FlushOrderProbe.HALTED);
    } finally {
      probe.destroyForcibly();
    }
    long committed;
    try (Admin admin = Admin.create(kafka.clientConfig())) {
      committed =
          admin
              .listConsumerGroupOffsets(id)
              .partitionsToOffsetAndMetadata()
              .get()
              .get(new TopicPartition(FlushOrderProbe.INPUT, 0))
              .offset();
    }
    List<Long> partials =
        Topics.of(kafka)
            .read(id + "-count-repartition", new StringDeserializer(), new LongDeserializer())
            .stream()
            .map(ConsumerRecord::value)
            .toList();

    assertThat(committed)
        .as("halted in mid-stream")
        .isBetween((long) FlushOrderProbe.HALT_FROM_OFFSET, RECORDS - 1L);
    assertThat(partials.stream().mapToLong(Long::longValue).sum()).isEqualTo(committed);
    return partials;
  }
}
