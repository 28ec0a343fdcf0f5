package io.evenkeel.compatibility;

import static io.evenkeel.compatibility.OperatorsApplication.MINUTES;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.local.LocalKafka;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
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
class OperatorsCrashIT {
  private static final int RECORDS = 6000;
  private static final long MINUTE = MINUTES.size();
  private static final long START = (System.currentTimeMillis() / MINUTE - 60) * MINUTE;

  /** Six full windows, with half of all records on one name. */
  private static final List<Event> EVENTS = events();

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
    try (CrashRun run = new CrashRun(kafka, release, settings, folder)) {
      run.send(
          EVENTS.stream()
              .map(Event::name)
              .distinct()
              .map(name -> new ProducerRecord<>(run.table, null, START - 1, name, "row of " + name))
              .toList());
      run.startInstance();
      run.startInstance();
      run.awaitEveryInstanceBusy();
      run.send(
          IntStream.range(0, RECORDS).mapToObj(i -> EVENTS.get(i).toRecord(run.input, i)).toList());

      run.awaitInputCommitted(RECORDS / 3);
      run.killInstance();
      run.startInstance();
      run.awaitInputCommitted(RECORDS);

      if (guarantee.equals("at_least_once")) {
        run.patiently().untilAsserted(() -> assertNothingLost(run));
      } else {
        run.patiently().untilAsserted(() -> assertExact(run));
      }
      if (!cacheBytes.equals("0")) {
        assertThat(run.shuffled("sum")).as("the combiner was at work").isLessThan(RECORDS * 3 / 4);
      }
    }
  }

  private static void assertExact(CrashRun run) {
    assertThat(results(run)).isEqualTo(expectedResults());
    List<ConsumerRecord<String, String>> sorted = run.read(run.sorted);
    assertThat(tally(sorted.stream().map(Event::of))).isEqualTo(tally(EVENTS.stream()));
    // Taking each window's records from one partition after another is a stable sort by window.
    assertThat(sorted.stream().map(Event::of).sorted(comparing(Event::window)).toList())
        .isSortedAccordingTo(comparing(Event::window).thenComparing(Event::name));
  }

  private static void assertNothingLost(CrashRun run) {
    Map<String, Long> results = results(run);
    expectedResults()
        .forEach(
            (what, least) -> assertThat(results.get(what)).as(what).isGreaterThanOrEqualTo(least));
    assertThat(tally(run.read(run.sorted).stream().map(Event::of)).keySet())
        .isEqualTo(tally(EVENTS.stream()).keySet());
  }

  /** The last value of each total, and how often each other result came. */
  private static Map<String, Long> results(CrashRun run) {
    Map<String, Long> results = new HashMap<>();
    for (ConsumerRecord<String, String> record : run.read(run.results)) {
      if (record.key().startsWith("total")) {
        results.put(record.key(), Long.parseLong(record.value()));
      } else {
        results.merge(record.key() + " " + record.value(), 1L, Long::sum);
      }
    }
    return results;
  }

  private static Map<String, Long> expectedResults() {
    Map<String, Long> results = new HashMap<>();
    for (Event event : EVENTS) {
      String name = event.name();
      results.merge("total sum " + name, event.amount(), Long::sum);
      results.merge("total count " + name + " " + event.window(), 1L, Long::sum);
      results.merge("total planned " + name, 1L, Long::sum);
      results.merge(
          "each join %s %d|row of %s".formatted(name, event.amount(), name), 1L, Long::sum);
    }
    EVENTS.stream()
        .map(event -> new Event(event.name(), event.amount(), event.window()))
        .distinct()
        .forEach(e -> results.merge("each distinct " + e.name() + " " + e.amount(), 1L, Long::sum));
    return results;
  }

  private static Map<Event, Integer> tally(Stream<Event> events) {
    return events.collect(toMap(Function.identity(), event -> 1, Integer::sum));
  }

  private static List<Event> events() {
    Random random = new Random(1);
    return IntStream.range(0, RECORDS)
        .mapToObj(
            i ->
                new Event(
                    random.nextBoolean() ? "hot" : "name-" + random.nextInt(8),
                    1 + random.nextInt(20),
                    START + i * (6 * MINUTE / RECORDS)))
        .toList();
  }

  private record Event(String name, long amount, long timestamp) {
    static Event of(ConsumerRecord<String, String> record) {
      return new Event(record.key(), Long.parseLong(record.value()), record.timestamp());
    }

    long window() {
      return timestamp - timestamp % MINUTE;
    }

    ProducerRecord<String, String> toRecord(String topic, int id) {
      return new ProducerRecord<>(topic, null, timestamp, String.valueOf(id), name + ":" + amount);
    }
  }
}
