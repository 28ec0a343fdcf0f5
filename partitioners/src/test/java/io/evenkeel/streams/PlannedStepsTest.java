package io.evenkeel.streams;

import static io.evenkeel.streams.Driver.strings;
import static io.evenkeel.streams.Plans.RANGES;
import static io.evenkeel.streams.Plans.SPREAD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.Suppressed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What each step of a planned stream computes. Placement and time are tested on a broker. */
class PlannedStepsTest {
  private static final Joined<String, String, String> JOINED = Joined.as("j");

  @TempDir Path state;
  private final StreamsBuilder builder = new StreamsBuilder();
  private final PlannedStream<String, String> planned =
      Evenkeel.repartition(builder.<String, String>stream("in"), RANGES, Repartitioned.as("r"));

  @Test
  void statelessStepsTakeNamesAndDefaultSerdes() {
    List<String> seen = new ArrayList<>();
    planned
        .flatMapValues((key, value) -> List.of(value.split(" ")), Named.as("words"))
        .filter((key, word) -> !word.isEmpty(), Named.as("present"))
        .peek((key, word) -> seen.add(word), Named.as("look"))
        .mapValues((key, word) -> key + word, Named.as("prefix"))
        .to("out");

    try (Driver driver = new Driver(builder, state)) {
      driver.send("in", "k", "a  b", 0);

      assertThat(driver.read("out")).containsExactly("k=ka", "k=kb");
      assertThat(seen).containsExactly("a", "b");
      assertThat(driver.topology()).contains("words", "present", "look", "prefix");
    }
  }

  @Test
  void aggregatesSessionsAndSuppressesThem() {
    planned
        .aggregate(
            Grouped.as("visits"),
            keys ->
                keys.windowedBy(SessionWindows.ofInactivityGapWithNoGrace(Duration.ofMillis(10)))
                    .count())
        .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
        .toStream()
        .toStream()
        .map(
            (session, count) ->
                KeyValue.pair(session.key() + session.window().end(), String.valueOf(count)))
        .to("out");

    try (Driver driver = new Driver(builder, state)) {
      LongStream.of(0, 5, 30, 100).forEach(time -> driver.send("in", "k", "", time));

      assertThat(driver.read("out")).containsExactly("k5=2", "k30=1");
    }
  }

  @Test
  void refusesAnAggregationThatLeavesThePlan() {
    KTable<String, String> other = builder.table("other", strings());

    assertThatIllegalArgumentException()
        .isThrownBy(
            () ->
                planned.aggregate(
                    Grouped.as("g"), keys -> keys.count().join(other, (count, row) -> row)))
        .withMessageContaining("joins or re-keys");
  }

  @Test
  void joinsAPlainTableAndSkewJoinsAPlannedOne() {
    planned
        .leftJoin(builder.<String, String>table("plain"), (value, row) -> value + "|" + row, JOINED)
        .to("out");
    PlannedTable<String, String> rows =
        Evenkeel.stream(builder, "rows", RANGES, Consumed.<String, String>as("rows"))
            .toTable(Materialized.as("rows"));
    Evenkeel.skewJoin(
            builder.<String, String>stream("in"),
            rows,
            (value, row) -> value + "/" + row,
            SPREAD,
            Joined.as("skew"))
        .to("out");

    try (Driver driver = new Driver(builder, state)) {
      driver.send("plain", "hot", "p", 0);
      driver.send("rows", "hot", "r", 0);
      driver.send("in", "hot", "v", 1);
      driver.send("in", "cold", "v", 1);

      assertThat(driver.read("out")).containsExactlyInAnyOrder("hot=v|p", "hot=v/r", "cold=v|null");
    }
  }

  @Test
  void repartitionByKeyHandsOnItsSerdes() {
    Evenkeel.repartitionByKey(
            builder.stream("in", strings()).mapValues(value -> (long) value.length()),
            Repartitioned.<String, Long>as("k").withValueSerde(Serdes.Long()))
        .groupByKey()
        .reduce(Long::sum)
        .toStream()
        .mapValues(String::valueOf)
        .to("out");

    try (Driver driver = new Driver(builder, state)) {
      driver.send("in", "k", "ab", 0);
      driver.send("in", "k", "cde", 0);

      assertThat(driver.read("out")).containsExactly("k=2", "k=5");
      assertThat(driver.topology().lines().filter(line -> line.contains("Sub-topology")))
          .as("no shuffle but the two of ours")
          .hasSize(3);
    }
  }

  @Test
  void aShuffleHasAStoreToWaitInOnlyIfAStepNeedsTime() {
    planned.to("out");
    planned.toUnorderedStream();
    planned.countByKey(Grouped.as("n"), Materialized.as("n")).toStream().toStream();
    StreamsBuilder ordered = new StreamsBuilder();
    Evenkeel.repartition(ordered.stream("in"), RANGES, Repartitioned.as("r")).toStream();

    assertThat(builder.build().describe().toString()).doesNotContain("r-held");
    assertThat(ordered.build().describe().toString()).contains("r-held");
  }
}
