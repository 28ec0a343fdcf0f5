package io.evenkeel.examples;

import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import io.evenkeel.streams.sampling.Pinning;
import io.evenkeel.streams.sampling.Sampler;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Repartitioned;

/** Spark's {@code repartitionByRange}: sample the keys once, then shuffle by the bounds. */
final class RangeRepartition implements Example {
  @Override
  public String name() {
    return "range-repartition";
  }

  @Override
  public String description() {
    return "Samples a topic with string keys, and copies it to the output in ranges of equal size.";
  }

  @Override
  public void define(StreamsBuilder builder, ExampleContext context) {
    Strategy ranges = Strategy.range(context.partitions(context.output())).withKey("key string");
    Sampler sampler = Sampler.of(ranges).withTarget(context.output());
    Plan plan = Pinning.pin(context.streamsConfig(), context.input(), sampler);

    KStream<String, byte[]> records =
        builder.stream(context.input(), Consumed.with(Serdes.String(), Serdes.ByteArray()));
    Evenkeel.repartition(
            records,
            plan,
            Repartitioned.with(Serdes.String(), Serdes.ByteArray()).withName("by-range"))
        .to(context.output());
  }
}
