package io.evenkeel.streams;

import static io.evenkeel.streams.Driver.STRINGS;
import static io.evenkeel.streams.Driver.strings;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.LogAndContinueProcessingExceptionHandler;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Reducer;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The driver commits after each input, so these tests make one input into many records. */
class AggregationTest {
  @TempDir Path state;
  private final StreamsBuilder builder = new StreamsBuilder();

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 10 << 20})
  void countsAsThePlainTopologyWhateverTheCache(int cacheBytes) {
    KStream<String, String> words =
        expand(i -> KeyValue.pair(i % 7 == 0 ? null : "w" + i % 5, i % 11 == 0 ? null : ""));
    Map<String, Long> ours =
        latest(Evenkeel.countByKey(words, named("ours"), Materialized.as("a")));
    Map<String, Long> plain = latest(words.groupByKey(named("plain")).count());

    run(Map.of("statestore.cache.max.bytes", cacheBytes), 100, 200, 50);

    assertThat(ours).hasSize(5).isEqualTo(plain);
  }

  @Test
  void shufflesOneRecordPerKeyAndCommit() {
    Evenkeel.countByKey(
        expand(i -> KeyValue.pair("w" + i % 3, "")), named("n"), Materialized.as("a"));

    assertThat(shuffled(10_000)).isEqualTo(3);
  }

  @Test
  void stepsAsideWhileKeysDoNotRepeat() {
    Evenkeel.countByKey(
        expand(i -> KeyValue.pair(i < 100 ? "hot" : "cold" + i, "")),
        named("n"),
        Materialized.as("a"));

    assertThat(shuffled(5000, 100)).isEqualTo(100);
  }

  @Test
  void holdsBoundedBytesEvenWhenKeysRepeat() {
    String large = "x".repeat(100_000);
    Evenkeel.reduceByKey(
        expand(i -> KeyValue.pair("k" + i % 100, large)),
        (a, b) -> a,
        named("n"),
        Materialized.as("a"));

    // A hundred values exceed the limit, so none is still held when its key comes again.
    assertThat(shuffled(200)).isEqualTo(200);
  }

  @Test
  void leavesMutableKeysAndValuesOfTheInputAlone() {
    Serde<StringBuilder> text =
        Serdes.serdeFrom(
            (topic, value) -> value.toString().getBytes(UTF_8),
            (topic, bytes) -> new StringBuilder(new String(bytes, UTF_8)));
    StringBuilder reusedKey = new StringBuilder();
    StringBuilder sharedValue = new StringBuilder("x");
    KStream<StringBuilder, StringBuilder> input =
        expand(i -> KeyValue.pair("k" + i % 2, ""))
            .map((key, value) -> KeyValue.pair(reusedKey.replace(0, 2, key), sharedValue));
    Map<String, String> result =
        latest(
            Evenkeel.reduceByKey(
                    input,
                    StringBuilder::append,
                    Grouped.with("n", text, text),
                    Materialized.as("a"))
                .mapValues(StringBuilder::toString));

    run(Map.of(), 1, 6);

    assertThat(result).isEqualTo(Map.of("k0", "xxxx", "k1", "xxx"));
  }

  @ParameterizedTest
  @CsvSource({"10, 10, 0", "10, 10, 7", "10, 4, 3", "1, 1, 0"})
  void dropsTheSameLateRecordsAsThePlainWindows(int size, int advance, int grace) {
    TimeWindows windows =
        TimeWindows.ofSizeAndGrace(ofSeconds(size), ofSeconds(grace)).advanceBy(ofSeconds(advance));
    Random random = new Random(1);
    KStream<String, String> input =
        expand(i -> KeyValue.pair("k" + random.nextInt(3), i % 13 == 0 ? null : "v".repeat(i % 4)))
            .process(
                () ->
                    new Retimed<>(
                        i -> 30_000 + 50L * i - (i % 40 == 0 ? random.nextInt(25_000) : 0)));
    Map<String, Integer> ours =
        latest(
            Evenkeel.aggregateByKey(
                input,
                windows,
                () -> 0,
                AggregationTest::addLength,
                Integer::sum,
                named("ours"),
                Materialized.with(null, Serdes.Integer())));
    Map<String, Integer> plain =
        latest(
            input
                .groupByKey(named("plain"))
                .windowedBy(windows)
                .aggregate(
                    () -> 0,
                    AggregationTest::addLength,
                    Materialized.with(null, Serdes.Integer())));

    run(Map.of(), 1, 1500);

    assertThat(ours).hasSizeGreaterThan(20).isEqualTo(plain);
  }

  @Test
  void namesTopicsAndStoresAfterTheGrouping() {
    KStream<String, String> input = builder.stream("in", strings());
    Evenkeel.countByKey(input, named("first"), Materialized.with(null, null));
    Evenkeel.countByKey(input, named("second"), Materialized.with(null, null));

    assertThat(builder.build().describe().toString())
        .contains("first-repartition", "second-repartition", "stores: [first]", "stores: [second]")
        .doesNotContain("STATE-STORE");
  }

  @Test
  void asksForAName() {
    KStream<String, String> input = builder.stream("in", strings());

    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> Evenkeel.countByKey(input, Grouped.with(STRINGS, STRINGS), Materialized.as("a")))
        .withMessageContaining("withName");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 5000})
  void aBadRecordUnderAContinueHandlerCostsThatRecordAlone(int position) {
    Reducer<String> add = (a, b) -> String.valueOf(Long.parseLong(a) + Long.parseLong(b));
    AtomicInteger next = new AtomicInteger(-1);
    Map<String, String> sums =
        latest(
            Evenkeel.reduceByKey(
                expand(
                    i -> KeyValue.pair("hot", next.getAndIncrement() == position ? "oops" : "1")),
                add,
                named("n"),
                Materialized.as("a")));

    run(
        Map.of("processing.exception.handler", LogAndContinueProcessingExceptionHandler.class),
        1,
        10_000);

    assertThat(sums).containsEntry("hot", "10000");
  }

  @Test
  void aFunctionThatReturnsNullIsAnError() {
    Evenkeel.reduceByKey(
        expand(i -> KeyValue.pair("hot", "v")), (a, b) -> null, named("n"), Materialized.as("a"));

    assertThatThrownBy(() -> run(Map.of(), 10)).rootCause().hasMessageContaining("returned null");
  }

  @Test
  void aStoreWithCachingDisabledGetsEveryUpdate() {
    List<Long> updates = new ArrayList<>();
    Evenkeel.countByKey(
            expand(i -> KeyValue.pair("hot", "")),
            named("n"),
            Materialized.<String, Long, KeyValueStore<Bytes, byte[]>>as("a").withCachingDisabled())
        .toStream()
        .foreach((key, count) -> updates.add(count));

    run(Map.of(), 1, 99);

    assertThat(updates).isEqualTo(LongStream.rangeClosed(1, 100).boxed().toList());
  }

  private static int addLength(String key, String value, int total) {
    return total + (value == null ? 100 : value.length());
  }

  private static Grouped<String, String> named(String name) {
    return Grouped.with(name, STRINGS, STRINGS);
  }

  /** An input whose value is a count becomes that many records. */
  private KStream<String, String> expand(IntFunction<KeyValue<String, String>> record) {
    return builder.stream("in", strings())
        .flatMap(
            (key, count) -> IntStream.range(0, Integer.parseInt(count)).mapToObj(record).toList());
  }

  private static <K, V> Map<String, V> latest(KTable<K, V> table) {
    Map<String, V> latest = new HashMap<>();
    table.toStream().foreach((key, value) -> latest.put(key.toString(), value));
    return latest;
  }

  private void run(Map<String, ?> settings, int... counts) {
    try (Driver driver = new Driver(builder, state, settings)) {
      for (int count : counts) {
        driver.send("in", "", String.valueOf(count), 0);
      }
    }
  }

  /** How many records the last of these inputs puts on the repartition topic. */
  private int shuffled(int... counts) {
    try (Driver driver = new Driver(builder, state)) {
      driver.passSeconds(1);
      int shuffled = 0;
      for (int count : counts) {
        driver.send("in", "", String.valueOf(count), 0);
        shuffled = driver.records("test-n-repartition").size();
      }
      return shuffled;
    }
  }

  private static final class Retimed<K, V> extends ContextualProcessor<K, V, K, V> {
    private final IntToLongFunction timeOfRecord;
    private int seen;

    Retimed(IntToLongFunction timeOfRecord) {
      this.timeOfRecord = timeOfRecord;
    }

    @Override
    public void process(Record<K, V> record) {
      context().forward(record.withTimestamp(timeOfRecord.applyAsLong(seen++)));
    }
  }
}
