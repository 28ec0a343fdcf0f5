package io.evenkeel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The -all jar on the class path of a real Connect worker, with its converters' defaults. */
@Tag("broker")
class ConnectIT {
  private static final LocalKafka KAFKA = LocalKafka.shared();
  private static final Topics TOPICS = Topics.of(KAFKA);
  private static final Map<String, String> COMPACT = Map.of("cleanup.policy", "compact");
  private static final KeySpec ROW = KeySpec.parse("tenant string, id long");

  @TempDir private Path folder;

  @Test
  void insertUpdateAndTombstoneMeetOnOnePartition() throws Exception {
    String ranged = TOPICS.create("ranged", 5, COMPACT);
    String hashed = TOPICS.create("hashed", 5, COMPACT);
    List<Key> bounds = ChangeSource.TENANTS.stream().limit(4).map(t -> Key.of(ROW, t, 7L)).toList();
    try (PlanTopic plans = PlanTopic.open(KAFKA.clientConfig())) {
      plans.apply(ranged, Plan.range(ROW, bounds), Moves.REFUSE);
    }

    Path log = folder.resolve("worker.log");
    Process worker =
        Jvm.current()
            .start(
                workerClassPath(),
                "org.apache.kafka.connect.cli.ConnectStandalone",
                log,
                workerSettings(),
                connector(ranged, "PlanPartitioner", "evenkeel.topics=" + ranged),
                connector(hashed, "SparkHashPartitioner", "evenkeel.key=" + ROW));
    try {
      await()
          .atMost(Duration.ofMinutes(3))
          .pollInterval(Duration.ofMillis(500))
          .until(
              () ->
                  records(ranged) + records(hashed) == 6L * ChangeSource.TENANTS.size()
                      || !worker.isAlive()
                      || Files.readString(log).contains("unrecoverable"));
    } finally {
      worker.destroyForcibly().waitFor();
    }

    assertPlaced(ranged, ChangeSource.TENANTS::indexOf, log);
    assertPlaced(hashed, tenant -> KeyHash.SQL.partition(Key.of(ROW, tenant, 7L), 5), log);
  }

  private static void assertPlaced(String topic, ToIntFunction<String> expected, Path log)
      throws IOException {
    List<ConsumerRecord<String, String>> all =
        TOPICS.read(topic, new StringDeserializer(), new StringDeserializer());
    for (String tenant : ChangeSource.TENANTS) {
      assertThat(all)
          .as(
              "the changes of %s in %s; the worker logged:%n%s",
              tenant, topic, Files.readString(log))
          .filteredOn(r -> r.key().contains(tenant) && r.partition() == expected.applyAsInt(tenant))
          .extracting(ConsumerRecord::value)
          .containsExactly("inserted", "updated", null);
    }
  }

  private static long records(String topic) {
    return LongStream.of(TOPICS.endOffsets(topic)).sum();
  }

  /** Connect's own jars, and ours in place of the library and of everything that it needs. */
  private static List<Path> workerClassPath() {
    Path library = KafkaRelease.onTestClassPath("evenkeel-partitioners-.*").get(0);
    List<Path> classPath =
        new ArrayList<>(
            KafkaRelease.onTestClassPath("(?!evenkeel-|avro-|jspecify-|kafka-streams|kafka_).*"));
    classPath.add(Path.of(library.toString().replaceFirst("\\.jar$", "-all.jar")));
    return classPath;
  }

  private String workerSettings() throws IOException {
    return write(
        "worker",
        "bootstrap.servers=" + KAFKA.bootstrapServers(),
        "listeners=http://127.0.0.1:0",
        "plugin.discovery=service_load",
        "key.converter=org.apache.kafka.connect.json.JsonConverter",
        "value.converter=org.apache.kafka.connect.storage.StringConverter",
        "offset.storage.file.filename=" + folder.resolve("offsets"));
  }

  private String connector(String topic, String partitioner, String setting) throws IOException {
    return write(
        topic,
        "name=" + topic,
        "topic=" + topic,
        "connector.class=" + ChangeSource.class.getName(),
        "producer.override.partitioner.class=io.evenkeel.producer." + partitioner,
        "producer.override." + setting);
  }

  private String write(String name, String... lines) throws IOException {
    return Files.write(folder.resolve(name + ".properties"), List.of(lines)).toString();
  }
}
