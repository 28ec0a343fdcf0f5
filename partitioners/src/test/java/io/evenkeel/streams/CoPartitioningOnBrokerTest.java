package io.evenkeel.streams;

import static io.evenkeel.streams.Driver.STRINGS;
import static io.evenkeel.streams.Driver.strings;
import static io.evenkeel.streams.Plans.RANGES;
import static io.evenkeel.streams.Plans.SPREAD;
import static java.util.stream.Collectors.toMap;
import static org.apache.kafka.streams.StoreQueryParameters.fromNameAndType;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.plan.Plan;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyQueryMetadata;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TableJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Keyed steps see every record of their key, and joins find their match, on two instances. */
@Tag("broker")
class CoPartitioningOnBrokerTest {
  private static final Plan OTHER_RANGES = Plans.range(Plans.SPEC, "c", "w");
  private static final JoinWindows NEAR =
      JoinWindows.ofTimeDifferenceAndGrace(Duration.ofMinutes(1), Duration.ofHours(1));
  private static final long THEN = System.currentTimeMillis() - 60_000;

  /** Each letter once, and as many records again on the hot key. */
  private static final List<String> RECORDS =
      IntStream.rangeClosed('a', 'z')
          .boxed()
          .flatMap(c -> Stream.of(Character.toString(c), "hot"))
          .toList();

  private static final List<String> KEYS = List.copyOf(new TreeSet<>(RECORDS));

  private final Map<String, Queue<String>> matches = new ConcurrentHashMap<>();
  private final Map<String, Map<String, Long>> counts = new ConcurrentHashMap<>();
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
  void plannedStepsAndQueriesFindEveryKey() {
    // Partitions added to these two topics are not in their plan yet.
    String rows = fill(6, RANGES, KEYS, THEN);
    String alike = fill(6, RANGES, RECORDS, THEN + 1);
    String unlike = fill(3, OTHER_RANGES, RECORDS, THEN + 1);
    String spread = fill(4, null, RECORDS, THEN + 1);
    List<KafkaStreams> instances = new ArrayList<>();
    PlannedTable<String, Long> queried = null;
    for (int instance = 0; instance < 2; instance++) {
      StreamsBuilder builder = new StreamsBuilder();
      PlannedStream<String, String> changes = Evenkeel.stream(builder, rows, RANGES, strings());
      PlannedTable<String, String> table = changes.toTable(Materialized.as("rows"));
      PlannedStream<String, String> same = Evenkeel.stream(builder, alike, RANGES, strings());
      PlannedStream<String, String> other =
          Evenkeel.stream(builder, unlike, OTHER_RANGES, strings());
      PlannedStream<String, String> split =
          Evenkeel.repartition(builder.stream(spread, strings()), SPREAD, repartitioned("split"));

      collect("alike", same.join(table, String::concat, joined("a")).toStream());
      collect("unlike", other.join(table, String::concat, joined("b")).toStream());
      collect("split", split.join(table, String::concat, joined("c")).toStream());
      collect("streams", split.join(changes, String::concat, NEAR, streamJoined("d")).toStream());
      queried = same.countByKey(grouped("whole"), Materialized.as("whole"));
      track("whole", queried.toStream().toStream());
      PlannedTable<String, Long> merged = split.countByKey(grouped("e"), Materialized.as("e"));
      track(
          "tables",
          table
              .join(merged, (row, n) -> n, Joined.with(STRINGS, STRINGS, null, "f"))
              .toStream()
              .toStream());
      instances.add(cluster.start(builder, Map.of()));
    }

    awaitEveryRecord(4, 2);
    PlannedTable<String, Long> table = queried;
    cluster.await(
        () ->
            assertThat(
                    KEYS.stream().collect(toMap(key -> key, key -> query(instances, table, key))))
                .isEqualTo(expectedCounts()));
  }

  @Test
  void aPlansPartitionerServesAForeignKeyJoinAndItsQueries() {
    String orders = cluster.topics.create("orders", 4);
    String customers = cluster.topics.create("customers", 4);
    Map<String, String> expected = new HashMap<>();
    long now = System.currentTimeMillis();
    for (char letter = 'a'; letter <= 'z'; letter++) {
      String customer = String.valueOf((char) ('z' - letter + 'a'));
      cluster.send(customers, RANGES, now, customer, "row of " + customer);
      cluster.send(orders, RANGES, now, letter + "1", customer);
      expected.put(letter + "1", "row of " + customer);
    }
    StreamPartitioner<String, Void> ranges = Evenkeel.partitioner(RANGES, STRINGS);
    StreamsBuilder join = new StreamsBuilder();
    Map<String, String> joined = new ConcurrentHashMap<>();
    join.<String, String>table(orders)
        .join(
            join.<String, String>table(customers),
            customer -> customer,
            (String customer, String row) -> row,
            TableJoined.with(ranges, ranges),
            Materialized.as("joined"))
        .toStream()
        .foreach(joined::put);

    KafkaStreams streams = cluster.start(join, Map.of());

    cluster.await(() -> assertThat(joined).isEqualTo(expected));
    assertThat(streams.queryMetadataForKey("joined", "o1", ranges).partition()).isEqualTo(2);
  }

