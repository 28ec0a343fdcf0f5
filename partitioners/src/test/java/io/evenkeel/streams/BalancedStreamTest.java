package io.evenkeel.streams;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.internals.Frame;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What needs no broker: the test driver, and what is refused when the topology is built. */
class BalancedStreamTest {
  private final StreamsBuilder builder = new StreamsBuilder();
  @TempDir Path state;

  private BalancedStream<String, String> balance(Strategy strategy) {
    return Evenkeel.balance(builder.stream("in"), strategy, Repartitioned.as("keys"));
  }

  @Test
  void aggregatesAsTheDslDoesUnderTheTestDriver() {
    KStream<String, String> input = builder.stream("in", Driver.strings());
    Aggregator<String, String, String> append =
        (key, value, all) -> value.equals("-") ? null : all + value;
    input
        .groupByKey()
        .aggregate(
            () -> ">",
            append,
            Materialized.<String, String, KeyValueStore<Bytes, byte[]>>as("plain")
                .withCachingDisabled())
        .toStream()
        .to("plain");
    Evenkeel.balance(input, Strategy.range(8), Repartitioned.as("keys"))
        .aggregate(() -> ">", append, Materialized.as("ours"))
        .toTaskPartitions("ours", Driver.STRINGS);

    try (Driver driver = new Driver(builder, state)) {
      Random random = new Random(1);
      for (int i = 0; i < 60; i++) {
        driver.send(
            "in",
            Arrays.asList("a", "b", null).get(random.nextInt(3)),
            Arrays.asList("x", "y", "z", "-", null).get(random.nextInt(5)),
            random.nextInt(1000));
        driver.passSeconds(1);
      }
      assertThat(driver.records("ours")).hasSizeGreaterThan(20).isEqualTo(driver.records("plain"));
    }
  }

  @Test
  void keepsNullsAndHeaders() {
    Evenkeel.balance(builder.stream("in"), Strategy::hash, Repartitioned.as("keys"))
        .filter((key, value) -> !"no".equals(value))
        .mapValues((key, value) -> value)
        .toStream()
        .to("out");
    List<TestRecord<String, String>> records =
        List.of(
            new TestRecord<>(null, "v", Frame.noHeaders().add("h", new byte[] {1}), 5L),
            new TestRecord<>("k", null, Frame.noHeaders(), 3L));

    try (Driver driver = new Driver(builder, state)) {
      driver.send("in", "k", "no", 1);
      records.forEach(record -> driver.send("in", record));
      assertThat(driver.records("out")).isEqualTo(records);
    }
  }

  @Test
  void refusesAStrategyThatWouldSplitAKey() {
    assertThatThrownBy(() -> balance(Strategy.hash(4).withHotKeys(HotKeys.SPREAD)))
        .hasMessageContaining("cannot spread");
    assertThatThrownBy(() -> balance(Strategy.hash(4).spread("hot", 2)))
        .hasMessageContaining("Isolate hot keys");
    assertThatThrownBy(() -> balance(Strategy.range(4).withKey("value.tenant string")))
        .hasMessageContaining("read a value");
  }

  @Test
  void refusesStateThatCannotMove() {
    BalancedStream<String, String> balanced = balance(Strategy.hash(4));
    Duration hour = Duration.ofHours(1);
    List<StoreBuilder<?>> timed =
        List.of(
            Stores.windowStoreBuilder(
                Stores.inMemoryWindowStore("w", hour, hour, false), null, null),
            Stores.sessionStoreBuilder(Stores.inMemorySessionStore("s", hour), null, null),
            Stores.versionedKeyValueStoreBuilder(
                Stores.persistentVersionedKeyValueStore("v", hour), null, null));

    for (StoreBuilder<?> store : timed) {
      assertThatThrownBy(() -> balanced.processValues(() -> record -> {}, store))
          .hasMessageContaining("cannot follow its keys");
    }
    assertThatThrownBy(
            () ->
                balanced.aggregate(
                    () -> "",
                    (key, value, all) -> value,
                    Materialized.<String, String, KeyValueStore<Bytes, byte[]>>as("a")
                        .withLoggingDisabled()))
        .hasMessageContaining("Leave logging on");
    balanced.aggregate(() -> "", (key, value, all) -> value, Materialized.with(null, null));
    assertThatThrownBy(
            () ->
                balanced.aggregate(
                    () -> "", (key, value, all) -> value, Materialized.with(null, null)))
        .hasMessageContaining("There is a store keys already");
  }
}
