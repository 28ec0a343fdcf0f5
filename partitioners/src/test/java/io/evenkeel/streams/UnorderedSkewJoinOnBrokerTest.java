package io.evenkeel.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.plan.Plan;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where records are joined, and what follows the join, against results worked out in memory. */
@Tag("broker")
class UnorderedSkewJoinOnBrokerTest {
  private static final int PARTITIONS = 4;
  private static final int KEYS = 200;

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

  private record Result(String key, int number, String row, int task) {}

  @ParameterizedTest
  @CsvSource({"classic, exactly_once_v2", "streams, at_least_once"})
  void dealsAKeyWhileItIsHotAndLeavesTheOthersInPlace(String protocol, String guarantee) {
    String input = cluster.topics.create("clicks", PARTITIONS);
    String rows = cluster.topics.create("pages", PARTITIONS);
    Random random = new Random(1);
    List<Result> expected = new ArrayList<>();
    // Key 0 is hot, then key 1, and then none. Every row changes every thousand records.
    for (int i = 0; i < 15_000; i++) {
      long time = Backlog.START + 2L * i;
      String row = "row" + i / 1000;
      for (int key = 0; i % 1000 == 0 && key < KEYS; key++) {
        cluster.send(rows, (Integer) null, time, "key" + key, row);
      }
      String key = "key" + (i < 10_000 && random.nextInt(10) < 4 ? i / 5000 : random.nextInt(KEYS));
      cluster.send(input, (Integer) null, time + 1, key, String.valueOf(i));
      expected.add(
          new Result(key, i, row, TestApplication.partition(Plan.kafkaDefault(PARTITIONS), key)));
    }
    cluster.flush();
    Queue<Result> results = joined(builder.stream(input), rows);

    cluster.start(
        builder,
        Map.of(
            "group.protocol",
            protocol,
            "processing.guarantee",
            guarantee,
            "num.stream.threads",
            2));

    cluster.await(() -> assertThat(results).hasSameSizeAs(expected));
    List<Result> sorted = results.stream().sorted(Comparator.comparingInt(Result::number)).toList();
    assertThat(sorted.stream().map(Result::row).toList())
        .isEqualTo(expected.stream().map(Result::row).toList());
    for (int hot = 0; hot < 2; hot++) {
      String key = "key" + hot;
      Map<Integer, Long> perTask =
          sorted.subList(5000 * hot + 1000, 5000 * (hot + 1)).stream()
              .filter(result -> result.key().equals(key))
              .collect(Collectors.groupingBy(Result::task, Collectors.counting()));
      assertThat(perTask.values()).as(key).hasSize(PARTITIONS).allMatch(n -> n > 350 && n < 450);
    }
    assertThat(sorted.subList(13_000, 15_000))
        .as("once cool")
        .isEqualTo(expected.subList(13_000, 15_000));
    assertThat(coldKeys(results)).as("in place, and in order").isEqualTo(coldKeys(expected));
    assertThat(cluster.metric("records-dealt-total")).isBetween(3500.0, 4500.0);
  }

  /** A task past the table's partitions could not restore it from its source topic. */
  @ParameterizedTest
  @ValueSource(strings = {"classic", "streams"})
  void dealsOverTheTablesPartitionsWhenTheStreamHasMore(String protocol) {
    String input = cluster.topics.create("clicks", 6);
    String rows = cluster.topics.create("pages", 3);
    cluster.send(rows, (Integer) null, Backlog.START, "hot", "row");
    for (int i = 0; i < 600; i++) {
      cluster.send(input, i % 6, Backlog.START + 1 + i, null, String.valueOf(i));
    }
    cluster.flush();
    Queue<Result> results =
        joined(builder.<String, String>stream(input).selectKey((key, value) -> "hot"), rows);

    cluster.start(builder, Map.of("group.protocol", protocol, "topology.optimization", "all"));

    cluster.await(() -> assertThat(results).hasSize(600));
    assertThat(results).extracting(Result::task).containsOnly(0, 1, 2);
  }

  @Test
  void windowsBehindItCountEveryRecordOfABacklog() {
    Backlog backlog = new Backlog(1, 6000);
    String rows = cluster.topics.create("rows", PARTITIONS);
    backlog.events.stream()
        .map(Backlog.Event::key)
        .distinct()
        .forEach(key -> cluster.send(rows, (Integer) null, Backlog.START, key, "row"));
    KStream<String, String> joined =
        Evenkeel.unorderedSkewJoin(
            builder.<String, String>stream(backlog.write(cluster)).selectKey((key, value) -> key),
            builder.<String, String>table(rows),
            String::concat,
            Joined.as("join"));
    TimeWindows minutes = TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1));
    Map<String, Long> combined =
        Backlog.latest(
            Evenkeel.countByKey(joined, minutes, Grouped.as("a"), Materialized.as("a")).toStream());
    Map<String, Long> plain =
        Backlog.latest(
            Evenkeel.repartitionByKey(joined, Repartitioned.as("b"))
                .groupByKey()
                .windowedBy(minutes)
                .count()
                .toStream());

    cluster.start(builder, Map.of("max.partition.fetch.bytes", 8192, "commit.interval.ms", 30_000));

    cluster.await(() -> assertThat(List.of(combined, plain)).containsOnly(backlog.perMinute()));
    assertThat(cluster.metric("records-dealt-total")).isGreaterThan(2000);
  }

  /** Each joined record with the task that made it, as the application goes. */
  private Queue<Result> joined(KStream<String, String> stream, String rows) {
    Queue<Result> results = new ConcurrentLinkedQueue<>();
    Evenkeel.unorderedSkewJoin(
            stream, builder.<String, String>table(rows), Map::entry, Joined.as("join"))
        .process(
            () ->
                new ContextualProcessor<String, Map.Entry<String, String>, Void, Void>() {
                  @Override
                  public void process(Record<String, Map.Entry<String, String>> record) {
                    Map.Entry<String, String> pair = record.value();
                    results.add(
                        new Result(
                            record.key(),
                            Integer.parseInt(pair.getKey()),
                            pair.getValue(),
                            context().taskId().partition()));
                  }
                });
    return results;
  }

  private static Map<String, List<Result>> coldKeys(Collection<Result> results) {
    return results.stream()
        .filter(result -> !Set.of("key0", "key1").contains(result.key()))
        .collect(Collectors.groupingBy(Result::key));
  }
}
