package io.evenkeel.benchmarks.operators;

import static io.evenkeel.benchmarks.operators.Race.STRINGS;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.streams.Evenkeel;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;

/**
 * Sums ones per key, by {@code reduceByKey} and by {@code groupByKey().reduce}. A run ends when the
 * whole sum has been read back from the repartition topic.
 *
 * @param ones makes the keyed ones of an input
 */
record Sums(
    Race race,
    String topic,
    int total,
    Function<KStream<String, String>, KStream<String, Long>> ones) {
  static final int PARTITIONS = 4;
  static final Map<String, ?> AT_LEAST_ONCE = Map.of();
  static final Map<String, ?> EXACTLY_ONCE = Map.of("processing.guarantee", "exactly_once_v2");

  /** Sums over records whose value is the key to sum by. */
  static Sums byValue(Race race, int records, Supplier<String> keys) {
    String topic = race.load(PARTITIONS, records, i -> KeyValue.pair(null, keys.get()));
    return new Sums(
        race, topic, records, input -> input.map((none, key) -> KeyValue.pair(key, 1L)));
  }

  void warmUp(Map<String, ?> settings, int records) throws IOException {
    race.seconds(topic, records, settings, plain());
    race.seconds(topic, records, settings, ours());
  }

  void report(Report report, String what, Map<String, ?> settings, double target)
      throws IOException {
    double theirs = total / 1e3 / race.seconds(topic, total, settings, plain());
    double ours = total / 1e3 / race.seconds(topic, total, settings, ours());
    report.rates(what, "groupByKey, reduce", "k records/s", ours, theirs, target);
  }

  private Race.Entrant plain() {
    return (builder, input, done) ->
        ones.apply(input)
            .groupByKey(tallying(done))
            .reduce(Long::sum, Materialized.with(STRINGS, Serdes.Long()));
  }

  private Race.Entrant ours() {
    return (builder, input, done) ->
        Evenkeel.reduceByKey(
            ones.apply(input),
            Long::sum,
            tallying(done),
            Materialized.with(STRINGS, Serdes.Long()));
  }

  private static Grouped<String, Long> tallying(LongAdder done) {
    Deserializer<Long> longs = Serdes.Long().deserializer();
    Deserializer<Long> tally =
        (topic, bytes) -> {
          Long value = longs.deserialize(topic, bytes);
          done.add(value);
          return value;
        };
    return Grouped.with("sum", STRINGS, Serdes.serdeFrom(Serdes.Long().serializer(), tally));
  }
}
