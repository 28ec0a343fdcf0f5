package io.evenkeel.benchmarks.operators;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.SHUTDOWN_CLIENT;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.SmallJvm;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.internals.Threads;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueStore;

/** A quarter of five million keys move, in a JVM with a 256 MB heap, while records keep coming. */
public final class StateMoveSuite implements Suite {
  private static final int KEYS = 5_000_000;
  private static final int PARTITIONS = 4;
  private static final String SHUFFLE = "-keys-repartition";

  @Override
  public void run(Report report) throws IOException, InterruptedException {
    String topic = new Race().load(PARTITIONS, KEYS, i -> KeyValue.pair("key" + i, "first"));
    Path state = Files.createTempDirectory("evenkeel-state-");
    try {
      String[] figures =
          SmallJvm.run(
                  StateMoveSuite.class,
                  LocalKafka.shared().bootstrapServers(),
                  topic,
                  state.toString())
              .strip()
              .split(" ", -1);
      String what =
          String.format(
              Locale.ROOT,
              "balance moves %,d of %,d keys in a 256 MB heap",
              Long.parseLong(figures[0]),
              KEYS);
      report.atMost(what + ": a task's longest pause", "ms", Double.parseDouble(figures[1]), 1000);
      report.figure(
          what + ": until the last parked record is through",
          "s",
          Long.parseLong(figures[2]) / 1e3);
    } finally {
      Utils.delete(state.toFile());
    }
  }

  /**
   * The application. It prints the keys moved, and the longest pause and the whole move in
   * milliseconds.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // With a record lost, it would not finish.
  public static void main(String[] args) {
    String topic = args[1];
    LongAdder done = new LongAdder();
    AtomicLongArray lastSeen = new AtomicLongArray(PARTITIONS);
    AtomicLong longest = new AtomicLong();
    StreamsBuilder builder = new StreamsBuilder();
    Evenkeel.balance(
            builder.stream(topic, Consumed.with(Race.STRINGS, Race.STRINGS)),
            Strategy.hash(PARTITIONS),
            Repartitioned.as("keys"))
        .aggregate(
            () -> "",
            (key, value, before) -> {
              if (before.isEmpty() != value.equals("first")) {
                throw new IllegalStateException("The state of " + key + " is wrong.");
              }
              return value;
            },
            Materialized.<String, String, KeyValueStore<Bytes, byte[]>>as("last")
                .withValueSerde(Race.STRINGS))
        .processValues(
            () ->
                new ContextualFixedKeyProcessor<String, String, Void>() {
                  @Override
                  public void process(FixedKeyRecord<String, String> record) {
                    long now = System.nanoTime();
                    longest.accumulateAndGet(
                        now - lastSeen.getAndSet(context().taskId().partition(), now), Math::max);
                    done.increment();
                  }
                });
    Properties config = new Properties();
    config.putAll(
        Map.of(
            "bootstrap.servers",
            args[0],
            "application.id",
            topic,
            "state.dir",
            args[2],
            "processing.guarantee",
            "exactly_once_v2",
            "num.stream.threads",
            2));
    KafkaStreams streams = new KafkaStreams(builder.build(), config);
    streams.setUncaughtExceptionHandler(
        failure -> {
          System.out.println(
              Stream.iterate(failure, Objects::nonNull, Throwable::getCause).toList());
          Runtime.getRuntime().halt(1);
          return SHUTDOWN_CLIENT;
        });
    streams.start();
    while (done.sum() < KEYS) {
      Threads.pause(100);
    }

    try (PlanTopic plans = PlanTopic.open(config);
        Producer<String, String> producer =
            new KafkaProducer<>(
                Map.of("bootstrap.servers", args[0]),
                Race.STRINGS.serializer(),
                Race.STRINGS.serializer())) {
      Plan before = plans.active(topic + SHUFFLE).orElseThrow().plan();
      // Each partition gives a quarter of its slots to the next.
      List<Integer> slots =
          IntStream.range(0, 4 * PARTITIONS)
              .mapToObj(s -> (s < PARTITIONS ? s + 1 : s) % PARTITIONS)
              .toList();
      Plan after =
          new Plan(
              before.keySpec(), PARTITIONS, new Base.Hash(KeyHash.KAFKA, slots), List.of(), null);
      long moving = moving(before, after);
      Random random = new Random(1);
      AtomicLong sent = new AtomicLong(KEYS);
      Runnable traffic =
          () -> {
            for (int i = 0; i < 20; i++, sent.incrementAndGet()) {
              producer.send(new ProducerRecord<>(topic, "key" + random.nextInt(KEYS), "again"));
            }
            Threads.pause(10);
          };
      IntStream.range(0, 300).forEach(warmUp -> traffic.run());
      longest.set(0);
      double movedBefore = metric(streams, "keys-moved-total");
      long start = System.nanoTime();
      Threads.start("apply", () -> plans.apply(topic + SHUFFLE, after, Moves.KEEP_ORDER));
      // A second of traffic may be on its way at any time.
      while (metric(streams, "keys-moved-total") - movedBefore < moving
          || metric(streams, "records-parked") > 0
          || done.sum() < sent.get() - 2000) {
        IntStream.range(0, 10).forEach(batch -> traffic.run());
      }
      System.out.println(
          (long) (metric(streams, "keys-moved-total") - movedBefore)
              + " "
              + longest.get() / 1_000_000
              + " "
              + (System.nanoTime() - start) / 1_000_000);
      while (done.sum() < sent.get()) {
        Threads.pause(100);
      }
    }
    Runtime.getRuntime().halt(0);
  }

  private static long moving(Plan before, Plan after) {
    Router from = before.router();
    Router to = after.router();
    return IntStream.range(0, KEYS)
        .mapToObj(i -> ("key" + i).getBytes(UTF_8))
        .filter(
            key ->
                from.partition("", null, key, null, null)
                    != to.partition("", null, key, null, null))
        .count();
  }

  private static double metric(KafkaStreams streams, String name) {
    return streams.metrics().values().stream()
        .filter(metric -> metric.metricName().name().equals(name))
        .mapToDouble(metric -> (Double) metric.metricValue())
        .sum();
  }
}
