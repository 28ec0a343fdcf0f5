package io.evenkeel.streams;

import static io.evenkeel.streams.Driver.STRINGS;
import static io.evenkeel.streams.Driver.strings;
import static io.evenkeel.streams.Plans.RANGES;
import static io.evenkeel.streams.Plans.SPREAD;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.plan.Plan;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.WindowedSerdes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("broker")
class PlacementOnBrokerTest {
  private static final Duration LONG = Duration.ofMinutes(2);
  private static final List<String> KEYS = Arrays.asList("a", "g", "h", "hot", "n", "s", "z", null);
  private static final long NOW = System.currentTimeMillis();

  private final StreamsBuilder builder = new StreamsBuilder();
  private TestApplication cluster;
  private String input;

  @BeforeEach
  void createInput(@TempDir Path state) {
    cluster = new TestApplication(state);
    input = cluster.topics.create("in", 4);
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  @Test
  void writesEveryRecordWhereThePlanSays() {
    String ranged = cluster.topics.create("ranged", 6);
    String spread = cluster.topics.create("spread", 4);
    KStream<String, String> stream = builder.stream(input, strings());
    Evenkeel.repartition(stream, RANGES, named("r")).mapValues((key, value) -> "").to(ranged);
    Evenkeel.to(stream, spread, SPREAD, Produced.with(STRINGS, STRINGS));
    sendKeys(40);

    cluster.start(builder, Map.of());

    cluster.await(() -> assertThat(cluster.read(ranged)).hasSize(320));
    cluster.await(() -> assertThat(cluster.read(spread)).hasSize(320));
    assertThat(cluster.topics.endOffsets(ranged)).containsExactly(120, 120, 40, 40, 0, 0);
    assertThat(cluster.read(ranged))
        .allMatch(record -> record.partition() == TestApplication.partition(RANGES, record.key()));
    for (String dealt : Arrays.asList("hot", null)) {
      assertThat(
              cluster.read(spread).stream()
                  .filter(record -> String.valueOf(record.key()).equals(String.valueOf(dealt)))
                  .collect(groupingBy(ConsumerRecord::partition, counting())))
          .hasSize(4);
    }
  }

  @Test
  void placesWindowedKeysByTheirInnerKey() {
    Serde<Windowed<String>> windowed = WindowedSerdes.timeWindowedSerdeFrom(String.class, 1000);
    KStream<Windowed<String>, String> counts =
        builder.stream(input, strings())
            .groupByKey()
            .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofSeconds(1), LONG))
            .reduce((a, b) -> a)
            .toStream();
    Map<String, Plan> targets =
        Map.of(
            cluster.topics.create("by-column", 4),
            RANGES,
            cluster.topics.create("by-bytes", 4),
            Plan.kafkaDefault(4));
    targets.forEach(
        (topic, plan) -> Evenkeel.to(counts, topic, plan, Produced.with(windowed, STRINGS)));
    sendKeys(5);

    cluster.start(builder, Map.of());

    targets.forEach(
        (topic, plan) ->
            cluster.await(
                () ->
                    assertThat(
                            cluster.topics.read(
                                topic, windowed.deserializer(), STRINGS.deserializer()))
                        .hasSizeGreaterThanOrEqualTo(35)
                        .allMatch(
                            r -> r.partition() == TestApplication.partition(plan, r.key().key()))));
  }

  @Test
  void stopsAtATopicWithFewerPartitionsThanThePlan() {
    String small = cluster.topics.create("small", 3);
    Evenkeel.to(builder.stream(input, strings()), small, RANGES, Produced.with(STRINGS, STRINGS));
    sendKeys(1);

    cluster.start(builder, Map.of());

    assertThat(cluster.failure.join())
        .hasStackTraceContaining("The plan has 4 partitions, but topic " + small + " has 3.");
  }

  @Test
  void stopsAtAKeyThatMovedOnADeclaredSource() {
    Evenkeel.stream(builder, input, RANGES, strings()).to(cluster.topics.create("out", 4));
    cluster.send(input, RANGES, NOW, "a", "");
    cluster.send(input, Plans.range(Plans.SPEC, "x", "y", "z"), NOW, "s", "");

    cluster.start(builder, Map.of());

    assertThat(cluster.failure.join())
        .hasStackTraceContaining("offset 1 of " + input + " lies on partition 0")
        .hasStackTraceContaining("puts its key on [2]");
  }

  @Test
  void aNewVersionChangesNoResultOfAPinnedApplication() {
    String counts = cluster.topics.create("counts", 4);
    String governed = cluster.topics.create("governed", 4);
    try (PlanTopic plans =
        PlanTopic.open(cluster.kafka.clientConfig(), "plans-" + UUID.randomUUID())) {
      plans.apply(governed, RANGES, Moves.REFUSE);
      startCounting(plans, governed, counts);
      sendAndAwait(counts, "1");

      plans.apply(governed, Plans.range(Plans.SPEC, "0", "1", "2"), Moves.ALLOW);
      sendAndAwait(counts, "2");

      cluster.stop();
      startCounting(plans, governed, counts);
      sendAndAwait(counts, "3");
    }
  }

  private void startCounting(PlanTopic plans, String name, String output) {
    Plan plan = plans.pin(cluster.applicationId, name, plans.active(name).orElseThrow().plan());
    StreamsBuilder fresh = new StreamsBuilder();
    Evenkeel.repartition(fresh.stream(input, strings()), plan, named("r"))
        .countByKey(Grouped.with("n", STRINGS, STRINGS), Materialized.as("n"))
        .toStream()
        .mapValues((key, count) -> count.toString())
        .to(output);
    cluster.start(fresh, Map.of());
  }

  private void sendAndAwait(String counts, String each) {
    sendKeys(1);
    cluster.await(() -> assertThat(cluster.latest(counts).values()).hasSize(7).containsOnly(each));
  }

  private void sendKeys(int rounds) {
    for (int round = 0; round < rounds; round++) {
      for (String key : KEYS) {
        cluster.send(input, (Integer) null, NOW + 1000L * round, key, "v");
      }
    }
    cluster.flush();
  }

  private static Repartitioned<String, String> named(String name) {
    return Repartitioned.with(STRINGS, STRINGS).withName(name);
  }
}
