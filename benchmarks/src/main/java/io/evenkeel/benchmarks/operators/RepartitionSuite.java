package io.evenkeel.benchmarks.operators;

import static io.evenkeel.benchmarks.operators.Race.STRINGS;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Setups;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Predicate;
import org.apache.kafka.streams.kstream.Repartitioned;

/** A repartition by a range plan beside a plain one. */
public final class RepartitionSuite implements Suite {
  private static final int PARTITIONS = 12;
  private static final int RECORDS = 1_500_000;

  @Override
  public void run(Report report) throws IOException {
    Random random = new Random(1);
    List<String> keys =
        Stream.generate(() -> new UUID(random.nextLong(), random.nextLong()).toString())
            .limit(RECORDS)
            .toList();
    Race race = new Race();
    String topic = race.load(4, RECORDS, i -> KeyValue.pair(keys.get(i), "value"));
    Plan plan = Setups.plan(Strategy.range(PARTITIONS).withKey("id string"), keys);
    Repartitioned<String, String> named = Repartitioned.with(STRINGS, STRINGS).withName("shuffle");
    Race.Entrant plain =
        (builder, input, done) ->
            input.repartition(named.withNumberOfPartitions(PARTITIONS)).filter(counting(done));
    Race.Entrant ranged =
        (builder, input, done) -> Evenkeel.repartition(input, plan, named).filter(counting(done));

    String what = "repartition by a range plan, UUID keys, 12 partitions";
    race.compare(report, what, "repartition", topic, RECORDS, 0.9, plain, ranged);
  }

  private static Predicate<String, String> counting(LongAdder done) {
    return (key, value) -> {
      done.increment();
      return false;
    };
  }
}
