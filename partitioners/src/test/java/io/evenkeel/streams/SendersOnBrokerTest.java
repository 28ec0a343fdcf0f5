package io.evenkeel.streams;

import static io.evenkeel.streams.Backlog.MINUTE;
import static io.evenkeel.streams.Backlog.all;
import static io.evenkeel.streams.Backlog.latest;
import static io.evenkeel.streams.Driver.strings;
import static io.evenkeel.streams.Plans.RANGES;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.plan.Plan;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Senders that are stalled, quiet, out of order or ahead of the clock. */
@Tag("broker")
class SendersOnBrokerTest {
  private static final TimeWindows MINUTES = TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1));
  private static final long THEN = Backlog.START;

  private final CompletableFuture<Boolean> released = new CompletableFuture<>();
  private final StreamsBuilder builder = new StreamsBuilder();
  private TestApplication cluster;
  private String input;

  @BeforeEach
  void createInput(@TempDir Path state) {
    cluster = new TestApplication(state);
    input = cluster.topics.create("in", 2);
  }

  @AfterEach
  void stop() {
    released.complete(true);
    cluster.close();
  }

  @Test
  void aStalledSenderHoldsBackOnlyTheStepsThatNeedTime() {
    KStream<String, String> stream =
        builder.<String, String>stream(input)
            .filter((key, value) -> !value.equals("stall") || released.join());
    Plan one = Plan.kafkaDefault(1);
    List<String> unordered =
        all(Evenkeel.repartition(stream, one, Repartitioned.as("a")).toUnorderedStream());
    List<String> ordered = all(Evenkeel.repartition(stream, one, Repartitioned.as("b")).toStream());
    cluster.start(builder, Map.of("num.stream.threads", 4));
    cluster.awaitBusyThreads(4);

    cluster.send(input, 1, THEN, "k", "stall");
    cluster.flush();
    cluster.await(() -> assertThat(released.getNumberOfDependents()).isPositive());
    cluster.send(input, 0, THEN + 9, "k", "second");
    cluster.send(input, 0, THEN + 1, "k", "out of order");
    cluster.flush();

    cluster.await(() -> assertThat(unordered).hasSize(2));
    cluster.await(() -> assertThat(cluster.metric("records-held")).isEqualTo(2));
    assertThat(cluster.metric("watermark-lag")).isPositive();
    Awaitility.await().during(Duration.ofSeconds(6)).until(ordered::isEmpty);
    released.complete(true);
    cluster.await(
        () -> assertThat(ordered).containsExactly("k=stall", "k=second", "k=out of order"));
  }

  @Test
  void aTimestampFromTheFutureMakesNothingLateAndHoldsUpOnlyItsKey() {
    KStream<String, String> stream = builder.stream(input);
    Map<String, Long> counts =
        latest(
            Evenkeel.countByKey(stream, MINUTES, Grouped.as("n"), Materialized.as("n")).toStream());
    List<String> passed =
        all(
            Evenkeel.repartitionByKey(
                stream, Repartitioned.<String, String>as("k").withNumberOfPartitions(1)));
    String sorted = cluster.topics.create("sorted", 4);
    Evenkeel.sortByKey(
            stream,
            RANGES,
            TimeWindows.ofSizeWithNoGrace(Duration.ofSeconds(1)),
            Duration.ofSeconds(1),
            Repartitioned.as("s"))
        .dropLate()
        .to(sorted);
    long now = System.currentTimeMillis();
    cluster.send(input, 1, now + 50 * MINUTE, "a", "future");
    cluster.send(input, 1, now, "c", "behind it");
    cluster.flush();
    cluster.start(builder, Map.of());
    cluster.await(() -> assertThat(cluster.lines(sorted)).containsExactly("c=behind it"));

    long later = System.currentTimeMillis();
    cluster.send(input, 0, later, "a", "on time");
    cluster.flush();

    cluster.await(() -> assertThat(passed).containsExactly("c=behind it", "a=on time"));
    cluster.await(() -> assertThat(counts).containsEntry("a@" + (later - later % MINUTE), 1L));
    cluster.await(
        () -> assertThat(cluster.lines(sorted)).containsExactly("c=behind it", "a=on time"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "streams"})
  void aQuietPartitionThatIsReadFromItsEndHoldsNothingOpenAndIdlenessWritesNothing(
      String protocol) {
    cluster.send(input, 0, THEN, "k", "skipped");
    cluster.send(input, 1, THEN, "k", "skipped");
    cluster.flush();
    KStream<String, String> stream =
        builder.stream(input, strings().withOffsetResetPolicy(AutoOffsetReset.latest()));
    List<String> passed = all(Evenkeel.repartitionByKey(stream, Repartitioned.as("k")));
    cluster.start(
        builder,
        Map.of(
            "group.protocol",
            protocol,
            "processing.guarantee",
            "exactly_once_v2",
            "topic.message.timestamp.before.max.ms",
            MINUTE));
    cluster.await(() -> assertThat(cluster.committed(input)).isEqualTo(2));

    cluster.send(input, 0, System.currentTimeMillis(), "k", "new");
    cluster.flush();

    cluster.await(() -> assertThat(passed).containsExactly("k=new"));
    assertThat(cluster.lines(cluster.applicationId + "-k-repartition")).hasSizeLessThan(2);
    AtomicReference<List<Double>> last = new AtomicReference<>();
    Awaitility.await("an end to writes and commits")
        .during(Duration.ofSeconds(3))
        .atMost(Duration.ofSeconds(30))
        .until(
            () -> {
              List<Double> activity =
                  List.of(
                      cluster.metric("record-send-total"),
                      cluster.metric("punctuate-total"),
                      cluster.metric("txn-commit-time-ns-total"));
              return activity.equals(last.getAndSet(activity));
            });
  }

  @Test
  void recordsThatAreTooLateAreCountedOneByOne() {
    Map<String, Long> counts =
        latest(
            Evenkeel.countByKey(
                    builder.<String, String>stream(input),
                    MINUTES,
                    Grouped.as("n"),
                    Materialized.as("n"))
                .toStream());
    cluster.send(input, 0, THEN + 5 * MINUTE, "k", "");
    cluster.flush();
    cluster.start(builder, Map.of());
    cluster.await(() -> assertThat(counts).hasSize(1));

    // The quiet partition was taken to have kept up.
    IntStream.range(0, 500).forEach(i -> cluster.send(input, 1, THEN, "k", ""));
    cluster.flush();

    cluster.await(() -> assertThat(cluster.metric("records-dropped-total")).isEqualTo(500));
    assertThat(cluster.metric("records-combined-total")).isPositive();
  }

  @Test
  void heldRecordsLeaveOnceAfterACleanRestartWithNoNewInput() {
    long soon = System.currentTimeMillis() + 8000;
    cluster.send(input, 0, THEN, "k", "old");
    cluster.send(input, 0, soon, "k", "soon");
    cluster.flush();
    String output = cluster.topics.create("out", 1);
    Supplier<StreamsBuilder> topology =
        () -> {
          StreamsBuilder fresh = new StreamsBuilder();
          Evenkeel.repartitionByKey(fresh.stream(input, strings()), Repartitioned.as("k"))
              .to(output);
          return fresh;
        };
    cluster.start(topology.get(), Map.of());
    cluster.await(() -> assertThat(cluster.metric("records-held")).isEqualTo(2));

    for (String last : List.of("k=old", "k=soon")) {
      cluster.stop();
      cluster.start(topology.get(), Map.of());
      cluster.await(() -> assertThat(cluster.lines(output)).contains(last));
    }

    assertThat(cluster.lines(output)).containsExactly("k=old", "k=soon");
  }
}
