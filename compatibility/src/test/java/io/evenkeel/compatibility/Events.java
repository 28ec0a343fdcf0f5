package io.evenkeel.compatibility;

import static io.evenkeel.compatibility.OperatorsApplication.MINUTES;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Input for {@link OperatorsApplication}, and its results worked out in memory: six full windows,
 * with half of all records on one name.
 */
final class Events {
  private static final long MINUTE = MINUTES.size();

  private final long start;
  private final List<Event> events;

  /** That many events from this time on, which is the start of a minute. */
  Events(int count, long start) {
    Random random = new Random(1);
    this.start = start;
    this.events =
        IntStream.range(0, count)
            .mapToObj(
                i ->
                    new Event(
                        random.nextBoolean() ? "hot" : "name-" + random.nextInt(8),
                        1 + random.nextInt(20),
                        start + i * (6 * MINUTE / count)))
            .toList();
  }

  static Events ofAnHourAgo(int count) {
    return new Events(count, (System.currentTimeMillis() / MINUTE - 60) * MINUTE);
  }

  void sendRows(CrashRun run) throws Exception {
    run.send(
        events.stream()
            .map(Event::name)
            .distinct()
            .map(name -> new ProducerRecord<>(run.table, null, start - 1, name, "row of " + name))
            .toList());
  }

  void send(CrashRun run, int from, int to) throws Exception {
    run.send(
        IntStream.range(from, to).mapToObj(i -> events.get(i).toRecord(run.input, i)).toList());
  }

  void assertExact(CrashRun run) {
    assertThat(results(run)).isEqualTo(expectedResults());
    List<ConsumerRecord<String, String>> sorted = run.read(run.sorted);
    assertThat(tally(sorted.stream().map(Event::of))).isEqualTo(tally(events.stream()));
    // Taking each window's records from one partition after another is a stable sort by window.
    assertThat(sorted.stream().map(Event::of).sorted(comparing(Event::window)).toList())
        .isSortedAccordingTo(comparing(Event::window).thenComparing(Event::name));
  }

  void assertNothingLost(CrashRun run) {
    Map<String, Long> results = results(run);
    expectedResults()
        .forEach(
            (what, least) -> assertThat(results.get(what)).as(what).isGreaterThanOrEqualTo(least));
    assertThat(tally(run.read(run.sorted).stream().map(Event::of)).keySet())
        .isEqualTo(tally(events.stream()).keySet());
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

  private Map<String, Long> expectedResults() {
    Map<String, Long> results = new HashMap<>();
    for (Event event : events) {
      String name = event.name();
      results.merge("total sum " + name, event.amount(), Long::sum);
      results.merge("total count " + name + " " + event.window(), 1L, Long::sum);
      results.merge("total planned " + name, 1L, Long::sum);
      results.merge("total columns " + name, 1L, Long::sum);
      results.merge(
          "each join %s %d|row of %s".formatted(name, event.amount(), name), 1L, Long::sum);
    }
    events.stream()
        .map(event -> new Event(event.name(), event.amount(), event.window()))
        .distinct()
        .forEach(e -> results.merge("each distinct " + e.name() + " " + e.amount(), 1L, Long::sum));
    return results;
  }

  private static Map<Event, Integer> tally(Stream<Event> events) {
    return events.collect(toMap(Function.identity(), event -> 1, Integer::sum));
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
