package io.evenkeel.streams;

import static io.evenkeel.streams.Driver.STRINGS;
import static io.evenkeel.streams.Driver.strings;
import static io.evenkeel.streams.Plans.RANGES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.plan.Plan;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An application that is deployed again, over what an earlier topology has left. */
@Tag("broker")
class EarlierStateOnBrokerTest {
  private static final Plan OTHER_RANGES = Plans.range(Plans.SPEC, "c", "n", "t");
  private static final List<String> KEYS =
      IntStream.range(0, 26).mapToObj(i -> String.valueOf((char) ('a' + i))).toList();

  private final Map<String, Long> counts = new ConcurrentHashMap<>();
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
  void anotherPlanIsRefusedAndTheOldOneGoesOn() {
    sendEachKey(Plan.kafkaDefault(4));
    run(stream -> byPlan(stream, RANGES), 1);

    deploy(stream -> byPlan(stream, OTHER_RANGES), Map.of());
    assertThat(cluster.awaitFailure()).contains("counts was built under another plan", "new names");

    sendEachKey(Plan.kafkaDefault(4));
    run(stream -> byPlan(stream, RANGES), 2);
  }

  @Test
  void aUserMayVouchForAStoreWhoseKeysDoNotMove() {
    sendEachKey(Plan.kafkaDefault(4));
    run(stream -> byPlan(stream, RANGES), 1);

    sendEachKey(Plan.kafkaDefault(4));
    deploy(
        stream -> byPlan(stream, Plans.range(Plans.SPEC, "gg", "n", "t")),
        Map.of("evenkeel.streams.accept.state.counts", true));

    awaitCounts(2);
  }

  @Test
  void thePlainCountsOfATopicThatMurmur2PlacedCarryOver() {
    sendEachKey(Plan.kafkaDefault(4));
    run(stream -> stream.groupByKey().count(Materialized.as("counts")).toStream(), 1);

    sendEachKey(Plan.kafkaDefault(4));
    run(
        stream ->
            Evenkeel.countByKey(stream, Grouped.as("n"), Materialized.as("counts")).toStream(),
        2);
  }

  @Test
  void thoseOfAnotherPlacementAreRefusedButCarryOverUnderItsPlan() {
    sendEachKey(RANGES);
    run(stream -> stream.groupByKey().count(Materialized.as("counts")).toStream(), 1);

    deploy(
        stream ->
            Evenkeel.countByKey(stream, Grouped.as("n"), Materialized.as("counts")).toStream(),
        Map.of());
    assertThat(cluster.awaitFailure())
        .contains("of the store counts holds a key that the kafka hash");

    sendEachKey(RANGES);
    cluster.start(declaredCount(), Map.of());
    awaitCounts(2);
  }

  @Test
  void leftoversThatCouldBeEitherAreAskedAbout() {
    Function<KStream<String, String>, KStream<String, Long>> ours =
        stream ->
            Evenkeel.countByKey(
                    stream.mapValues(value -> 1999L),
                    Grouped.with("n", STRINGS, Serdes.Long()),
                    Materialized.as("counts"))
                .toStream();
    leaveBehind(Serdes.Long().serializer().serialize("", 1999L));

    deploy(ours, Map.of());
    assertThat(cluster.awaitFailure()).contains("Set evenkeel.streams.leftovers.n to records");

    deploy(ours, Map.of("evenkeel.streams.leftovers.n", "records"));
    awaitCounts(1);
  }

  @Test
  void leftoversThatCanOnlyBeOneThingAreTakenForIt() {
    leaveBehind(
        "8 bytes!".getBytes(UTF_8),
        "short".getBytes(UTF_8),
        Serdes.Long().serializer().serialize("", 40L));

    run(
        stream ->
            Evenkeel.countByKey(stream, Grouped.as("n"), Materialized.as("counts")).toStream(),
        42);
  }

  @Test
  void aGrownSourceGoesOnOnceItsChangelogHasGrownToo() {
    sendEachKey(RANGES);
    cluster.start(declaredCount(), Map.of());
    awaitCounts(1);
    cluster.stop();

    cluster.topics.grow(input, 6);
    cluster.topics.grow(cluster.applicationId + "-counts-changelog", 6);
    sendEachKey(RANGES);
    StreamsBuilder builder = new StreamsBuilder();
    PlannedTable<String, Long> table =
        Evenkeel.stream(builder, input, RANGES, strings())
            .countByKey(Grouped.as("n"), Materialized.as("counts"));
    table.toStream().toStream().foreach(counts::put);
    String ungrown = cluster.topics.create("ungrown", 4);
    List<String> joined =
        Backlog.all(
            Evenkeel.stream(builder, ungrown, RANGES, strings())
                .join(table, (value, count) -> count, Joined.as("j"))
                .toStream());
    cluster.start(builder, Map.of());
    awaitCounts(2);

    KEYS.forEach(key -> cluster.send(ungrown, RANGES, System.currentTimeMillis(), key, ""));
    cluster.await(
        () ->
            assertThat(joined)
                .containsExactlyInAnyOrderElementsOf(
                    KEYS.stream().map(key -> key + "=2").toList()));
  }

  /**
   * Writes these values for each key, with no header, to the topic of the aggregation {@code n}.
   */
  private void leaveBehind(byte[]... values) {
    String topic =
        cluster.topics.createNamed(cluster.applicationId + "-n-repartition", 4, Map.of());
    try (Producer<String, byte[]> producer =
        new KafkaProducer<>(
            cluster.kafka.clientConfig(), STRINGS.serializer(), Serdes.ByteArray().serializer())) {
      for (byte[] value : values) {
        KEYS.forEach(
            key -> {
              var unused = producer.send(new ProducerRecord<>(topic, key, value));
            });
      }
    }
  }

  private StreamsBuilder declaredCount() {
    StreamsBuilder builder = new StreamsBuilder();
    Evenkeel.stream(builder, input, RANGES, strings())
        .countByKey(Grouped.as("n"), Materialized.as("counts"))
        .toStream()
        .toStream()
        .foreach(counts::put);
    return builder;
  }

  private static KStream<String, Long> byPlan(KStream<String, String> stream, Plan plan) {
    return Evenkeel.repartition(stream, plan, Repartitioned.as("r"))
        .countByKey(Grouped.as("n"), Materialized.as("counts"))
        .toStream()
        .toStream();
  }

  private void sendEachKey(Plan plan) {
    KEYS.forEach(key -> cluster.send(input, plan, System.currentTimeMillis(), key, ""));
    cluster.flush();
  }

  private void deploy(
      Function<KStream<String, String>, KStream<String, Long>> count, Map<String, ?> settings) {
    StreamsBuilder builder = new StreamsBuilder();
    count.apply(builder.stream(input, strings())).foreach(counts::put);
    cluster.start(builder, settings);
  }

  private void run(Function<KStream<String, String>, KStream<String, Long>> count, long expected) {
    deploy(count, Map.of());
    awaitCounts(expected);
    cluster.stop();
  }

  private void awaitCounts(long expected) {
    cluster.await(() -> assertThat(counts.values()).hasSameSizeAs(KEYS).containsOnly(expected));
  }
}
