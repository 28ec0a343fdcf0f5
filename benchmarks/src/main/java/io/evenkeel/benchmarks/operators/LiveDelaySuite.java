package io.evenkeel.benchmarks.operators;

import static io.evenkeel.benchmarks.operators.Race.STRINGS;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Plan;
import io.evenkeel.streams.Evenkeel;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.kstream.ForeachAction;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;

/** How long live records take from their timestamps to the far side of a shuffle, 12 by 12. */
public final class LiveDelaySuite implements Suite {
  private static final int PARTITIONS = 12;
  private static final int PER_SECOND = 2000;
  private static final int WARM_UP = 10 * PER_SECOND;
  private static final int RECORDS = WARM_UP + 60 * PER_SECOND;

  private final Race race = new Race();

  private interface Shuffle {
    void define(KStream<String, String> input, ForeachAction<String, String> arrival);
  }

  @Override
  public void run(Report report) throws IOException {
    Repartitioned<String, String> named = Repartitioned.with(STRINGS, STRINGS).withName("shuffle");

    Shuffle plain = (input, arrival) -> input.repartition(named).foreach(arrival);
    Shuffle byKey = (input, arrival) -> Evenkeel.repartitionByKey(input, named).foreach(arrival);

    for (int seconds : new int[] {60, 5}) {
      TimeWindows windows =
          TimeWindows.ofSizeAndGrace(Duration.ofSeconds(seconds), Duration.ofSeconds(2));
      Shuffle plainCount =
          (input, arrival) ->
              input.repartition(named).peek(arrival).groupByKey().windowedBy(windows).count();
      Shuffle count =
          (input, arrival) ->
              Evenkeel.repartition(input, Plan.kafkaDefault(PARTITIONS), named)
                  .peek(arrival)
                  .countByKey(windows, Grouped.as("count"), Materialized.as("count"));
      report.times(
          "p99 before a count of %d s windows with 2 s of grace".formatted(seconds),
          "repartition",
          "ms",
          p99(count, PARTITIONS),
          p99(plainCount, PARTITIONS),
          0);
    }
    double base = p99(plain, PARTITIONS);
    report.atMost("p99 that repartitionByKey adds", "ms", p99(byKey, PARTITIONS) - base, 1000);
    report.atMost(
        "the same with four partitions idle", "ms", p99(byKey, PARTITIONS - 4) - base, 1000);
  }

  private double p99(Shuffle shuffle, int busyPartitions) throws IOException {
    String topic = Topics.of(LocalKafka.shared()).create("live", PARTITIONS);
    Queue<Long> delays = new ConcurrentLinkedQueue<>();
    race.seconds(
        topic,
        RECORDS,
        Map.of(),
        (builder, input, done) ->
            shuffle.define(
                input,
                (key, sentAt) -> {
                  delays.add(System.currentTimeMillis() - Long.parseLong(sentAt));
                  done.increment();
                }),
        () -> send(topic, busyPartitions));
    long[] sorted = delays.stream().skip(WARM_UP).mapToLong(Long::longValue).sorted().toArray();
    return (double) sorted[sorted.length * 99 / 100];
  }

  private static void send(String topic, int partitions) {
    Random random = new Random(1);
    try (Producer<String, String> producer =
        new KafkaProducer<>(
            LocalKafka.shared().clientConfig(), STRINGS.serializer(), STRINGS.serializer())) {
      long start = System.nanoTime();
      for (int i = 0; i < RECORDS; i++) {
        LockSupport.parkNanos(start + i * 1_000_000_000L / PER_SECOND - System.nanoTime());
        long now = System.currentTimeMillis();
        var unused =
            producer.send(
                new ProducerRecord<>(
                    topic,
                    random.nextInt(partitions),
                    now,
                    "key" + random.nextInt(1000),
                    String.valueOf(now)));
      }
    }
  }
}
