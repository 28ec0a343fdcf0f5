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
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** Backlogs in order over uneven partitions, with event time and without. */
public final class ReplaySuite implements Suite {
  private static final int RECORDS = 3_000_000;

  private static final Duration MINUTE = Duration.ofMinutes(1);

  /** Each partition's share of the records. */
  private static final int[] PARTITION_OF = {0, 0, 0, 0, 1, 1, 1, 2, 2, 3};

  @Override
  public void run(Report report) throws IOException {
    run(report, Duration.ofMinutes(5));
    run(report, Duration.ofMinutes(60));
  }

  private static void run(Report report, Duration span) throws IOException {
    String over = ", over " + span.toMinutes() + " minutes";
    Race race = new Race();
    Supplier<String> keys = SumSuites.zipf(1.1, 100_000);
    long start = Instant.now().truncatedTo(ChronoUnit.HOURS).minus(span).toEpochMilli();
    String topic =
        race.load(
            4,
            RECORDS,
            (name, i) ->
                new ProducerRecord<>(
                    name,
                    PARTITION_OF[i % PARTITION_OF.length],
                    start + i * span.toMillis() / RECORDS,
                    null,
                    keys.get()));

    Repartitioned<String, String> named = Repartitioned.with(STRINGS, STRINGS).withName("shuffle");

    report.rates(
        "records that a count per minute with no grace keeps" + over,
        "repartition",
        "%",
        percentKept(race, topic, stream -> Evenkeel.repartitionByKey(stream, named)),
        percentKept(race, topic, stream -> stream.repartition(named)),
        0);
    race.compare(
        report,
        "count per minute with no grace" + over,
        "re-key and count, with grace for it all",
        topic,
        RECORDS,
        3,
        (builder, input, done) ->
            byValue(input)
                .repartition(named)
                .peek((key, value) -> done.increment())
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeAndGrace(MINUTE, span))
                .count(),
        combinedCount(start + span.toMillis(), span.dividedBy(MINUTE)));

    race.compare(
        report,
        "repartitionByKey" + over,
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

  private static double percentKept(
      Race race, String topic, UnaryOperator<KStream<String, String>> shuffle) throws IOException {
    LongAdder kept = new LongAdder();
    race.seconds(
        topic,
        RECORDS,
        Map.of(),
        (builder, input, done) -> {
          KStream<String, String> shuffled = shuffle.apply(byValue(input));
          shuffled
              .groupByKey()
              .windowedBy(TimeWindows.ofSizeWithNoGrace(MINUTE))
              .aggregate(
                  () -> 0L,
                  (key, value, count) -> {
                    kept.increment();
                    return count + 1;
                  },
                  Materialized.with(STRINGS, Serdes.Long()));
          shuffled.foreach((key, value) -> done.increment());
        });
    return 100.0 * (double) kept.sum() / RECORDS;
  }

  private static KStream<String, String> byValue(KStream<String, String> input) {
    return input.selectKey((none, key) -> key);
  }

  /**
   * Done when its table has given the whole of the last minute, which it counts after all others.
   * Its peer is done with the last record that it reads, with its cache still full.
   */
  private static Race.Entrant combinedCount(long end, long minutes) {
    return (builder, input, done) -> {
      LongAdder read = new LongAdder();
      Map<String, Long> latest = new ConcurrentHashMap<>();
      Evenkeel.countByKey(
              byValue(input).peek((key, value) -> read.increment()),
              TimeWindows.ofSizeWithNoGrace(MINUTE),
              Grouped.with("count", STRINGS, STRINGS),
              Materialized.as("count"))
          .toStream()
          .filter((at, count) -> at.window().end() == end)
          .process(
              () ->
                  new Processor<Windowed<String>, Long, Void, Void>() {
                    @Override
                    public void init(ProcessorContext<Void, Void> context) {
                      context.schedule(
                          Duration.ofMillis(100),
                          PunctuationType.WALL_CLOCK_TIME,
                          now -> {
                            if (read.sum() == RECORDS) {
                              context.commit();
                            }
                          });
                    }

                    @Override
                    public void process(Record<Windowed<String>, Long> count) {
                      Long before = latest.put(count.key().key(), count.value());
                      done.add(minutes * (count.value() - (before == null ? 0 : before)));
                    }
                  });
    };
  }
}
