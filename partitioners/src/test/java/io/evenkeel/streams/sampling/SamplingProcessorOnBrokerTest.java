package io.evenkeel.streams.sampling;

import static io.evenkeel.streams.sampling.SamplingFixture.await;
import static org.apache.kafka.streams.CloseOptions.GroupMembershipOperation.LEAVE_GROUP;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.key.Key;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import io.evenkeel.sample.Strategy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("broker")
class SamplingProcessorOnBrokerTest {
  private static final Serde<String> STRINGS = Serdes.String();
  private static final Strategy RANGES = Strategy.range(4).withKey("id string");
  private static final Duration SHORT = Duration.ofMillis(200);

  @TempDir Path state;
  private final SamplingFixture fixture = new SamplingFixture();
  private final RecordingListener listener = new RecordingListener();
  private final AtomicInteger passed = new AtomicInteger();
  private final List<KafkaStreams> instances = new ArrayList<>();
  private int started;

  @AfterEach
  void close() {
    stop();
    fixture.close();
  }

  @Test
  void weighsUnequalTasksOfTwoInstancesBesideEmptyPartitionsAndMarkers() {
    String input = fixture.topics.create("input", 4);
    String target = fixture.topics.create("target", 4);
    fixture.send(input, 0, 9_000, i -> SamplingFixture.key(i * 7 % 9_000));
    try (Producer<String, String> producer =
        SamplingFixture.producer(Map.of("transactional.id", fixture.id))) {
      producer.initTransactions();
      producer.beginTransaction();
      SamplingFixture.send(
          producer, input, 2, 1_000, i -> SamplingFixture.key(9_000 + i * 7 % 1_000));
      producer.commitTransaction();
    }
    Sampler sampler =
        Sampler.of(RANGES).withTarget(target).withInterval(SHORT).withMinRecords(10_000);
    start(sampler, input, Map.of("processing.guarantee", "exactly_once_v2"));
    start(sampler, input, Map.of("processing.guarantee", "exactly_once_v2"));
    await().until(() -> !listener.plans.isEmpty());

    Router router = fixture.plans.active(target).orElseThrow().plan().router();
    int[] loads = new int[4];
    for (int i = 0; i < 10_000; i++) {
      loads[router.partition(Key.of(RANGES.keySpec(), SamplingFixture.key(i)))]++;
    }
    assertThat(loads).containsOnly(2_500);
  }

  @Test
  void aRestartLosesNothingAndAReplayCountsNothingTwice() throws Exception {
    String input = fixture.topics.create("input", 2);
    fixture.send(input, 0, 700, SamplingFixture::key);
    fixture.send(input, 1, 300, SamplingFixture::key);
    // Only the last commit can have these records reported.
    start(Sampler.of(RANGES).withInterval(Duration.ofDays(300)), input, Map.of());
    await().until(() -> passed.get() == 1_000);
    stop();

    try (Admin admin = Admin.create(fixture.config)) {
      admin
          .alterConsumerGroupOffsets(
              fixture.id, Map.of(new TopicPartition(input, 0), new OffsetAndMetadata(100)))
          .all()
          .get();
    }
    fixture.send(input, 0, 50, SamplingFixture::key);
    start(Sampler.of(RANGES).withInterval(SHORT).withMinRecords(1_050), input, Map.of());
    await().until(() -> !listener.plans.isEmpty() && passed.get() == 1_650);

    assertThat(listener.records()).isEqualTo(1_050);
  }

  @Test
  void keepsASampleOfMegabytesUntilItCanBePublished() {
    String input = fixture.topics.create("input", 1);
    String target = fixture.topics.create("target", 2);
    Random random = new Random(1);
    IntFunction<String> longKey = i -> Arrays.toString(random.longs(200).toArray());
    fixture.send(input, 0, 1_000, longKey);
    Sampler sampler =
        Sampler.of(RANGES).withTarget(target).withInterval(SHORT).withMinRecords(1_000);
    KafkaStreams streams = start(sampler, input, Map.of());
    await().until(() -> listener.warnings.size() >= 2);
    assertThat(listener.warnings).allMatch(warning -> warning.contains("has 4 partitions"));

    fixture.topics.grow(target, 4);
    await().until(() -> !listener.plans.isEmpty());

    Plan plan = fixture.plans.active(target).orElseThrow().plan();
    assertThat(listener.plans.get(0).plan()).isEqualTo(plan);
    assertThat(listener.plans.get(0).summary().toBytes().length).isGreaterThan(1 << 20);
    assertThat(listener.records()).isEqualTo(1_000);
    assertThat(streams.state()).isEqualTo(KafkaStreams.State.RUNNING);

    stop();
    await()
        .until(
            () ->
                Thread.getAllStackTraces().keySet().stream()
                    .noneMatch(thread -> thread.getName().startsWith("evenkeel-sampler")));
  }

  private KafkaStreams start(Sampler sampler, String input, Map<String, ?> settings) {
    StreamsBuilder builder = new StreamsBuilder();
    sampler
        .withListener(listener)
        .attach(builder.stream(input, Consumed.with(STRINGS, STRINGS)), "keys", STRINGS, STRINGS)
        .foreach((key, value) -> passed.incrementAndGet());
    Properties config = new Properties();
    config.putAll(fixture.config);
    config.put("state.dir", state.resolve("instance-" + started++).toString());
    config.put("heartbeat.interval.ms", 200);
    config.put("fetch.max.wait.ms", 50);
    config.putAll(settings);
    KafkaStreams streams = new KafkaStreams(builder.build(), config);
    instances.add(streams);
    streams.start();
    return streams;
  }

  private void stop() {
    instances.forEach(s -> s.close(CloseOptions.groupMembershipOperation(LEAVE_GROUP)));
    instances.clear();
  }
}
