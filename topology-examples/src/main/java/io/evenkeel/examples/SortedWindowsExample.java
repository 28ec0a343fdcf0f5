package io.evenkeel.examples;

import io.evenkeel.plan.Plan;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import io.evenkeel.streams.SortedWindows;
import io.evenkeel.streams.sampling.Pinning;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;

/** Sorts each minute's records by key, over ranges sampled from the input. */
final class SortedWindowsExample implements Example {
  @Override
  public String name() {
    return "sorted-windows";
  }

  @Override
  public String description() {
    return "Sorts each minute by string key across the output; stragglers go to OUTPUT-late.";
  }

  @Override
  public void define(StreamsBuilder builder, ExampleContext context) {
    Strategy ranges =
        Strategy.range(context.partitions(context.output()))
            .withKey("key string")
            .withHotKeys(HotKeys.SPREAD);
    Plan plan = Pinning.pin(context.streamsConfig(), context.input(), ranges);

    SortedWindows<String, byte[]> minutes =
        Evenkeel.sortByKey(
            builder.stream(context.input(), Consumed.with(Serdes.String(), Serdes.ByteArray())),
            plan,
            TimeWindows.ofSizeAndGrace(Duration.ofMinutes(1), Duration.ofSeconds(5)),
            Repartitioned.with(Serdes.String(), Serdes.ByteArray()).withName("sort"));
    minutes.to(context.output());
    minutes
        .late()
        .to(context.sideOutput("late"), Produced.with(Serdes.String(), Serdes.ByteArray()));
  }
}