  @Test
  void plainStepsAfterEachOperatorFindEveryKey() {
    String input = fill(4, null, RECORDS, THEN + 1);
    String lookup = fill(4, null, KEYS, THEN);
    String ordinaryRows = fill(2, null, KEYS, THEN);
    String ordinaryEvents = fill(2, null, KEYS, THEN);
    TimeWindows seconds = TimeWindows.ofSizeWithNoGrace(Duration.ofSeconds(1));
    for (int instance = 0; instance < 2; instance++) {
      StreamsBuilder builder = new StreamsBuilder();
      KStream<String, String> stream = builder.stream(input, strings());
      KTable<String, String> rows = builder.table(ordinaryRows, strings());
      KStream<String, String> events = builder.stream(ordinaryEvents, strings());
      KTable<String, String> joinedTo = builder.table(lookup, strings());
      PlannedStream<String, String> ranged =
          Evenkeel.repartition(stream, RANGES, repartitioned("r"));

      Map.of(
              "repartition", ranged.toStream(),
              "distinct", Evenkeel.distinct(stream, seconds, grouped("d")),
              "skew",
                  Evenkeel.skewJoin(stream, joinedTo, String::concat, SPREAD, joined("j"))
                      .toUnorderedStream(),
              "sort",
                  Evenkeel.sortByKey(stream, RANGES, seconds, Duration.ZERO, repartitioned("s"))
                      .dropLate()
                      .toStream())
          .forEach(
              (name, result) -> {
                track(name, result.groupByKey(grouped(name + "-count")).count().toStream());
                collect(
                    name + "-table", result.join(rows, String::concat, joined(name + "-table")));
                collect(
                    name + "-stream",
                    result.join(events, String::concat, NEAR, streamJoined(name + "-stream")));
              });
      KTable<String, Long> combined =
          Evenkeel.countByKey(stream, grouped("c"), Materialized.as("c"));
      KTable<String, Long> planned =
          ranged
              .countByKey(grouped("p"), Materialized.as("p"))
              .toTable(Grouped.with("back", STRINGS, null), Materialized.as("back"));
      track("combined", combined.join(rows, (n, row) -> n).toStream());
      track("planned", planned.join(rows, (n, row) -> n).toStream());
      cluster.start(
          builder,
          Map.of(
              "topology.optimization",
              "all",
              "processing.guarantee",
              "exactly_once_v2",
              "transaction.timeout.ms",
              120_000));
    }

    awaitEveryRecord(8, 6);
  }

  /** A new topic with one record per element, placed by the plan or else by Kafka. */
  private String fill(int partitions, Plan plan, List<String> keys, long timestamp) {
    String topic = cluster.topics.create("filled", partitions);
    for (int i = 0; i < keys.size(); i++) {
      Integer partition = plan == null ? null : TestApplication.partition(plan, keys.get(i));
      cluster.send(topic, partition, timestamp, keys.get(i), "v" + i);
    }
    cluster.flush();
    return topic;
  }

  private void collect(String name, KStream<String, String> joined) {
    Queue<String> keys = matches.computeIfAbsent(name, n -> new ConcurrentLinkedQueue<>());
    joined.foreach((key, value) -> keys.add(key + "=" + value));
  }

  private void track(String name, KStream<String, Long> updates) {
    updates.foreach(counts.computeIfAbsent(name, n -> new ConcurrentHashMap<>())::put);
  }

  private void awaitEveryRecord(int joins, int aggregations) {
    assertThat(matches).hasSize(joins);
    assertThat(counts).hasSize(aggregations);
    cluster.await(
        () -> {
          matches.forEach(
              (name, lines) ->
                  assertThat(lines.stream().distinct().map(line -> line.split("=", 2)[0]))
                      .as(name)
                      .containsExactlyInAnyOrderElementsOf(RECORDS));
          counts.forEach((name, latest) -> assertThat(latest).as(name).isEqualTo(expectedCounts()));
        });
  }

  private static Map<String, Long> expectedCounts() {
    return RECORDS.stream().collect(toMap(Function.identity(), key -> 1L, Long::sum));
  }

  /** The count on the key's owner, or -1 while that cannot answer. */
  private static long query(
      List<KafkaStreams> instances, PlannedTable<String, Long> table, String key) {
    KeyQueryMetadata owner = table.queryMetadataForKey(instances.get(0), key);
    try {
      Long count =
          owner.activeHost().port() < 1
              ? null
              : instances
                  .get(owner.activeHost().port() - 1)
                  .store(
                      fromNameAndType("whole", QueryableStoreTypes.<String, Long>keyValueStore())
                          .withPartition(owner.partition()))
                  .get(key);
      return count == null ? -1 : count;
    } catch (InvalidStateStoreException e) {
      return -1;
    }
  }

  private static Grouped<String, String> grouped(String name) {
    return Grouped.with(name, STRINGS, STRINGS);
  }

  private static Repartitioned<String, String> repartitioned(String name) {
    return Repartitioned.with(STRINGS, STRINGS).withName(name);
  }

  private static Joined<String, String, String> joined(String name) {
    return Joined.with(STRINGS, STRINGS, STRINGS, name);
  }

  private static StreamJoined<String, String, String> streamJoined(String name) {
    return StreamJoined.with(STRINGS, STRINGS, STRINGS).withName(name).withStoreName(name);
  }
}
