package io.evenkeel.streams;

import static io.evenkeel.streams.Backlog.MINUTE;
import static io.evenkeel.streams.Backlog.all;
import static io.evenkeel.streams.Backlog.latest;
import static io.evenkeel.streams.Driver.STRINGS;
import static io.evenkeel.streams.Driver.strings;
import static io.evenkeel.streams.Plans.RANGES;
import static io.evenkeel.streams.Plans.SPREAD;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.plan.Plan;
import io.evenkeel.streams.Backlog.Event;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A backlog in which no record is late, against the results worked out in memory. */
@Tag("broker")
class ReplayOnBrokerTest {
  private static final TimeWindows MINUTES = TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1));

  /** Small fetches, so that the thin partitions run far ahead. */
  private static final Map<String, ?> UNEVEN =
      Map.of("max.partition.fetch.bytes", 8192, "commit.interval.ms", 30_000);

  private final Backlog backlog = new Backlog(1, 6000);
  private final StreamsBuilder builder = new StreamsBuilder();
  private TestApplication cluster;

  @BeforeEach
  void connect(@TempDir Path state) {
    cluster = new TestApplication(state);
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  @Test
  void windowsBehindEachOfOurShufflesCountEveryRecord() {
    KStream<String, String> input = builder.stream(backlog.write(cluster));
    String rows = cluster.topics.create("rows", 4);
    backlog.events.stream()
        .map(Event::key)
        .distinct()
        .forEach(key -> cluster.send(rows, (Integer) null, Backlog.START, key, "row"));
    cluster.flush();
    Map<String, Map<String, Long>> counts = new TreeMap<>();
    counts.put(
        "combined",
        latest(
            Evenkeel.countByKey(input, MINUTES, Grouped.as("a"), Materialized.as("a")).toStream()));
    counts.put(
        "ranges", perMinute(Evenkeel.repartition(input, RANGES, Repartitioned.as("b")), "b2"));
    counts.put(
        "skew join",
        perMinute(
            Evenkeel.skewJoin(
                input.selectKey((key, value) -> key),
                builder.<String, String>table(rows),
                String::concat,
                SPREAD,
                Joined.as("c")),
            "c2"));
    counts.put(
        "Kafka's shuffle first",
        latest(
            byKey(input.repartition(Repartitioned.as("d")), "d2")
                .groupByKey()
                .windowedBy(MINUTES)
                .count()
                .toStream()));
    Map<String, Long> plain =
        latest(
            input
                .repartition(Repartitioned.as("e"))
                .groupByKey()
                .windowedBy(MINUTES)
                .count()
                .toStream());

    cluster.start(builder, UNEVEN);

    counts.forEach(
        (name, count) ->
            cluster.await(
                () -> assertThat(differences(count, backlog.perMinute())).as(name).isEmpty()));
    assertThat(plain.values().stream().mapToLong(n -> n).sum())
        .as("Kafka's own shuffle loses records")
        .isBetween(1L, 5000L);
    assertThat(cluster.metric("records-combined-total")).isGreaterThan(3000);
    assertThat(cluster.metric("records-dropped-total")).isZero();
    cluster.await(() -> assertThat(cluster.metric("records-held")).isZero());
  }

  @Test
  void thePlainDslIsRightBehindRepartitionByKey() {
    Backlog other = new Backlog(2, 500);
    KGroupedStream<String, String> keys =
        byKey(builder.stream(backlog.write(cluster), strings()), "a").groupByKey();
    KGroupedStream<String, String> others =
        byKey(builder.stream(other.write(cluster)), "b").groupByKey();
    List<String> closed =
        all(
            keys.windowedBy(MINUTES)
                .count()
                .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
                .toStream());
    Map<String, Long> sessions =
        latest(
            keys.windowedBy(SessionWindows.ofInactivityGapWithNoGrace(Duration.ofSeconds(20)))
                .count()
                .toStream());
    Map<String, Long> sliding =
        latest(
            keys.windowedBy(SlidingWindows.ofTimeDifferenceWithNoGrace(Duration.ofSeconds(5)))
                .count()
                .toStream());
    Aggregator<String, String, Long> one = (key, value, count) -> count + 1;
    Map<String, Long> both =
        latest(
            keys.cogroup(one)
                .cogroup(others, one)
                .windowedBy(MINUTES)
                .aggregate(() -> 0L, Materialized.with(STRINGS, Serdes.Long()))
                .toStream());

    cluster.start(builder, UNEVEN);

    Map<String, Long> sum = new HashMap<>(backlog.perMinute());
    other.perMinute().forEach((window, count) -> sum.merge(window, count, Long::sum));
    cluster.await(() -> assertThat(both).isEqualTo(sum));
    cluster.await(() -> assertThat(sessions).isEqualTo(sessions(20_000)));
    cluster.await(() -> assertThat(sliding).containsAllEntriesOf(endingAtEachRecord(5000)));
    cluster.await(
        () -> assertThat(closed).containsExactlyInAnyOrderElementsOf(allButTheLastMinute(closed)));
  }

  @Test
  void joinsMeetWhatTheyWouldHaveMetLive() {
    Backlog updates = new Backlog(2, 600);
    PlannedStream<String, String> clicks =
        Evenkeel.stream(builder, backlog.write(cluster, SPREAD), SPREAD, strings());
    PlannedStream<String, String> orders =
        Evenkeel.stream(builder, updates.write(cluster, SPREAD), SPREAD, strings());
    PlannedTable<String, String> rows =
        Evenkeel.stream(builder, updates.write(cluster, RANGES), RANGES, strings())
            .toTable(Materialized.as("rows"));
    PlannedTable<String, String> moved =
        Evenkeel.stream(builder, updates.write(cluster, RANGES), RANGES, strings())
            .toTable(Materialized.as("moved"));
    KStream<String, String> byDefault =
        builder.stream(backlog.write(cluster, Plan.kafkaDefault(4)));
    ValueJoiner<String, String, String> pair = (left, right) -> left + "|" + right;
    List<String> streams =
        all(
            clicks
                .join(
                    orders,
                    pair,
                    JoinWindows.ofTimeDifferenceWithNoGrace(Duration.ofSeconds(1)),
                    StreamJoined.<String, String, String>as("s").withName("s"))
                .toStream());
    List<String> shuffledStream = all(clicks.join(rows, pair, Joined.as("t")).toStream());
    List<String> skewed =
        all(
            Evenkeel.skewJoin(
                    builder.<String, String>stream(backlog.write(cluster)),
                    rows,
                    pair,
                    SPREAD,
                    Joined.as("u"))
                .toUnorderedStream());
    List<String> shuffledTable =
        all(
            Evenkeel.skewJoin(
                    byDefault,
                    moved.toTable(Grouped.as("back"), Materialized.as("back")),
                    pair,
                    SPREAD,
                    Joined.as("v"))
                .toUnorderedStream());

    cluster.start(builder, UNEVEN);

    List<String> near = new ArrayList<>();
    List<String> latestRow = new ArrayList<>();
    for (Event click : backlog.events) {
      List<Event> ofKey = updates.events.stream().filter(e -> e.key().equals(click.key())).toList();
      Function<Event, String> joined = e -> click.key() + "=" + click.value() + "|" + e.value();
      ofKey.stream()
          .filter(e -> Math.abs(e.time() - click.time()) <= 1000)
          .map(joined)
          .forEach(near::add);
      ofKey.stream()
          .filter(e -> e.time() <= click.time())
          .reduce((a, b) -> b)
          .map(joined)
          .ifPresent(latestRow::add);
    }
    awaitExactly(streams, near);
    Stream.of(shuffledStream, skewed, shuffledTable)
        .forEach(joined -> awaitExactly(joined, latestRow));
  }

  @Test
  void aPlannedTableMadePlainGivesEachWindowOnce() {
    List<String> closed =
        all(
            Evenkeel.stream(builder, backlog.write(cluster, RANGES), RANGES, strings())
                .countByKey(MINUTES, Grouped.as("n"), Materialized.as("n"))
                .toTable(Grouped.as("back"), Materialized.as("back"))
                .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
                .toStream());

    cluster.start(builder, UNEVEN);

    cluster.await(
        () -> assertThat(closed).containsExactlyInAnyOrderElementsOf(allButTheLastMinute(closed)));
  }

  @Test
  void aPlannedAggregationEmitsEachWindowOnClose() {
    List<String> closed =
        all(
            Evenkeel.repartition(
                    builder.stream(backlog.write(cluster), strings()),
                    Plan.kafkaDefault(2),
                    Repartitioned.as("r"))
                .aggregate(
                    Grouped.as("n"),
                    keys ->
                        keys.windowedBy(MINUTES)
                            .emitStrategy(EmitStrategy.onWindowClose())
                            .count(Materialized.as("n")))
                .toStream()
                .toStream());

    // Streams otherwise looks for closed windows once a second, and only when a record comes.
    cluster.start(builder, Map.of("__emit.interval.ms.kstreams.windowed.aggregation__", 0));

    cluster.await(
        () -> assertThat(closed).containsExactlyInAnyOrderElementsOf(allButTheLastMinute(closed)));
  }

  @Test
  void aBrokerThatGoesDownHalfwayCostsNoRecord(@TempDir Path state) {
    try (LocalKafka kafka = LocalKafka.start();
        TestApplication own = new TestApplication(kafka, state)) {
      CompletableFuture<Boolean> stopped = new CompletableFuture<>();
      KStream<String, String> input =
          builder.<String, String>stream(backlog.write(own))
              .filter((key, value) -> !value.equals("3000") || stopped.join());
      Map<String, Long> counts =
          latest(byKey(input, "k").groupByKey().windowedBy(MINUTES).count().toStream());
      own.start(builder, Map.of("num.stream.threads", 2, "max.partition.fetch.bytes", 8192));
      try {
        own.await(() -> assertThat(stopped.getNumberOfDependents()).isPositive());
        kafka.stop();
      } finally {
        stopped.complete(true);
      }
      // Longer than any wait for a quiet sender.
      Awaitility.await()
          .during(Duration.ofSeconds(6))
          .until(() -> !counts.equals(backlog.perMinute()));
      kafka.resume();

      own.await(
          () ->
              assertThat(backlog.perMinute())
                  .allSatisfy(
                      (window, count) ->
                          assertThat(counts.get(window)).isGreaterThanOrEqualTo(count)));
    }
  }

  @Test
  void distinctFindsEveryRepeatEvenWithNoKey() {
    KStream<String, String> input = builder.stream(backlog.write(cluster));
    KStream<String, String> keyless = input.map((key, value) -> KeyValue.pair(null, key));
    List<String> firsts = all(Evenkeel.distinct(keyless, MINUTES, Grouped.as("d")));

    cluster.start(builder, UNEVEN);

    awaitExactly(
        firsts,
        backlog.perMinute().keySet().stream()
            .map(window -> "null=" + window.split("@", -1)[0])
            .toList());
  }

  private static List<String> differences(Map<String, Long> actual, Map<String, Long> expected) {
    return Stream.concat(actual.keySet().stream(), expected.keySet().stream())
        .distinct()
        .filter(key -> !Objects.equals(actual.get(key), expected.get(key)))
        .map(key -> "%s is %d, not %d".formatted(key, actual.get(key), expected.get(key)))
        .toList();
  }

  private void awaitExactly(List<String> actual, List<String> expected) {
    cluster.await(() -> assertThat(actual.size()).isGreaterThanOrEqualTo(expected.size()));
    assertThat(actual.stream().sorted().toList()).isEqualTo(expected.stream().sorted().toList());
  }

  /** Checks that no window of the last minute is given, as no record closes that. */
  private List<String> allButTheLastMinute(List<String> given) {
    String last = "@" + (Backlog.END - MINUTE);
    assertThat(given).noneMatch(window -> window.contains(last));
    return backlog.perMinute().entrySet().stream()
        .filter(window -> !window.getKey().endsWith(last))
        .map(Object::toString)
        .toList();
  }

  private Map<String, Long> sessions(long gap) {
    Map<String, Long> counts = new HashMap<>();
    Map<String, Event> previous = new HashMap<>();
    Map<String, Long> starts = new HashMap<>();
    for (Event event : backlog.events) {
      Event before = previous.put(event.key(), event);
      if (before == null || event.time() - before.time() > gap) {
        starts.put(event.key(), event.time());
      }
      counts.merge(event.key() + "@" + starts.get(event.key()), 1L, Long::sum);
    }
    return counts;
  }

  private Map<String, Long> endingAtEachRecord(long size) {
    Map<String, Long> counts = new HashMap<>();
    Map<String, Deque<Long>> recent = new HashMap<>();
    for (Event event : backlog.events) {
      Deque<Long> times = recent.computeIfAbsent(event.key(), key -> new ArrayDeque<>());
      times.add(event.time());
      times.removeIf(time -> time < event.time() - size);
      counts.put(event.key() + "@" + (event.time() - size), (long) times.size());
    }
    return counts;
  }

  private static Map<String, Long> perMinute(PlannedStream<String, String> stream, String name) {
    return latest(
        stream.countByKey(MINUTES, Grouped.as(name), Materialized.as(name)).toStream().toStream());
  }

  private static KStream<String, String> byKey(KStream<String, String> stream, String name) {
    return Evenkeel.repartitionByKey(stream, Repartitioned.as(name));
  }
}
