package io.evenkeel.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.plan.Router;
import io.evenkeel.topic.PlanTopic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Heavy keys collide on one partition, and then others do, twenty times. Two instances with
 * standbys move them apart, while one is killed at each step of a move.
 */
@Tag("broker")
@Tag("slow")
class BalanceIT {
  private static final int COLLISIONS = 20;
  private static final int HEAVY_KEYS = 6;

  /** A mark, state, a forwarded record and a relay, each as it leaves and as it arrives. */
  private static final List<String> STEPS =
      List.of("send M", "send S", "receive S", "send F", "receive F", "send P", "receive P");

  private static LocalKafka kafka;
  private final Map<String, Integer> sent = new HashMap<>();
  private final Random random = new Random(Long.getLong("seed", 1));

  @BeforeAll
  static void startBroker() {
    kafka = CrashRun.startBroker();
  }

  @AfterAll
  static void stopBroker() {
    kafka.close();
  }

  @ParameterizedTest
  @CsvSource({"V4_4, streams", "V4_0, classic", "V3_9, classic"})
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  void everyResultIsExactAndInOrder(KafkaRelease release, String protocol, @TempDir Path folder)
      throws Exception {
    Path tripwire = folder.resolve("tripwire");
    String id = "balance-" + release;
    Map<String, String> settings =
        Map.of(
            "tripwire", tripwire.toString(),
            "processing.guarantee", "exactly_once_v2",
            "producer.transaction.timeout.ms", "5000",
            "commit.interval.ms", "100",
            "num.standby.replicas", "1",
            "group.protocol", protocol,
            "evenkeel.sample.interval.ms", "150");
    try (CrashRun run =
            new CrashRun(kafka, id, release, settings, folder).of(BalanceApplication.class);
        PlanTopic plans = PlanTopic.open(kafka.clientConfig())) {
      Supplier<Optional<Router>> active =
          () -> plans.active(id + "-keys-repartition").map(version -> version.plan().router());
      run.startInstance();
      run.startInstance();
      run.patiently().until(() -> active.get().isPresent());
      Deque<String> steps = new ArrayDeque<>(STEPS);

      for (int collision = 0; collision < COLLISIONS || !steps.isEmpty(); collision++) {
        List<String> heavy = colliding(active.get().orElseThrow(), collision);
        if (!steps.isEmpty() && collision % 2 == 1 && !Files.exists(tripwire)) {
          // Some die in the step's transaction, and some after its commit.
          Files.move(
              Files.writeString(
                  folder.resolve("next"), steps.peek() + " " + random.nextInt(3) * 100),
              tripwire);
        }
        run.despiteCrashes()
            .until(
                () -> {
                  if (run.reviveCrashed(steps.size() % 2 == 0)) {
                    steps.remove();
                  }
                  send(run, heavy);
                  Router router = active.get().orElseThrow();
                  return heavy.stream().map(key -> owner(router, key)).distinct().count() >= 3;
                });
        assertThat(collision)
            .as("collisions, with these steps never seen: %s", steps)
            .isLessThan(3 * COLLISIONS);
      }

      Files.deleteIfExists(tripwire);
      int total = sent.values().stream().mapToInt(Integer::intValue).sum();
      run.despiteCrashes()
          .pollInterval(Duration.ofSeconds(1))
          .until(() -> !run.reviveCrashed(true) && run.read(run.results).size() >= total);
      Map<String, Integer> seen = new HashMap<>();
      for (ConsumerRecord<String, String> result : run.read(run.results)) {
        int n = seen.merge(result.key(), 1, Integer::sum);
        assertThat(result.value()).as(result.key()).isEqualTo(n + "|" + (n - 1) + "|" + n);
      }
      assertThat(seen).isEqualTo(sent);
    }
  }

  private static List<String> colliding(Router router, int collision) {
    return IntStream.iterate(0, k -> k + 1)
        .mapToObj(k -> "key-" + (7 * collision + k))
        .filter(key -> owner(router, key) == collision % BalanceApplication.PARTITIONS)
        .limit(HEAVY_KEYS)
        .toList();
  }

  private static int owner(Router router, String key) {
    return router.partition("", key, key.getBytes(UTF_8), null, null);
  }

  /** The last of the input's partitions stays empty. */
  private void send(CrashRun run, List<String> heavy) throws Exception {
    List<ProducerRecord<String, String>> records = new ArrayList<>();
    for (int i = 0; i < 150; i++) {
      String key =
          random.nextInt(3) > 0
              ? heavy.get(random.nextInt(HEAVY_KEYS))
              : "key-" + random.nextInt(500);
      records.add(
          new ProducerRecord<>(
              run.input,
              Math.floorMod(key.hashCode(), 2),
              key,
              sent.merge(key, 1, Integer::sum).toString()));
    }
    run.send(records);
  }
}
