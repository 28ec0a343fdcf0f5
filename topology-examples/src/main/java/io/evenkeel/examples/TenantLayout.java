package io.evenkeel.examples;

import io.evenkeel.plan.Plan;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import io.evenkeel.streams.sampling.Pinning;
import io.evenkeel.streams.sampling.Sampler;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;

/**
 * Lays a topic out by tenant. Keys are JSON, such as <code>{"tenant":"acme","order":42}</code>; any
 * other key is a tenant's name. A tenant has one partition, or as many as its load needs, and then
 * each of its keys still has one.
 */
public final class TenantLayout {
  private static final Serde<String> STRINGS = Serdes.String();
  private static final Serde<byte[]> BYTES = Serdes.ByteArray();

  private TenantLayout() {}

  /** Copies the input to that many partitions of the output. */
  public static void define(
      StreamsBuilder builder, Properties config, String input, String output, int partitions) {
    Strategy byTenant =
        Strategy.hash(partitions).groupedBy("tenant string").withHotKeys(HotKeys.SPREAD);
    Plan plan = Pinning.pin(config, input, Sampler.of(byTenant).withTarget(output));

    Evenkeel.to(
        builder.stream(input, Consumed.with(STRINGS, BYTES)),
        output,
        plan,
        Produced.with(STRINGS, BYTES));
  }
}
