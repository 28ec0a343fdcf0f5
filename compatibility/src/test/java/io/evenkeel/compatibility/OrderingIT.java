package io.evenkeel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.evenkeel.consumer.OrderedConsumer;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.KeySpec;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * Fifty changes on three brokers, under a producer and a consumer of each supported release, while
 * things fail.
 */
@Tag("broker")
@Tag("slow")
@Isolated
class OrderingIT {
  private static final int CHANGES = 50;
  private static final int SLOTS = 8;
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final List<KafkaRelease> RELEASES = List.of(KafkaRelease.values());

  private final Process[] producers = new Process[3];
  private final Process[] consumers = new Process[3];
  @TempDir Path folder;
  private LocalKafka kafka;
  private String topic;
  private long started;

  @Test
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  void noRecordIsLostOrFirstProcessedOutOfOrder() throws Exception {
    try (LocalKafka brokers =
            LocalKafka.startThreeBrokers(
                Map.of("default.replication.factor", "3", "min.insync.replicas", "2"));
        PlanTopic plans = PlanTopic.open(brokers.clientConfig());
        Admin admin = Admin.create(brokers.clientConfig())) {
      kafka = brokers;
      topic = Topics.of(kafka).create("ordered", 4);
      plans.apply(topic, Plan.kafkaDefault(4), Moves.REFUSE);
      for (int i = 0; i < 3; i++) {
        startConsumer(i);
      }
      await()
          .atMost(PATIENCE)
          .ignoreExceptions()
          .until(
              () ->
                  admin
                          .listConsumerGroupOffsets("live")
                          .partitionsToOffsetAndMetadata()
                          .get()
                          .size()
                      == 4);
      for (int i = 0; i < 3; i++) {
        startProducer(i);
      }
      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  lines("sent").stream().map(line -> line.substring(0, 2)).distinct().count() == 3);

      change(plans);
      for (Process producer : producers) {
        producer.getOutputStream().close();
        assertThat(producer.waitFor()).as(String.join("\n", lines("log"))).isZero();
      }

      Set<String> sent = Set.copyOf(lines("sent"));
      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(missing(sent, lines("processed")))
                      .as(String.join("\n", lines("log")))
                      .isZero());
      assertThat(sent).hasSizeGreaterThan(5000);
      assertThat(lines("processed")).noneMatch(line -> line.endsWith(OrderedClient.ABORTED));
      assertThat(outOfOrder(lines("processed"))).as("in the live group").isEmpty();
      assertThat(outOfOrder(replay(sent, true))).as("in a new group").isEmpty();
      assertThat(outOfOrder(replay(sent, false))).as("with no gate").isNotEmpty();
    } finally {
      Stream.concat(Stream.of(producers), Stream.of(consumers))
          .filter(Objects::nonNull)
          .forEach(process -> process.destroyForcibly().onExit().join());
    }
  }

  private void change(PlanTopic plans) throws Exception {
    Random random = new Random(14);
    List<Integer> slots =
        new ArrayList<>(IntStream.range(0, SLOTS).mapToObj(slot -> slot % 4).toList());
    int partitions = 4;
    for (int change = 1; change <= CHANGES; change++) {
      fail(change);
      if (change % 15 == 0) {
        Topics.of(kafka).grow(topic, ++partitions);
        slots.set(random.nextInt(SLOTS), partitions - 1);
      } else {
        // The first slot's keys go from partition to partition, and the others swap.
        slots.set(0, (slots.get(0) + 1) % partitions);
        Collections.swap(slots, 1 + random.nextInt(SLOTS - 1), 1 + random.nextInt(SLOTS - 1));
      }
      Plan plan =
          new Plan(
              KeySpec.SERIALIZED_KEY,
              partitions,
              new Base.Hash(KeyHash.KAFKA, slots),
              List.of(),
              null);
      boolean back = change % 7 == 0;
      int version = change - 1;
      await()
          .atMost(PATIENCE)
          .pollDelay(Duration.ZERO)
          .ignoreExceptionsInstanceOf(KafkaException.class)
          .until(
              () ->
                  back
                      ? plans.rollback(topic, version - 1, Moves.KEEP_ORDER)
                      : plans.apply(topic, plan, Moves.KEEP_ORDER),
              PlanVersion::keepsOrder);
      if (change == 40) {
        plans.prune(topic, 4);
      }
    }
  }

  private void fail(int change) throws Exception {
    switch (change) {
      case 6, 31 -> restartProducer(0);
      case 18, 42 -> restartProducer(2);
      case 10 -> signal("STOP", producers[1]);
      case 14 -> signal("CONT", producers[1]);
      case 21 -> consumers[0].destroyForcibly().waitFor();
      case 26 -> startConsumer(0);
      case 33 -> kafka.stop(2);
      case 37 -> kafka.resume(2);
      case 44 -> consumers[2].getOutputStream().close();
      case 47 -> {
        consumers[2].waitFor();
        startConsumer(2);
      }
      default -> {}
    }
  }

  private void restartProducer(int i) throws Exception {
    assertThat(producers[i].isAlive()).as(String.join("\n", lines("log"))).isTrue();
    producers[i].destroyForcibly().waitFor();
    startProducer(i);
  }

  private void startProducer(int i) throws IOException {
    producers[i] =
        start(i, i == 2 ? "transact" : "produce", "sent", "p" + i, String.valueOf(++started << 32));
  }

  private void startConsumer(int i) throws IOException {
    consumers[i] = start(i, "consume", "processed", "live", "");
  }

  private Process start(int release, String role, String file, String name, String first)
      throws IOException {
    return Jvm.current()
        .start(
            RELEASES.get(release),
            OrderedClient.class,
            folder.resolve("log"),
            role,
            kafka.bootstrapServers(),
            topic,
            folder.resolve(file).toString(),
            name,
            first);
  }

  private static void signal(String name, Process process) throws Exception {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor())
        .isZero();
  }

  /** What a new group processes, under the newer group protocol. */
  private List<String> replay(Set<String> sent, boolean gated) {
    Map<String, Object> config = kafka.clientConfig();
    config.putAll(
        Map.of(
            "group.id",
            "replay-" + gated,
            "group.protocol",
            "consumer",
            "auto.offset.reset",
            "earliest",
            "isolation.level",
            "read_committed",
            "fetch.max.wait.ms",
            20));
    StringDeserializer text = new StringDeserializer();
    List<String> lines = new ArrayList<>();
    Set<String> left = new HashSet<>(sent);
    try (Consumer<String, String> consumer =
        gated
            ? new OrderedConsumer<>(config, text, text)
            : new KafkaConsumer<>(config, text, text)) {
      consumer.subscribe(List.of(topic));
      await()
          .atMost(PATIENCE)
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(1))
          .until(
              () -> {
                for (ConsumerRecord<String, String> record :
                    consumer.poll(Duration.ofMillis(100))) {
                  lines.add(record.key() + " " + record.value());
                  left.remove(record.key() + " " + record.value());
                }
                return left.isEmpty();
              });
    }
    return lines;
  }

  /** The records that were first processed after a later one of their key. */
  private static List<String> outOfOrder(List<String> processed) {
    Map<String, Long> latest = new HashMap<>();
    List<String> late = new ArrayList<>();
    for (String line : new LinkedHashSet<>(processed)) {
      String[] words = line.split(" ", -1);
      long number = Long.parseLong(words[1]);
      if (latest.merge(words[0], number, Math::max) != number) {
        late.add(line);
      }
    }
    return late;
  }

  private static long missing(Set<String> sent, List<String> processed) {
    Set<String> seen = new HashSet<>(processed);
    return sent.stream().filter(line -> !seen.contains(line)).count();
  }

  private List<String> lines(String file) throws IOException {
    Path path = folder.resolve(file);
    return Files.exists(path) ? Files.readAllLines(path) : List.of();
  }
}
