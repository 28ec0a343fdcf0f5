package io.evenkeel.benchmarks.sampling;

import static io.evenkeel.benchmarks.operators.Race.STRINGS;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.benchmarks.operators.Race;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.sampling.Sampler;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Produced;

/** A topology that copies a topic, with and without the sampling processor. */
public final class SamplingOverhead implements Suite {
  private static final int PARTITIONS = 4;
  private static final int RECORDS = 2_000_000;

  private static final String VALUE = "v".repeat(100);

  private final Race race = new Race();

  @Override
  public void run(Report report) throws IOException {
    Random random = new Random(1);
    compare(
        report,
        "Zipf 1.0 over 100,000 keys",
        () -> "user-" + (int) Math.pow(100_000, random.nextDouble()));
    compare(
        report, "distinct UUIDs", () -> new UUID(random.nextLong(), random.nextLong()).toString());
  }

  private void compare(Report report, String what, Supplier<String> keys) throws IOException {
    Topics topics = Topics.of(LocalKafka.shared());
    String input = race.load(PARTITIONS, RECORDS, i -> KeyValue.pair(keys.get(), VALUE));
    Sampler sampler = Sampler.of(Strategy.range(12).withKey("id string"));

    String output = topics.create("output", PARTITIONS);
    Race.Entrant plain =
        (builder, stream, done) ->
            stream.peek((k, v) -> done.increment()).to(output, Produced.with(STRINGS, STRINGS));
    Race.Entrant sampled =
        (builder, stream, done) ->
            plain.define(builder, sampler.attach(stream, "keys", STRINGS, STRINGS), done);
    String name = "a copy with the sampling processor, " + what;
    race.compare(report, name, "the copy alone", input, RECORDS, 0.9, plain, sampled);
    List.of(input, output).forEach(topics::delete);
  }
}
