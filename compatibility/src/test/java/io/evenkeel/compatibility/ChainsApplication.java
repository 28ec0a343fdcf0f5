package io.evenkeel.compatibility;

import java.io.IOException;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;

/** The random {@link Chain}s of the setting {@code seed}, for a test to kill. */
final class ChainsApplication {
  private ChainsApplication() {}

  public static void main(String[] args) throws IOException {
    Instance.run(args[0], ChainsApplication::define);
  }

  private static void define(StreamsBuilder builder, Properties config) {
    KStream<String, String> input =
        builder.<String, String>stream(config.getProperty("input"))
            // Slow enough to be killed halfway.
            .peek((key, id) -> LockSupport.parkNanos(1_000_000));
    Chain.Sides sides =
        new Chain.Sides(
            builder.table(config.getProperty("table")), builder.stream(config.getProperty("ids")));
    for (Chain chain : Chain.random(Long.parseLong(config.getProperty("seed")))) {
      chain
          .define(input, sides)
          .mapValues(count -> count.toString())
          .to(config.getProperty("results"));
    }
  }
}
