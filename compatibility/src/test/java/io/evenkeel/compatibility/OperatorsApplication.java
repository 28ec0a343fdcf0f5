package io.evenkeel.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import io.evenkeel.streams.Evenkeel;
import io.evenkeel.streams.SortedWindows;
import io.evenkeel.streams.sampling.Sampler;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;

/**
 * Every operator in one application, for a test to kill. It reads records with a unique key and a
 * value of {@code name:amount}, and writes each result to one topic under a key that names it.
 */
final class OperatorsApplication {
  static final TimeWindows MINUTES = TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1));

  /**
   * Printed with a number of records, once the sampler has as many as the setting {@code sampled}.
   */
  static final String SAMPLED = "Sampled ";

  private static final TimeWindows PATIENT =
      TimeWindows.ofSizeAndGrace(Duration.ofMinutes(1), Duration.ofDays(1));
  private static final Serde<String> STRINGS = Serdes.String();
  private static final KeySpec NAME = KeySpec.parse("name string");
  private static final Plan RANGES =
      Plan.range(NAME, Stream.of("hot", "name-3").map(bound -> Key.of(NAME, bound)).toList());
  private static final Plan SPREAD =
      Plan.kafkaDefault(3)
          .withRule(
              Rule.spread(Key.of(KeySpec.SERIALIZED_KEY, "hot".getBytes(UTF_8)), List.of(0, 1, 2)));

  private OperatorsApplication() {}

  public static void main(String[] args) throws IOException {
    Instance.run(args[0], OperatorsApplication::define);
  }

  private static void define(StreamsBuilder builder, Properties config) {
    String results = config.getProperty("results");
    KStream<String, String> input =
        builder.<String, String>stream(config.getProperty("input"))
            // Slow enough to be killed halfway.
            .peek((id, value) -> LockSupport.parkNanos(300_000));
    KStream<String, String> direct = byName(input);
    KStream<String, String> cached = byName(input.toTable(Materialized.as("latest")).toStream());

    Evenkeel.reduceByKey(
            direct.mapValues(amount -> Long.parseLong(amount)),
            Long::sum,
            Grouped.with("sum", STRINGS, Serdes.Long()),
            Materialized.as("sum"))
        .toStream()
        .map((name, sum) -> KeyValue.pair("total sum " + name, sum.toString()))
        .to(results);
    Evenkeel.countByKey(cached, PATIENT, grouped("count"), Materialized.as("count"))
        .toStream()
        .map(
            (at, n) ->
                KeyValue.pair("total count " + at.key() + " " + at.window().start(), n.toString()))
        .to(results);
    Evenkeel.distinct(cached, PATIENT, grouped("distinct"))
        .selectKey((name, amount) -> "each distinct " + name)
        .to(results);
    Evenkeel.skewJoin(
            direct,
            builder.<String, String>table(config.getProperty("table"), Materialized.as("rows")),
            (amount, row) -> amount + "|" + row,
            SPREAD,
            Joined.with(STRINGS, STRINGS, STRINGS, "join"))
        .toUnorderedStream()
        .selectKey((name, joined) -> "each join " + name)
        .to(results);
    Evenkeel.repartition(direct, RANGES, repartitioned("ranges"))
        .countByKey(grouped("planned"), Materialized.as("planned"))
        .toStream()
        .toStream()
        .map((name, n) -> KeyValue.pair("total planned " + name, n.toString()))
        .to(results);
    Evenkeel.countByKey(
            Evenkeel.keyBy(direct, NAME),
            Grouped.with("columns", Evenkeel.keySerde(NAME), STRINGS),
            Materialized.as("columns"))
        .toStream()
        .map((key, n) -> KeyValue.pair("total columns " + key, n.toString()))
        .to(results);

    Sampler.of(Strategy.range(3).withKey(NAME))
        .withInterval(Duration.ofMillis(300))
        .withMinRecords(Long.parseLong(config.getProperty("sampled", "1000000000")))
        .withListener(
            sampled -> System.out.println(SAMPLED + sampled.summary().total(Weight.RECORDS)))
        .attach(direct, "sample", STRINGS, STRINGS);

    SortedWindows<String, String> sorted =
        Evenkeel.sortByKey(cached, RANGES, MINUTES, repartitioned("sort"));
    sorted.to(config.getProperty("sorted"));
    sorted.late().selectKey((name, amount) -> "each late " + name).to(results);
  }

  private static KStream<String, String> byName(KStream<String, String> stream) {
    return stream.map((id, value) -> KeyValue.pair(value.split(":", 2)[0], value.split(":", 2)[1]));
  }

  private static Grouped<String, String> grouped(String name) {
    return Grouped.with(name, STRINGS, STRINGS);
  }

  private static Repartitioned<String, String> repartitioned(String name) {
    return Repartitioned.with(STRINGS, STRINGS).withName(name);
  }
}
