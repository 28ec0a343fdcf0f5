package io.evenkeel.examples;

import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import io.evenkeel.streams.SortedWindows;
import io.evenkeel.streams.sampling.Pinning;
import java.time.Duration;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;

/** Sorts each minute's records by key, over ranges sampled from the input. */
public final class SortedMinutes {
  private static final Serde<String> STRINGS = Serdes.String();
  private static final Serde<byte[]> BYTES = Serdes.ByteArray();

  private SortedMinutes() {}

  /**
   * Sorts across that many partitions of the output, and writes late records to their own topic.
   */
  public static void define(
      StreamsBuilder builder,
      Properties config,
      String input,
      String output,
      String late,
      int partitions) {
    Strategy ranges = Strategy.range(partitions).withKey("key string").withHotKeys(HotKeys.SPREAD);

    SortedWindows<String, byte[]> minutes =
        Evenkeel.sortByKey(
            builder.stream(input, Consumed.with(STRINGS, BYTES)),
            Pinning.pin(config, input, ranges),
            TimeWindows.ofSizeAndGrace(Duration.ofMinutes(1), Duration.ofSeconds(5)),
            Repartitioned.with(STRINGS, BYTES).withName("sort"));
    minutes.to(output);
    minutes.late().to(late, Produced.with(STRINGS, BYTES));
  }
}
