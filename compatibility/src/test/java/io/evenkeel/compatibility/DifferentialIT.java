package io.evenkeel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.compatibility.Chain.Event;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Random {@link Chain}s against their results in memory: first a backlog, then live traffic, with
 * an instance killed in each. Records are out of order, but on time in their own partitions. {@code
 * -Dseed=N} gives other chains and records.
 */
@Tag("broker")
@Tag("slow")
class DifferentialIT {
  private static final int BACKLOG = 3000;
  private static final int LIVE = 600;
  private static final int PARTITIONS = 5;

  private static LocalKafka kafka;

  private final List<Event> events = new ArrayList<>();

  @BeforeAll
  static void startBroker() {
    kafka = CrashRun.startBroker();
  }

  @AfterAll
  static void stopBroker() {
    kafka.close();
  }

  @ParameterizedTest
  @CsvSource({
    "1, V4_4, classic, exactly_once_v2",
    "2, V4_4, classic, at_least_once",
    "3, V4_4, streams, exactly_once_v2",
    "4, V4_4, streams, at_least_once",
    "5, V4_0, classic, exactly_once_v2",
    "6, V4_0, classic, at_least_once",
    "7, V3_9, classic, exactly_once_v2",
    "8, V3_9, classic, at_least_once"
  })
  void nothingThatIsOnTimeIsLost(
      int row, KafkaRelease release, String protocol, String guarantee, @TempDir Path folder)
      throws Exception {
    long seed = new Random(Long.getLong("seed", 0) * 100 + row).nextLong();
    String ids = Topics.of(kafka).create("ids", 2);
    Map<String, String> settings =
        Map.of(
            "seed", String.valueOf(seed),
            "ids", ids,
            "processing.guarantee", guarantee,
            "group.protocol", protocol,
            "max.partition.fetch.bytes", "4096");
    try (CrashRun run =
        new CrashRun(kafka, "chains-" + row, release, settings, folder)
            .of(ChainsApplication.class)) {
      Random random = new Random(seed);
      Topics.of(kafka).grow(run.input, PARTITIONS);
      run.send(
          Chain.NAMES.stream()
              .map(name -> new ProducerRecord<>(run.table, null, 0L, name, "row"))
              .toList());
      sendBacklog(run, ids, random);

      run.startInstance();
      run.awaitInputCommitted(random.nextInt(BACKLOG / 10, BACKLOG / 2));
      run.killInstance();
      run.restartInstance();
      run.startInstance();
      run.awaitInputCommitted(BACKLOG);
      sendLive(run, ids, random);

      List<Chain> chains = Chain.random(seed);
      boolean exact = guarantee.equals("exactly_once_v2");
      run.patiently()
          .untilAsserted(
              () ->
                  assertThat(differences(chains, run.read(run.results), exact))
                      .as("%s", chains)
                      .isEmpty());
    }
  }

  /** Partition 0 is full, 1 is thin, 2 ends early, 3 starts late, and 4 is empty. */
  private void sendBacklog(CrashRun run, String ids, Random random) throws Exception {
    long start = System.currentTimeMillis() - Duration.ofHours(1).toMillis();
    List<ProducerRecord<String, String>> records = new ArrayList<>();
    for (int i = 0; i < BACKLOG; i++) {
      int partition =
          random.nextInt(8) > 0 ? 0 : random.nextBoolean() ? 1 : i < BACKLOG / 2 ? 2 : 3;
      records.addAll(next(run, ids, random, partition, start + 100L * i, Chain.GRACE.toMillis()));
    }
    run.send(records);
  }

  /** Partition 0 is busy, 1 is nearly idle, and the empty one wakes halfway. */
  private void sendLive(CrashRun run, String ids, Random random) throws Exception {
    int killAt = random.nextInt(LIVE / 2, LIVE);
    for (int i = 0; i < LIVE; i++) {
      int partition = random.nextInt(100) == 0 ? 1 : i > LIVE / 2 && random.nextBoolean() ? 4 : 0;
      run.send(next(run, ids, random, partition, System.currentTimeMillis(), 1000));
      // The rate of the traffic.
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      if (i == killAt) {
        run.killInstance();
      }
    }
  }

  /** An event at about this time, after the record that it is joined to. */
  private List<ProducerRecord<String, String>> next(
      CrashRun run, String ids, Random random, int partition, long time, long disorder) {
    String key = Chain.NAMES.get(random.nextBoolean() ? 0 : random.nextInt(Chain.NAMES.size()));
    Event event =
        new Event(
            key,
            events.size(),
            time - (random.nextInt(4) == 0 ? random.nextLong(disorder + 1) : 0));
    events.add(event);
    String id = String.valueOf(event.id());
    return List.of(
        new ProducerRecord<>(ids, random.nextInt(20) == 0 ? 1 : 0, time - disorder, id, id),
        new ProducerRecord<>(run.input, partition, event.time(), key, id));
  }

  /** For each chain that is wrong, how many of its results are, and the first few. */
  private List<String> differences(
      List<Chain> chains, List<ConsumerRecord<String, String>> results, boolean exact) {
    List<String> differences = new ArrayList<>();
    for (Chain chain : chains) {
      Map<String, Long> actual = new HashMap<>();
      results.stream()
          .filter(result -> result.key().startsWith(chain.name()))
          .forEach(
              result ->
                  actual.merge(
                      result.key(),
                      Long.valueOf(result.value()),
                      chain.givesTotals() ? Math::max : Long::sum));
      Map<String, Long> expected = chain.expected(events);
      List<String> wrong =
          Stream.concat(
                  expected.keySet().stream(), exact ? actual.keySet().stream() : Stream.empty())
              .distinct()
              .filter(
                  key ->
                      exact
                          ? !Objects.equals(actual.get(key), expected.get(key))
                          : actual.getOrDefault(key, 0L) < expected.get(key))
              .sorted()
              .map(key -> "%s is %d, not %d".formatted(key, actual.get(key), expected.get(key)))
              .toList();
      if (!wrong.isEmpty()) {
        differences.add(
            wrong.size() + " of " + expected.size() + ": " + wrong.stream().limit(5).toList());
      }
    }
    return differences;
  }
}
