package io.evenkeel.streams.sampling;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.evenkeel.key.Key;
import io.evenkeel.sample.HeavyKey;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SamplingProcessorTest {
  private static final Serde<String> STRINGS = Serdes.String();

  @TempDir Path state;
  private final RecordingListener listener = new RecordingListener();
  private TopologyTestDriver driver;
  private TestInputTopic<String, String> input;

  @AfterEach
  void close() {
    if (driver != null) {
      driver.close();
    }
  }

  @Test
  void passesRecordsThroughAndPlansFromAllOfThem() {
    Strategy strategy = Strategy.range(4);
    start(Sampler.of(strategy));
    pipe(400, i -> SamplingFixture.key(i * 37 % 400));
    input.pipeInput(null, "keyless");
    input.pipeInput(SamplingFixture.key(1), (String) null);
    letTimePass();

    assertThat(output()).hasSize(402).contains(KeyValue.pair(null, "keyless"));
    assertThat(listener.records()).isEqualTo(402);
    SampledPlan sampled = listener.plans.get(0);
    assertThat(sampled.summary().skew(sampled.plan(), Weight.RECORDS)).isLessThan(1.01);
    assertThat(sampled.version()).isEmpty();
    assertThat(listener.warnings).isEmpty();

    letTimePass();
    assertThat(listener.plans).hasSize(1);
  }

  @Test
  void countsEachRecordThatOneOffsetBecomes() {
    start(
        Sampler.of(Strategy.hash(4)),
        stream -> stream.flatMapValues(value -> List.of(value, value, value)));
    pipe(50, SamplingFixture::key);
    letTimePass();

    assertThat(listener.records()).isEqualTo(150);
  }

  @Test
  void weighsTheBytesThatTheSerdesWrite() {
    Strategy strategy = Strategy.hash(2).withKey("id string").withWeight(Weight.BYTES);
    start(Sampler.of(strategy));
    input.pipeInput("é", "x".repeat(1_000));
    pipe(10, i -> "b");
    letTimePass();

    assertThat(listener.plans.get(0).summary().heaviest(Weight.BYTES, 2))
        .containsExactly(
            new HeavyKey(Key.of(strategy.keySpec(), "é"), 1_002, 1_002),
            new HeavyKey(Key.of(strategy.keySpec(), "b"), 60, 60));
  }

  @Test
  void anUnreadableKeyPassesThroughAndIsReported() {
    start(Sampler.of(Strategy.range(2).withKey("id int")));
    pipe(20, i -> i == 7 ? "{\"id\":\"seven\"}" : "{\"id\":" + i * 7 % 20 + "}");
    letTimePass();

    assertThat(output()).hasSize(20);
    assertThat(listener.plans)
        .singleElement()
        .extracting(SampledPlan::unreadableKeys)
        .isEqualTo(1L);
    assertThat(listener.warnings)
        .singleElement()
        .asString()
        .contains("1 of 20 records", "input, partition 0, offset 7", "id", "int");
  }

  @Test
  void makesNoPlanIfMostRecordsDoNotFit() {
    start(Sampler.of(Strategy.range(2).withKey("id int")));
    pipe(20, i -> i == 7 ? "{\"id\":7}" : "text");
    letTimePass();

    assertThat(listener.plans).isEmpty();
    assertThat(listener.warnings).singleElement().asString().contains("19 of 20", "no plan");
  }

  @Test
  void saysOnceThatNullKeysGiveNoRangesAndGoesOn() {
    start(Sampler.of(Strategy.range(2)));
    pipe(20, i -> null);
    letTimePass();
    letTimePass();
    assertThat(listener.warnings).singleElement().asString().contains("null");

    pipe(5, SamplingFixture::key);
    letTimePass();
    assertThat(listener.records()).isEqualTo(5);
  }

  @Test
  void reportsKeysThatGrow() {
    start(Sampler.of(Strategy.range(4)));
    pipe(300, SamplingFixture::key);
    letTimePass();

    assertThat(listener.plans.get(0).growth()).isPresent();
    assertThat(listener.warnings).singleElement().asString().contains("grow with time");
  }

  @Test
  void waitsForTheFewestRecords() {
    start(Sampler.of(Strategy.hash(4)).withMinRecords(30));
    pipe(29, SamplingFixture::key);
    letTimePass();
    assertThat(listener.plans).isEmpty();

    pipe(1, SamplingFixture::key);
    letTimePass();
    assertThat(listener.records()).isEqualTo(30);
  }

  @Test
  void refusesSettingsThatMakeNoSense() {
    Sampler sampler = Sampler.of(Strategy.hash(4));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> sampler.withThreshold(0.1))
        .withMessageContaining("at least 1");
    assertThatIllegalArgumentException().isThrownBy(() -> sampler.withThreshold(Double.NaN));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> sampler.withInterval(Duration.ZERO))
        .withMessageContaining("100 ms");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> sampler.withCoolDown(Duration.ofSeconds(-1)));
    assertThatIllegalArgumentException().isThrownBy(() -> sampler.withMinRecords(0));
  }

  private void start(Sampler sampler) {
    start(sampler, stream -> stream);
  }

  private void start(Sampler sampler, UnaryOperator<KStream<String, String>> before) {
    StreamsBuilder builder = new StreamsBuilder();
    KStream<String, String> stream = builder.stream("input", Consumed.with(STRINGS, STRINGS));
    sampler
        .withListener(listener)
        .attach(before.apply(stream), "keys", STRINGS, STRINGS)
        .to("output", Produced.with(STRINGS, STRINGS));
    Properties config = new Properties();
    config.put("state.dir", state.toString());
    driver = new TopologyTestDriver(builder.build(), config);
    input = driver.createInputTopic("input", STRINGS.serializer(), STRINGS.serializer());
  }

  private void pipe(int records, IntFunction<String> key) {
    for (int i = 0; i < records; i++) {
      input.pipeInput(key.apply(i), "value");
    }
  }

  /** The first step has the task report, and the second has its report merged. */
  private void letTimePass() {
    driver.advanceWallClockTime(Duration.ofMinutes(1));
    driver.advanceWallClockTime(Duration.ofMinutes(1));
  }

  private List<KeyValue<String, String>> output() {
    return driver
        .createOutputTopic("output", STRINGS.deserializer(), STRINGS.deserializer())
        .readKeyValuesToList();
  }
}
