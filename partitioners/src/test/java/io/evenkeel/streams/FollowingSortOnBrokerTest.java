package io.evenkeel.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.internals.Skew;
import io.evenkeel.sample.Strategy;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("broker")
@Tag("slow")
class FollowingSortOnBrokerTest {
  private static final int PARTITIONS = 4;
  private static final long SIZE = 250;
  private static final Strategy RANGES = Strategy.range(PARTITIONS).withKey("k string");
  private static final Map<String, Object> QUICK = Map.of("evenkeel.sample.interval.ms", 25);

  private final Random random = new Random(1);
  private final List<String> sent = new ArrayList<>();
  private TestApplication app;
  private String input;
  private String output;
  private String late;

  @BeforeEach
  void open(@TempDir Path state) {
    app = new TestApplication(state);
    input = app.topics.create("in", 3);
    output = app.topics.create("out", PARTITIONS);
    late = app.topics.create("late", 1);
  }

  @AfterEach
  void close() {
    app.close();
  }

  @Test
  void staysBalancedAsKeysDriftAndPrunesTheVersionsOfClosedWindows() {
    app.start(sorting(), QUICK);
    app.start(sorting(), QUICK);
    app.awaitBusyThreads(2);
    long first = System.currentTimeMillis();
    app.send(input, 0, first + 3_000_000, "future", "");

    for (String prefix : List.of("a", "z", "m")) {
      app.await(
          () -> {
            sendLive(prefix, 1500);
            List<List<ConsumerRecord<String, String>>> windows =
                new ArrayList<>(windows().values());
            assertThat(windows).hasSizeGreaterThan(3);
            List<ConsumerRecord<String, String>> last = windows.get(windows.size() - 3);
            long[] loads = new long[PARTITIONS];
            last.forEach(record -> loads[record.partition()]++);
            assertThat(last)
                .hasSizeGreaterThan(100)
                .allMatch(record -> record.key().startsWith(prefix));
            assertThat(Skew.of(loads)).isLessThan(1.3);
          });
    }
    try (PlanTopic plans = PlanTopic.open(app.kafka.clientConfig())) {
      String name = app.applicationId + "-sort-repartition";
      app.await(
          () -> {
            sendLive("m", 1500);
            assertThat(plans.versions(name).size())
                .isLessThan(plans.active(name).orElseThrow().version());
          });
      assertThatThrownBy(() -> plans.apply(name, Plans.RANGES, Moves.ALLOW))
          .hasMessageContaining("belongs to a sort");
    }
    awaitAllSorted();

    app.stop();
    app.start(sorting(), QUICK);
    app.send(input, 1, first, "straggler", "");
    app.await(() -> assertThat(app.lines(late)).contains("straggler="));
  }

  @Test
  void sortsABacklogOverUnevenAndEmptyPartitionsUnderFewVersions() {
    Backlog backlog = new Backlog(3, 6000);
    input = backlog.write(app);
    backlog.events.forEach(event -> sent.add(event.key() + "=" + event.value()));

    app.start(sorting(), Map.of("num.stream.threads", 3));

    awaitAllSorted();
    assertThat(app.read(late)).isEmpty();
    assertThat(app.topics.endOffsets(output)).doesNotContain(0);
    try (PlanTopic plans = PlanTopic.open(app.kafka.clientConfig())) {
      assertThat(plans.versions(app.applicationId + "-sort-repartition")).hasSizeBetween(2, 12);
    }
  }

  private StreamsBuilder sorting() {
    StreamsBuilder builder = new StreamsBuilder();
    SortedWindows<String, String> sorted =
        Evenkeel.sortByKey(
            builder.stream(input, Driver.strings()),
            RANGES,
            TimeWindows.ofSizeAndGrace(Duration.ofMillis(SIZE), Duration.ofMillis(100)),
            Duration.ofSeconds(1),
            Repartitioned.as("sort"));
    sorted.to(output);
    sorted.late().to(late);
    return builder;
  }

  private void sendLive(String prefix, int records) {
    for (int i = 0; i < records; i++) {
      String key = prefix + random.nextInt(100_000);
      app.send(input, 1 + i % 2, System.currentTimeMillis(), key, String.valueOf(sent.size()));
      sent.add(key + "=" + sent.size());
      // The rate of the traffic.
      LockSupport.parkNanos(500_000);
    }
    app.flush();
  }

  private SortedMap<Long, List<ConsumerRecord<String, String>>> windows() {
    return app.read(output).stream()
        .collect(
            Collectors.groupingBy(
                record -> record.timestamp() / SIZE, TreeMap::new, Collectors.toList()));
  }

  private void awaitAllSorted() {
    Supplier<List<String>> all =
        () -> Stream.concat(app.lines(output).stream(), app.lines(late).stream()).sorted().toList();
    app.await(() -> assertThat(all.get().size()).isGreaterThanOrEqualTo(sent.size()));
    assertThat(all.get()).isEqualTo(sent.stream().sorted().toList());
    windows()
        .values()
        .forEach(
            window -> assertThat(window.stream().map(ConsumerRecord::key).toList()).isSorted());
  }
}
