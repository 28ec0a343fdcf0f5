package io.evenkeel.streams;

import static io.evenkeel.streams.Driver.STRINGS;
import static io.evenkeel.streams.Driver.strings;
import static io.evenkeel.streams.Plans.RANGES;
import static io.evenkeel.streams.Plans.SPREAD;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Results that depend on which task runs ahead, and on when the application commits. */
@Tag("broker")
class TimingOnBrokerTest {
  private static final TimeWindows MINUTES = TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1));
  private static final long MINUTE = MINUTES.size();
  private static final long THEN = (System.currentTimeMillis() / MINUTE - 60) * MINUTE;
  private static final Map<String, ?> RARE_COMMITS =
      Map.of("commit.interval.ms", 3_600_000, "repartition.purge.interval.ms", 3_600_000);

  private final CompletableFuture<Boolean> released = new CompletableFuture<>();
  private TestApplication cluster;
  private String input;
  private String output;

  @BeforeEach
  void createTopics(@TempDir Path state) {
    cluster = new TestApplication(state);
    input = cluster.topics.create("in", 3);
    output = cluster.topics.create("out", 4);
  }

  @AfterEach
  void stop() {
    released.complete(true);
    cluster.close();
  }

  @Test
  void noRecordOvertakesItsRowInASkewJoin() {
    String rows = cluster.topics.create("rows", 2);
    for (int i = 0; i < 20_000; i++) {
      cluster.send(rows, (Integer) null, THEN, "filler" + i, "");
    }
    cluster.send(rows, (Integer) null, THEN, "hot", "first");
    sendHot(THEN + 1, "a");
    StreamsBuilder builder = new StreamsBuilder();
    KStream<String, String> stream = builder.stream(input, strings()).selectKey((k, v) -> "hot");
    KTable<String, String> table = builder.table(rows, strings(), Materialized.as("cached"));
    Joined<String, String, String> joined = Joined.with(STRINGS, STRINGS, STRINGS, "j");
    Evenkeel.leftSkewJoin(stream, table, (left, row) -> left + "|" + row, SPREAD, joined)
        .to(output);

    cluster.start(builder, RARE_COMMITS);
    awaitOnEveryPartition("a|first");

    cluster.send(rows, (Integer) null, THEN + 2, "hot", "second");
    sendHot(THEN + 3, "b");
    awaitOnEveryPartition("b|second");

    cluster.send(rows, (Integer) null, THEN + 4, "hot", null);
    sendHot(THEN + 5, "c");
    awaitOnEveryPartition("c|null");
  }

  @Test
  void aCombinerHoldsNothingUntilARareCommit() {
    StreamsBuilder builder = new StreamsBuilder();
    Evenkeel.reduceByKey(
        builder.stream(input, strings()), String::concat, Grouped.as("n"), Materialized.as("n"));
    cluster.start(builder, RARE_COMMITS);
    cluster.awaitBusyThreads(1);
    String shuffle = cluster.applicationId + "-n-repartition";

    for (int total : List.of(60, 120)) {
      sendHot(THEN, "1");
      cluster.await(
          () ->
              assertThat(
                      cluster.read(shuffle).stream()
                          .mapToInt(partial -> partial.value().length())
                          .sum())
                  .isEqualTo(total));
    }
    assertThat(cluster.read(shuffle)).hasSizeLessThan(120);
  }

  @Test
  void aSortWaitsForASilentTaskButNotForAnIdleOne() {
    String late = cluster.topics.create("late", 1);
    cluster.send(input, 0, THEN, "z", "");
    cluster.send(input, 0, THEN, "b", "");
    cluster.send(input, 0, THEN + MINUTE, "y", "");
    cluster.send(input, 1, THEN, "a", "stall");
    abortARecord(2);
    cluster.flush();
    startSorting(late);

    // The other tasks have no lag, and the idle timeout is zero, but the stalled one holds all
    // back.
    cluster.await(() -> assertThat(released.getNumberOfDependents()).isPositive());
    Awaitility.await().during(Duration.ofSeconds(3)).until(() -> cluster.lines(output).isEmpty());
    released.complete(true);
    cluster.await(
        () -> assertThat(cluster.lines(output)).containsExactly("a=stall", "b=", "z=", "y="));

    cluster.stop();
    cluster.send(input, 1, THEN, "c", "late");
    cluster.send(input, 1, THEN + 2 * MINUTE, "d", "");
    cluster.flush();
    startSorting(late);
    cluster.await(() -> assertThat(cluster.lines(output)).contains("d="));
    assertThat(cluster.lines(output)).containsExactly("a=stall", "b=", "d=", "z=", "y=");
    assertThat(cluster.lines(late)).containsExactly("c=late");
  }

  private void startSorting(String late) {
    StreamsBuilder builder = new StreamsBuilder();
    SortedWindows<String, String> sorted =
        Evenkeel.sortByKey(
            builder.stream(input, strings())
                .filter((key, value) -> !value.equals("stall") || released.join()),
            RANGES,
            MINUTES,
            Duration.ZERO,
            Repartitioned.with(STRINGS, STRINGS).withName("sort"));
    sorted.to(output);
    sorted.late().to(late);
    cluster.start(
        builder,
        Map.of(
            "num.stream.threads",
            3,
            "commit.interval.ms",
            3_600_000,
            "isolation.level",
            "read_committed"));
  }

  /** Leaves a partition whose end no committed offset will ever reach. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private void abortARecord(int partition) {
    Map<String, Object> config = cluster.kafka.clientConfig();
    config.put("transactional.id", input);
    try (Producer<String, String> producer =
        new KafkaProducer<>(config, STRINGS.serializer(), STRINGS.serializer())) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(new ProducerRecord<>(input, partition, THEN, "aborted", ""));
      producer.flush();
      producer.abortTransaction();
    }
  }

  private void sendHot(long timestamp, String value) {
    cluster.flush();
    for (int i = 0; i < 60; i++) {
      cluster.send(input, i % 3, timestamp, "any", value);
    }
    cluster.flush();
  }

  private void awaitOnEveryPartition(String value) {
    cluster.await(
        () ->
            assertThat(cluster.read(output))
                .filteredOn(record -> record.value().equals(value))
                .hasSize(60)
                .extracting(ConsumerRecord::partition)
                .contains(0, 1, 2, 3));
  }
}
