package io.evenkeel.streams;

import static io.evenkeel.streams.Driver.STRINGS;
import static io.evenkeel.streams.Driver.strings;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SkewJoinTest {
  private static final ValueJoiner<String, String, String> BOTH = (left, row) -> left + "|" + row;

  @TempDir Path state;
  private final StreamsBuilder builder = new StreamsBuilder();
  private final KStream<String, String> stream =
      builder.stream("in", strings()).selectKey((key, value) -> key);
  private final KTable<String, String> table = builder.table("rows", strings());

  @ParameterizedTest
  @ValueSource(strings = {"none", "all"})
  void joinsAsThePlainJoinsThroughUpdatesAndDeletes(String optimization) {
    Evenkeel.skewJoin(stream, table, BOTH, Plans.SPREAD, named("a")).to("inner");
    Evenkeel.leftSkewJoin(stream, table, BOTH, Plans.SPREAD, named("b")).to("left");
    stream.join(table, BOTH, named("c")).to("plain-inner");
    stream.leftJoin(table, BOTH, named("d")).to("plain-left");
    List<String> keys = Arrays.asList("hot", "hot", "hot", "cold", null);
    List<String> values = Arrays.asList("1", "2", "", null);
    Random random = new Random(1);

    try (Driver driver =
        new Driver(builder, state, Map.of("topology.optimization", optimization))) {
      for (int time = 0; time < 300; time++) {
        driver.send(
            random.nextInt(6) == 0 ? "rows" : "in",
            keys.get(random.nextInt(keys.size())),
            values.get(random.nextInt(values.size())),
            time);
      }

      assertThat(driver.read("inner")).hasSizeGreaterThan(50).isEqualTo(driver.read("plain-inner"));
      assertThat(driver.read("left")).contains("null=1|null").isEqualTo(driver.read("plain-left"));
    }
  }

  @Test
  void copiesAHotRowOnceToEachOfItsPartitions() {
    Evenkeel.skewJoin(stream, table, BOTH, Plans.SPREAD, named("a")).to("out");
    String row = "r".repeat(100);

    try (Driver driver = new Driver(builder, state)) {
      driver.send("rows", "hot", row, 0);
      for (int i = 0; i < 40; i++) {
        driver.send("in", "hot", "v", 1);
      }

      assertThat(driver.read("out")).hasSize(40).containsOnly("hot=v|" + row);
      assertThat(driver.read("test-a-spread-repartition"))
          .filteredOn(frame -> frame.contains(row))
          .hasSize(4);
    }
  }

  @Test
  void dropsANullKeyBeforeAGracePeriod() {
    KTable<String, String> versioned =
        builder.table(
            "versions",
            strings(),
            Materialized.as(Stores.persistentVersionedKeyValueStore("v", Duration.ofHours(1))));
    Evenkeel.skewJoin(
            builder.stream("clicks", strings()),
            versioned,
            BOTH,
            Plans.SPREAD,
            named("a").withGracePeriod(Duration.ofMillis(5)))
        .to("out");

    try (Driver driver = new Driver(builder, state)) {
      driver.send("versions", "hot", "row", 0);
      driver.send("clicks", null, "no key", 1);
      driver.send("clicks", "hot", "first", 2);
      driver.send("clicks", "hot", "second", 10);

      assertThat(driver.read("out")).containsExactly("hot=first|row");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"hot", "cold"})
  void sendsALargeRecordAndItsLargeRowApart(String key) {
    Evenkeel.skewJoin(
            stream,
            table,
            (left, row) -> left.length() + "|" + row.length(),
            Plans.SPREAD,
            named("a"))
        .to("out");

    try (Driver driver = new Driver(builder, state)) {
      for (int size : List.of(600_000, 600_001)) {
        driver.send("rows", key, "r".repeat(size), 0);
        driver.send("in", key, "v".repeat(600_000), 1);
      }

      assertThat(driver.read("out"))
          .containsExactly(key + "=600000|600000", key + "=600000|600001");
      assertThat(driver.read("test-a-spread-repartition"))
          .allMatch(frame -> frame.length() < 700_000);
    }
  }

  private static Joined<String, String, String> named(String name) {
    return Joined.with(STRINGS, STRINGS, STRINGS, name);
  }
}
