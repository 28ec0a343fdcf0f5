package io.evenkeel.examples;

import io.evenkeel.plan.Plan;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import io.evenkeel.streams.sampling.Pinning;
import io.evenkeel.streams.sampling.Sampler;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;

/**
 * Lays a topic out by tenant. Keys are JSON, such as <code>{"tenant":"acme","order":42}</code>; any
 * other key is a tenant's name. A tenant has one partition, or as many as its load needs, and then
 * each of its keys still has one.
 */
final class TenantLayout implements Example {
  @Override
  public String name() {
    return "tenant-layout";
  }

  @Override
  public String description() {
    return "Copies a topic with JSON keys so that each value of their \"tenant\" field has one"
        + " partition, or as many as its load needs.";
  }

  @Override
  public void define(StreamsBuilder builder, ExampleContext context) {
    Strategy byTenant =
        Strategy.hash(context.partitions(context.output()))
            .groupedBy("tenant string")
            .withHotKeys(HotKeys.SPREAD);
    Sampler sampler = Sampler.of(byTenant).withTarget(context.output());
    Plan plan = Pinning.pin(context.streamsConfig(), context.input(), sampler);

    KStream<String, byte[]> records =
        builder.stream(context.input(), Consumed.with(Serdes.String(), Serdes.ByteArray()));
    Evenkeel.to(
        records, context.output(), plan, Produced.with(Serdes.String(), Serdes.ByteArray()));
  }
}
