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
public final class CustomLayout {
  private CustomLayout() {}

  /** Copies records keyed by e-mail address to that many partitions of the output. */
  public static void define(StreamsBuilder builder, String input, String output, int partitions) {
    Evenkeel.to(
        builder.stream(input, Consumed.with(Serdes.String(), Serdes.ByteArray())),
        output,
        Plan.hash(KeyHash.SQL, KeySpec.parse("domain string"), partitions),
        (address, value) -> domain(address),
        Produced.with(Serdes.String(), Serdes.ByteArray()));
  }

  private static @Nullable String domain(@Nullable String address) {
    return address == null
        ? null
        : address.substring(address.lastIndexOf('@') + 1).toLowerCase(Locale.ROOT);
  }
}
