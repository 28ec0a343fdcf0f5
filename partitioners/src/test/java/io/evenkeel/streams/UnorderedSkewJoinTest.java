package io.evenkeel.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.IntegerSerializer;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnorderedSkewJoinTest {
  private static final ValueJoiner<String, String, String> BOTH = (left, row) -> left + "|" + row;

  @TempDir Path state;

  private final StreamsBuilder builder = new StreamsBuilder();
  private final KStream<String, String> stream = builder.stream("in", Driver.strings());
  private final KTable<String, String> table = builder.table("rows", Driver.strings());

  @ParameterizedTest
  @CsvSource({"none, false", "none, true", "all, false", "all, true"})
  void joinsAsThePlainJoinsThroughUpdatesAndDeletes(String optimization, boolean rekeyed) {
    KStream<String, String> input = rekeyed ? stream.selectKey((key, value) -> key) : stream;
    Evenkeel.unorderedSkewJoin(input, table, BOTH, Joined.as("a")).to("inner");
    Evenkeel.unorderedLeftSkewJoin(input, table, BOTH, Joined.as("b")).to("left");
    input.join(table, BOTH, Joined.as("c")).to("plain-inner");
    input.leftJoin(table, BOTH, Joined.as("d")).to("plain-left");
    List<String> keys = Arrays.asList("hot", "hot", "hot", "hot", "cold", null);
    List<String> values = Arrays.asList("1", "2", "", null);
    Random random = new Random(1);

    try (Driver driver =
        new Driver(builder, state, Map.of("topology.optimization", optimization))) {
      for (int time = 0; time < 1200; time++) {
        TestRecord<String, String> record =
            new TestRecord<>(
                keys.get(random.nextInt(keys.size())),
                values.get(random.nextInt(values.size())),
                Instant.ofEpochMilli(time));
        record.headers().add("trace", new byte[] {(byte) time});
        driver.send(random.nextInt(6) == 0 ? "rows" : "in", record);
      }

      assertThat(driver.records("inner")).isEqualTo(driver.records("plain-inner"));
      assertThat(driver.records("left")).isEqualTo(driver.records("plain-left"));
      for (String join : List.of("a", "b")) {
        assertThat(driver.read("test-" + join + "-dealt-repartition"))
            .hasSizeGreaterThan(100)
            .allMatch(line -> line.startsWith("hot="));
      }
    }
  }

  @Test
  void joinsARowTooLargeToDealWhereItIs() {
    Evenkeel.unorderedSkewJoin(stream, table, (left, row) -> left + row.length(), Joined.as("a"))
        .to("out");

    try (Driver driver = new Driver(builder, state)) {
      driver.send("rows", "hot", "small", 0);
      IntStream.range(0, 200).forEach(i -> driver.send("in", "hot", "v", 1));
      assertThat(driver.read("test-a-dealt-repartition")).isNotEmpty();
      driver.send("rows", "hot", "r".repeat(600_000), 2);
      driver.send("in", "hot", "v", 3);

      assertThat(driver.read("out")).hasSize(201).endsWith("hot=v600000");
      assertThat(driver.read("test-a-dealt-repartition")).isEmpty();
    }
  }

  @Test
  void refusesAWrongSerdeBeforeAnyKeyIsHot() {
    Evenkeel.unorderedSkewJoin(
            stream.mapValues(value -> value.length()), table, (n, row) -> row + n, Joined.as("a"))
        .to("out");

    try (Driver driver = new Driver(builder, state)) {
      driver.send("rows", "key", "row", 0);

      assertThatThrownBy(() -> driver.send("in", "key", "v", 1))
          .hasStackTraceContaining("give it Joined.with(keys, values, rows, name)");
    }
  }

  @Test
  void takesTheSerdesOfItsInputs() {
    KStream<Long, Long> numbers =
        builder.stream("numbers", Consumed.with(Serdes.Long(), Serdes.Long()));
    KTable<Long, Integer> factors =
        builder.table("factors", Consumed.with(Serdes.Long(), Serdes.Integer()));
    Evenkeel.unorderedSkewJoin(numbers, factors, (n, factor) -> "" + n * factor, Joined.as("a"))
        .to("out");

    try (Driver driver = new Driver(builder, state)) {
      TopologyTestDriver topics = driver.unwrap();
      topics
          .createInputTopic("factors", new LongSerializer(), new IntegerSerializer())
          .pipeInput(7L, 3);
      var input = topics.createInputTopic("numbers", new LongSerializer(), new LongSerializer());
      IntStream.range(0, 200).forEach(i -> input.pipeInput(7L, 5L));

      assertThat(
              topics
                  .createOutputTopic("out", new LongDeserializer(), new StringDeserializer())
                  .readKeyValuesToList())
          .hasSize(200)
          .containsOnly(KeyValue.pair(7L, "15"));
      assertThat(driver.read("test-a-dealt-repartition")).isNotEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void renamesNoStoreThatIsDefinedAfterThePlainJoinThatItReplaces(boolean rekeyed) {
    Function<Boolean, String> nextStore =
        ours -> {
          StreamsBuilder fresh = new StreamsBuilder();
          KStream<String, String> in = fresh.stream("in");
          KStream<String, String> left = rekeyed ? in.selectKey((key, value) -> key) : in;
          KTable<String, String> rows = fresh.table("rows");
          if (ours) {
            Evenkeel.unorderedSkewJoin(left, rows, BOTH, Joined.as("a"));
          } else {
            left.join(rows, BOTH, Joined.as("a"));
          }
          in.groupByKey().count();
          return fresh
              .build()
              .describe()
              .toString()
              .replaceAll("(?s).*(KSTREAM-AGGREGATE-STATE-STORE-\\d+).*", "$1");
        };

    assertThat(nextStore.apply(true)).startsWith("KSTREAM").isEqualTo(nextStore.apply(false));
  }
}
