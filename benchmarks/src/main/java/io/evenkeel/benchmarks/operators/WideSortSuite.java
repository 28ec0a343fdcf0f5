package io.evenkeel.benchmarks.operators;

import static io.evenkeel.benchmarks.operators.Race.STRINGS;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Setups;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;

/** A sort of few records from 256 partitions into 256 ranges, where control traffic would tell. */
public final class WideSortSuite implements Suite {
  private static final int PARTITIONS = 256;
  private static final int RECORDS = 2000;

  @Override
  public void run(Report report) throws Exception {
    Race race = new Race();
    List<String> keys = new Random(1).longs(RECORDS).mapToObj(Long::toHexString).toList();
    long start = System.currentTimeMillis() - Duration.ofHours(1).toMillis();
    String topic =
        race.load(
            PARTITIONS,
            RECORDS,
            (name, i) ->
                new ProducerRecord<>(name, i % PARTITIONS, start + 100L * i, keys.get(i), "value"));
    Plan ranges = Setups.plan(Strategy.range(PARTITIONS).withKey("id string"), keys);
    TimeWindows minutes = TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1));

    double seconds =
        race.seconds(
            topic,
            RECORDS,
            Map.of("application.id", "wide"),
            (builder, input, done) ->
                Evenkeel.sortByKey(
                        input,
                        ranges,
                        minutes,
                        Repartitioned.with(STRINGS, STRINGS).withName("sort"))
                    .dropLate()
                    .toStream()
                    .foreach((key, value) -> done.increment()));

    Topics topics = Topics.of(LocalKafka.shared());
    long internal =
        Stream.of("wide-sort-repartition", "wide-sort-changelog")
            .flatMapToLong(name -> Arrays.stream(topics.endOffsets(name)))
            .sum();
    report.atMost("from the first record read to the last one sorted", "s", seconds, 30);
    report.atMost("written to internal topics", "records", (double) internal, 250_000);
  }
}
