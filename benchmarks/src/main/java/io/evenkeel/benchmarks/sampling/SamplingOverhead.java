package io.evenkeel.benchmarks.sampling;

import static io.evenkeel.benchmarks.operators.Race.STRINGS;

import io.evenkeel.benchmarks.Better;
import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.benchmarks.operators.Race;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.sampling.Sampler;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Produced;

/**
 * A topology that copies a topic, with and without the sampling processor, as the median of three
 * runs in turn.
 */
public final class SamplingOverhead implements Suite {
  private static final int PARTITIONS = 4;
  private static final int RECORDS = 2_000_000;
  private static final int ROUNDS = 3;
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

    // The first round warms up.
    double[] theirs = new double[1 + ROUNDS];
    double[] ours = new double[1 + ROUNDS];
    for (int round = 0; round <= ROUNDS; round++) {
      String output = topics.create("output", PARTITIONS);
      Race.Entrant plain =
          (builder, stream, done) ->
              stream.peek((k, v) -> done.increment()).to(output, Produced.with(STRINGS, STRINGS));
      Race.Entrant sampled =
          (builder, stream, done) ->
              plain.define(builder, sampler.attach(stream, "keys", STRINGS, STRINGS), done);
      theirs[round] = race.seconds(input, RECORDS, Map.of(), plain);
      ours[round] = race.seconds(input, RECORDS, Map.of(), sampled);
      topics.delete(output);
    }
    topics.delete(input);
    report.ratio(
        "a copy with the sampling processor, " + what,
        "the copy alone",
        "k records/s",
        rate(ours),
        rate(theirs),
        Better.HIGHER,
        0.9);
  }

  private static double rate(double[] seconds) {
    return RECORDS / 1e3 / Arrays.stream(seconds).skip(1).sorted().toArray()[ROUNDS / 2];
  }
}
