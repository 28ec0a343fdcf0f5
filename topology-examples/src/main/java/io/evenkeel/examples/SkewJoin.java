package io.evenkeel.examples;

import io.evenkeel.plan.Plan;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import io.evenkeel.streams.sampling.Pinning;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;

/** Joins a stream to a table, spreading the keys that are hot in what the input holds. */
final class SkewJoin implements Example {
  @Override
  public String name() {
    return "skew-join";
  }

  @Override
  public String description() {
    return "Joins strings to the rows of --table with hot keys spread, and writes left|right.";
  }

  @Override
  public boolean readsTable() {
    return true;
  }

  @Override
  public void define(StreamsBuilder builder, ExampleContext context) {
    Strategy spread =
        Strategy.hash(context.partitions(context.output())).withHotKeys(HotKeys.SPREAD);

    Plan plan = Pinning.pin(context.streamsConfig(), context.input(), spread);

    Serde<String> strings = Serdes.String();
    KTable<String, String> table = builder.table(context.table(), Consumed.with(strings, strings));
    // Choosing the key anew tells Streams not to assume where the input's keys lie.
    KStream<String, String> stream =
        builder.stream(context.input(), Consumed.with(strings, strings))
            .selectKey((key, value) -> key);

    Evenkeel.skewJoin(
            stream,
            table,
            (left, right) -> left + "|" + right,
            plan,
            Joined.with(strings, strings, strings, "join"))
        .to(context.output(), strings);
  }
}
