package io.evenkeel.benchmarks.operators;

import static io.evenkeel.benchmarks.operators.Race.STRINGS;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.streams.Evenkeel;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;

/** A backlog of an hour, in order over uneven partitions, with event time and without. */
public final class ReplaySuite implements Suite {
  private static final int RECORDS = 3_000_000;
  private static final Duration SPAN = Duration.ofHours(1);
  private static final Duration MINUTE = Duration.ofMinutes(1);

  /** Each partition's share of the records. */
  private static final int[] PARTITION_OF = {0, 0, 0, 0, 1, 1, 1, 2, 2, 3};

  @Override
  public void run(Report report) throws IOException {
    Race race = new Race();
    Supplier<String> keys = SumSuites.zipf(1.1, 100_000);
    long start = Instant.now().truncatedTo(ChronoUnit.HOURS).minus(SPAN).toEpochMilli();
    String topic =
        race.load(
            4,
            RECORDS,
            (name, i) ->
                new ProducerRecord<>(
                    name,
                    PARTITION_OF[i % PARTITION_OF.length],
                    start + i * SPAN.toMillis() / RECORDS,
                    null,
                    keys.get()));

    Repartitioned<String, String> named = Repartitioned.with(STRINGS, STRINGS).withName("shuffle");

    race.compare(
        report,
        "count per minute, Zipf 1.1, no grace",
        "re-key and count, an hour's grace",
        topic,
        RECORDS,
        3,
        (builder, input, done) ->
            byValue(input)
                .repartition(named)
                .peek((key, value) -> done.increment())
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeAndGrace(MINUTE, SPAN))
                .count(),
        new CombinedCount(start + SPAN.toMillis()));

    race.compare(
        report,
        "repartitionByKey",
        "repartition",
        topic,
        RECORDS,
        0.6,
        (builder, input, done) ->
            byValue(input).repartition(named).foreach((key, value) -> done.increment()),
        (builder, input, done) ->
            Evenkeel.repartitionByKey(byValue(input), named)
                .foreach((key, value) -> done.increment()));
  }

  private static KStream<String, String> byValue(KStream<String, String> input) {
    return input.selectKey((none, key) -> key);
  }

  /**
   * Done when its table has given the whole of the last minute, which it counts after all others.
   * That takes a commit, so it commits often. Its peer is done with the last record that it reads.
   */
  private record CombinedCount(long end) implements Race.Entrant {
    @Override
    public void define(StreamsBuilder builder, KStream<String, String> input, LongAdder done) {
      Map<String, Long> latest = new ConcurrentHashMap<>();
      long minutes = SPAN.dividedBy(MINUTE);
      Evenkeel.countByKey(
              byValue(input),
              TimeWindows.ofSizeWithNoGrace(MINUTE),
              Grouped.with("count", STRINGS, STRINGS),
              Materialized.as("count"))
          .toStream()
          .filter((at, count) -> at.window().end() == end)
          .foreach(
              (at, count) ->
                  done.add(
                      minutes
                          * (count - Objects.requireNonNullElse(latest.put(at.key(), count), 0L))));
    }

    @Override
    public Map<String, ?> settings() {
      return Map.of("commit.interval.ms", 500);
    }
  }
}
