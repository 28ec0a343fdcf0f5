package io.evenkeel.examples;

import io.evenkeel.plan.Plan;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import io.evenkeel.streams.sampling.Pinning;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;

/** Joins a stream to a table, spreading the keys that are hot in what the input holds. */
public final class HotKeyJoin {
  private static final Serde<String> STRINGS = Serdes.String();

  private HotKeyJoin() {}

  /** Writes {@code left|right} to that many partitions of the output. */
  public static void define(
      StreamsBuilder builder,
      Properties config,
      String input,
      String table,
      String output,
      int partitions) {
    Plan plan = Pinning.pin(config, input, Strategy.hash(partitions).withHotKeys(HotKeys.SPREAD));

    KTable<String, String> rows = builder.table(table, Consumed.with(STRINGS, STRINGS));
    // Choosing the key anew tells Streams not to assume where the input's keys lie.
    KStream<String, String> stream =
        builder.stream(input, Consumed.with(STRINGS, STRINGS)).selectKey((key, value) -> key);
    Evenkeel.skewJoin(
            stream,
            rows,
            (left, right) -> left + "|" + right,
            plan,
            Joined.with(STRINGS, STRINGS, STRINGS, "join"))
        .to(output, STRINGS);
  }
}
