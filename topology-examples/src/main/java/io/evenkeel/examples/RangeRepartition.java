package io.evenkeel.examples;

import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import io.evenkeel.streams.sampling.Pinning;
import io.evenkeel.streams.sampling.Sampler;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Repartitioned;

/** Spark's {@code repartitionByRange}: sample the keys once, then shuffle by the bounds. */
public final class RangeRepartition {
  private static final Serde<String> STRINGS = Serdes.String();
  private static final Serde<byte[]> BYTES = Serdes.ByteArray();

  private RangeRepartition() {}

  /** Copies records with string keys to that many partitions of the output, in equal ranges. */
  public static void define(
      StreamsBuilder builder, Properties config, String input, String output, int partitions) {
    Strategy ranges = Strategy.range(partitions).withKey("key string");
    Plan plan = Pinning.pin(config, input, Sampler.of(ranges).withTarget(output));

    Evenkeel.repartition(
            builder.stream(input, Consumed.with(STRINGS, BYTES)),
            plan,
            Repartitioned.with(STRINGS, BYTES).withName("by-range"))
        .to(output);
  }
}
