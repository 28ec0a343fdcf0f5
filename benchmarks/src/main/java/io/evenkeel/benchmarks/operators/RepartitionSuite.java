package io.evenkeel.benchmarks.operators;

import static io.evenkeel.benchmarks.operators.Race.STRINGS;

import io.evenkeel.benchmarks.Better;
import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.key.Key;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Predicate;
import org.apache.kafka.streams.kstream.Repartitioned;

/** A repartition by a range plan beside a plain one, as the median of three runs in turn. */
public final class RepartitionSuite implements Suite {
  private static final int PARTITIONS = 12;
  private static final int RECORDS = 1_500_000;
  private static final int ROUNDS = 3;

  @Override
  public void run(Report report) throws IOException {
    Strategy strategy = Strategy.range(PARTITIONS).withKey("id string");
    KeySummary summary = strategy.newSummary();
    Random random = new Random(1);
    Race race = new Race();
    String topic =
        race.load(
            4,
            RECORDS,
            i -> {
              String key = new UUID(random.nextLong(), random.nextLong()).toString();
              summary.add(Key.of(strategy.keySpec(), key), 1);
              return KeyValue.pair(key, "value");
            });
    Plan plan = strategy.plan(summary);
    Repartitioned<String, String> named = Repartitioned.with(STRINGS, STRINGS).withName("shuffle");
    Race.Entrant plain =
        (builder, input, done) ->
            input.repartition(named.withNumberOfPartitions(PARTITIONS)).filter(counting(done));
    Race.Entrant ranged =
        (builder, input, done) -> Evenkeel.repartition(input, plan, named).filter(counting(done));

    // The first round warms up.
    double[] theirs = new double[1 + ROUNDS];
    double[] ours = new double[1 + ROUNDS];
    for (int round = 0; round <= ROUNDS; round++) {
      theirs[round] = race.seconds(topic, RECORDS, Map.of(), plain);
      ours[round] = race.seconds(topic, RECORDS, Map.of(), ranged);
    }
    String what = "repartition by a range plan, UUID keys, 12 partitions";
    report.ratio(what, "repartition", "k records/s", rate(ours), rate(theirs), Better.HIGHER, 0.9);
  }

  private static Predicate<String, String> counting(LongAdder done) {
    return (key, value) -> {
      done.increment();
      return false;
    };
  }

  private static double rate(double[] seconds) {
    return RECORDS / 1e3 / Arrays.stream(seconds).skip(1).sorted().toArray()[ROUNDS / 2];
  }
}
