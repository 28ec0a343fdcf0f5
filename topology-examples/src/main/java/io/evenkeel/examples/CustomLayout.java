package io.evenkeel.examples;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.streams.Evenkeel;
import java.util.Locale;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.jspecify.annotations.Nullable;

/** Places records by a column that they do not have: the domain of an e-mail address. */
final class CustomLayout implements Example {
  @Override
  public String name() {
    return "custom-layout";
  }

  @Override
  public String description() {
    return "Copies records keyed by e-mail address, keeping each domain on one partition.";
  }

  @Override
  public void define(StreamsBuilder builder, ExampleContext context) {
    Plan byDomain =
        Plan.hash(
            KeyHash.SQL, KeySpec.parse("domain string"), context.partitions(context.output()));

    Evenkeel.to(
        builder.stream(context.input(), Consumed.with(Serdes.String(), Serdes.ByteArray())),
        context.output(),
        byDomain,
        (address, value) -> domain(address),
        Produced.with(Serdes.String(), Serdes.ByteArray()));
  }

  private static @Nullable String domain(@Nullable String address) {
    return address == null
        ? null
        : address.substring(address.lastIndexOf('@') + 1).toLowerCase(Locale.ROOT);
  }
}
