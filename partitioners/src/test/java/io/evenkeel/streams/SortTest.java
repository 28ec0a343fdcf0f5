package io.evenkeel.streams;

import static io.evenkeel.streams.Driver.STRINGS;
import static io.evenkeel.streams.Driver.strings;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.sample.Strategy;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.common.Metric;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SortTest {
  private static final TimeWindows WINDOWS =
      TimeWindows.ofSizeAndGrace(ofSeconds(20), ofSeconds(2));

  @TempDir Path state;
  private final StreamsBuilder builder = new StreamsBuilder();

  @Test
  void releasesAWindowAfterItsGraceAndSendsStragglersAside() {
    define(Plans.RANGES);
    try (Driver driver = new Driver(builder, state)) {
      driver.send("in", "b", "1", 5);
      driver.send("in", "a\0", null, 4);
      driver.send("in", "b", "2", 5);
      driver.send("in", null, "3", 19_999);
      driver.send("in", "z", "next", 21_999);
      driver.send("in", "a", "4", 0);
      assertThat(driver.read("out")).isEmpty();

      driver.send("in", "c", "next", 22_000);
      driver.send("in", "a", "5", 19_999);

      assertThat(driver.read("out")).containsExactly("null=3", "a=4", "a\0=null", "b=1", "b=2");
      assertThat(driver.read("late")).containsExactly("a=5");
    }
  }

  @Test
  void sortsBySeveralColumnsInEitherDirection() {
    define(Plan.range(KeySpec.parse("city string desc, value.n int"), List.of()));
    try (Driver driver = new Driver(builder, state)) {
      driver.send("in", "Bern", "{\"n\":10}", 0);
      driver.send("in", "Oslo", "{\"n\":3}", 0);
      driver.send("in", "Bern", "{\"n\":-2}", 0);
      driver.send("in", "Bern", "{\"n\":9}", 0);
      driver.send("in", "Rome", "{\"n\":0}", 60_000);

      assertThat(driver.read("out"))
          .containsExactly(
              "Oslo={\"n\":3}", "Bern={\"n\":-2}", "Bern={\"n\":9}", "Bern={\"n\":10}");
    }
  }

  @Test
  void closesTheLastWindowByTheWallClockAndThenEmptiesItsStore() {
    define(Plans.RANGES);
    TestRecord<String, String> record = new TestRecord<>("a", "1", Instant.ofEpochMilli(7));
    record.headers().add("trace", new byte[] {1}).add("empty", null);
    try (Driver driver = new Driver(builder, state)) {
      driver.send("in", record);
      driver.passSeconds(21);
      assertThat(driver.read("out")).isEmpty();

      driver.passSeconds(5);

      assertThat(driver.records("out")).containsExactly(record);
      try (KeyValueIterator<?, ?> left = driver.unwrap().getKeyValueStore("sort").all()) {
        assertThat(left).toIterable().as("the checkpoint alone").hasSize(1);
      }
    }
  }

  @Test
  void refusesPlansThatDoNotKeepKeyOrder() {
    Plan pinned = Plans.RANGES.withRule(Rule.pin(Key.of(Plans.SPEC, "a"), 3));
    for (Plan plan : List.of(Plan.kafkaDefault(4), pinned)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> define(plan))
          .withMessageContaining("Use a range plan");
    }
  }

  @Test
  void dropsLateRecordsOnlyWhenToldTo() {
    StreamsBuilder silent = new StreamsBuilder();
    Evenkeel.sortByKey(silent.stream("in"), Plans.RANGES, WINDOWS, Repartitioned.as("sort"))
        .to("out");
    Evenkeel.sortByKey(builder.stream("in"), Plans.RANGES, WINDOWS, Repartitioned.as("sort"))
        .dropLate()
        .to("out");

    assertThatIllegalStateException()
        .isThrownBy(silent::build)
        .withMessageContaining("late(), or call dropLate()");
    try (Driver driver = new Driver(builder, state)) {
      driver.send("in", "a", "1", 60_000);
      driver.send("in", "a", "late", 0);

      assertThat(driver.unwrap().metrics().values())
          .filteredOn(metric -> metric.metricName().name().equals("records-dropped-total"))
          .extracting(Metric::metricValue)
          .containsExactly(1.0);
    }
  }

  @Test
  void sortsByAStrategyWithNoBroker() {
    Evenkeel.sortByKey(
            builder.stream("in"),
            Strategy.range(4).withKey("k string"),
            WINDOWS,
            Repartitioned.as("sort"))
        .dropLate()
        .to("out");
    try (Driver driver = new Driver(builder, state)) {
      driver.send("in", "b", "1", 5);
      driver.send("in", "a", "2", 6);
      driver.send("in", "c", "next", 22_000);

      assertThat(driver.read("out")).containsExactly("a=2", "b=1");
    }
  }

  @Test
  void refusesStrategiesThatGiveNoOrder() {
    for (Strategy strategy :
        List.of(
            Strategy.hash(4),
            Strategy.range(4),
            Strategy.range(4).withKey("k string").pin("a", 3))) {
      assertThatIllegalArgumentException()
          .isThrownBy(
              () ->
                  Evenkeel.sortByKey(
                      builder.stream("in"), strategy, WINDOWS, Repartitioned.as("sort")))
          .withMessageStartingWith("sortByKey ");
    }
  }

  private void define(Plan plan) {
    SortedWindows<String, String> sorted =
        Evenkeel.sortByKey(
            builder.stream("in", strings()),
            plan,
            WINDOWS,
            Repartitioned.with(STRINGS, STRINGS).withName("sort"));
    sorted.to("out");
    sorted.late().to("late");
  }
}
