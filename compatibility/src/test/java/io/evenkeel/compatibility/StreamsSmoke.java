package io.evenkeel.compatibility;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.streams.Evenkeel;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;

/** A user's Streams application, which {@link Smoke} starts once its producers are done. */
final class StreamsSmoke {
  static final KeySpec SPEC = KeySpec.parse("word string");
  static final Plan THIRDS = Plan.range(SPEC, List.of(Key.of(SPEC, "h"), Key.of(SPEC, "p")));

  private StreamsSmoke() {}

  /**
   * Counts words by a range plan. It also joins them, through a repartition topic of Streams' own,
   * with a table that Kafka's default placed, while its producer has Spark's hash.
   */
  static void start(
      String bootstrapServers, String words, String table, String counted, String joined) {
    Serde<String> strings = Serdes.String();
    StreamsBuilder builder = new StreamsBuilder();
    KStream<String, String> input = builder.stream(words);
    Evenkeel.repartition(input, THIRDS, Repartitioned.with(strings, strings).withName("thirds"))
        .countByKey(
            Grouped.with("counts", strings, strings), Materialized.with(strings, Serdes.Long()))
        .toStream()
        .mapValues((word, count) -> count.toString())
        .to(counted, strings);
    input
        .selectKey((word, value) -> word)
        .leftJoin(builder.<String, String>table(table), (value, row) -> String.valueOf(row))
        .to(joined);

    Properties config = new Properties();
    config.put("bootstrap.servers", bootstrapServers);
    config.put("application.id", "smoke-" + counted);
    config.put("default.key.serde", Serdes.StringSerde.class);
    config.put("default.value.serde", Serdes.StringSerde.class);
    config.put("statestore.cache.max.bytes", 0);
    config.put("producer.partitioner.class", "io.evenkeel.producer.SparkHashPartitioner");
    config.put("producer.evenkeel.key", SPEC.toString());
    new KafkaStreams(builder.build(), config).start();
  }
}
