package io.evenkeel.benchmarks.operators;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Setups;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.KStream;

/** A re-keyed stream joined to a table by a joiner that waits, with 40% of records on one key. */
public final class SkewJoinSuite implements Suite {
  private static final int PARTITIONS = 16;
  private static final int RECORDS = 100_000;
  private static final int KEYS = 10_000;
  private static final Map<String, ?> SETTINGS = Map.of("num.stream.threads", PARTITIONS);

  @Override
  public void run(Report report) throws IOException {
    Random random = new Random(1);
    List<String> keys =
        Stream.generate(() -> "key" + (random.nextDouble() < 0.4 ? 0 : random.nextInt(KEYS)))
            .limit(RECORDS)
            .toList();
    Plan plan = Setups.plan(Strategy.hash(PARTITIONS).withHotKeys(HotKeys.SPREAD), keys);

    Race race = new Race();
    String table = race.load(PARTITIONS, KEYS, i -> KeyValue.pair("key" + i, "row" + i));
    String input = race.load(PARTITIONS, RECORDS, i -> KeyValue.pair(null, keys.get(i)));
    Join plain = KStream::join;
    Join skew =
        (stream, rows, joiner, joined) -> Evenkeel.skewJoin(stream, rows, joiner, plan, joined);

    race.seconds(input, RECORDS, SETTINGS, entrant(plain, table, 0));
    race.seconds(input, RECORDS, SETTINGS, entrant(skew, table, 0));
    double theirs = race.seconds(input, RECORDS, SETTINGS, entrant(plain, table, 1_000_000));
    double ours = race.seconds(input, RECORDS, SETTINGS, entrant(skew, table, 1_000_000));
    String what = "join with 40% on one key, 16 partitions and threads, 1 ms per record";
    report.times(what, "plain join", "s", ours, theirs, 5);
  }

  private static Race.Entrant entrant(Join join, String table, long waitNanos) {
    return (builder, input, done) ->
        join.define(builder, input.selectKey((none, key) -> key), table, waitNanos, done);
  }
}
