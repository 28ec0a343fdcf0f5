package io.evenkeel.compatibility;

import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import io.evenkeel.streams.sampling.Pinning;
import io.evenkeel.streams.sampling.Sampler;
import java.time.Duration;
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
  private static final Strategy THIRDS = Strategy.range(3).withKey(SPEC);

  private StreamsSmoke() {}

  /**
   * Counts words by a range plan that it samples and pins, and proposes one for another topic. It
   * also joins them, through a repartition topic of Streams' own, with a table that Kafka's default
   * placed, while its producer has Spark's hash.
   */
  static void start(
      String bootstrapServers,
      String words,
      String table,
      String counted,
      String joined,
      String proposed) {
    Properties config = new Properties();
    config.put("bootstrap.servers", bootstrapServers);
    config.put("application.id", "smoke-" + counted);
    config.put("default.key.serde", Serdes.StringSerde.class);
    config.put("default.value.serde", Serdes.StringSerde.class);
    config.put("statestore.cache.max.bytes", 0);
    config.put("producer.partitioner.class", "io.evenkeel.producer.SparkHashPartitioner");
    config.put("producer.evenkeel.key", SPEC.toString());

    Plan thirds = Pinning.pin(config, words, THIRDS);
    Serde<String> strings = Serdes.String();
    StreamsBuilder builder = new StreamsBuilder();
    KStream<String, String> input = builder.stream(words);
    Sampler.of(THIRDS)
        .withTarget(proposed)
        .withInterval(Duration.ofMillis(100))
        .attach(input, "sampled", strings, strings);
    Evenkeel.repartition(input, thirds, Repartitioned.with(strings, strings).withName("thirds"))
        .countByKey(
            Grouped.with("counts", strings, strings), Materialized.with(strings, Serdes.Long()))
        .toStream()
        .mapValues((word, count) -> count.toString())
        .to(counted, strings);
    input
        .selectKey((word, value) -> word)
        .leftJoin(builder.<String, String>table(table), (value, row) -> String.valueOf(row))
        .to(joined);

    new KafkaStreams(builder.build(), config).start();
  }
}
