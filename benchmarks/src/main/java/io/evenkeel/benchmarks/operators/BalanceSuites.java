package io.evenkeel.benchmarks.operators;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.internals.Skew;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/**
 * {@code balance} with a processor that counts each key's records in RocksDB, under exactly-once.
 */
public final class BalanceSuites {
  private static final int PARTITIONS = 12;
  private static final int KEYS = 10_000;
  private static final int HEAVY_KEYS = 8;
  private static final String STORE = "counts";
  private static final Map<String, Object> EXACTLY_ONCE =
      Map.of("processing.guarantee", "exactly_once_v2");

  private BalanceSuites() {}

  /** Even traffic, where there is nothing to gain. */
  public static void steady(Report report) throws IOException {
    int records = 6_000_000;
    Race race = new Race();
    Random random = new Random(1);
    String topic =
        race.load(PARTITIONS, records, i -> KeyValue.pair("key" + random.nextInt(KEYS), "value"));
    race.compare(
        report,
        "balance, even traffic",
        "repartition()",
        topic,
        records,
        0.85,
        EXACTLY_ONCE,
        (builder, input, done) ->
            input.repartition(shuffle()).processValues(counting(0, task -> done.increment())),
        (builder, input, done) ->
            Evenkeel.balance(input, Strategy.hash(PARTITIONS), shuffle())
                .processValues(counting(0, task -> done.increment())));
  }

  /** A backlog, of which half is for eight keys on one partition. */
  public static void collided(Report report) throws IOException {
    int records = 360_000;
    Race race = new Race();
    Supplier<String> keys = keys(0.5, new Random(1));
    String topic = race.load(PARTITIONS, records, i -> KeyValue.pair(keys.get(), "value"));
    Map<String, Object> settings = new HashMap<>(EXACTLY_ONCE);
    settings.put("num.stream.threads", PARTITIONS);
    String warmUp = race.load(PARTITIONS, records, i -> KeyValue.pair("key" + i % KEYS, "value"));
    race.seconds(
        warmUp,
        records,
        settings,
        (builder, input, done) ->
            Evenkeel.balance(input, Strategy.hash(PARTITIONS), shuffle())
                .processValues(counting(0, task -> done.increment())));
    double ours =
        race.seconds(
            topic,
            records,
            settings,
            (builder, input, done) ->
                Evenkeel.balance(input, Strategy.hash(PARTITIONS), shuffle())
                    .processValues(counting(1_000_000, task -> done.increment())));
    double plain =
        race.seconds(
            topic,
            records,
            settings,
            (builder, input, done) ->
                input.processValues(counting(1_000_000, task -> done.increment())));
    report.rates(
        "balance, a backlog with eight heavy keys on one partition, 1 ms per record",
        "plain Streams, with no shuffle",
        "k records/s",
        records / 1e3 / ours,
        records / 1e3 / plain,
        4);
  }

  /** Live traffic that turns from even to skewed. */
  public static void recovery(Report report) throws IOException {
    String topic = Topics.of(LocalKafka.shared()).create("input", PARTITIONS);
    AtomicLongArray processed = new AtomicLongArray(PARTITIONS);
    new Race()
        .seconds(
            topic,
            0,
            EXACTLY_ONCE,
            (builder, input, done) ->
                Evenkeel.balance(input, Strategy.hash(PARTITIONS), shuffle())
                    .processValues(counting(0, processed::incrementAndGet)),
            () ->
                report.atMost(
                    "balance, from skew 3.5 to under 1.15, at 3,000 records a second",
                    "s",
                    recover(topic, processed),
                    20));
  }

  /**
   * The seconds from the collision to the start of the first three in which the tasks' work is
   * even.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // A lost record would only thin the traffic.
  private static double recover(String topic, AtomicLongArray processed) {
    int calmSeconds = 15;
    int window = 3;
    Random random = new Random(2);
    Supplier<String> even = keys(0, random);
    Supplier<String> skewed = keys((3.5 - 1) / (PARTITIONS - 1), random);
    List<long[]> totals = new ArrayList<>();
    try (Producer<String, String> producer =
        new KafkaProducer<>(
            LocalKafka.shared().clientConfig(),
            Race.STRINGS.serializer(),
            Race.STRINGS.serializer())) {
      long start = System.nanoTime();
      for (int second = 0; second < calmSeconds + 120; second++) {
        totals.add(IntStream.range(0, PARTITIONS).mapToLong(processed::get).toArray());
        if (second > calmSeconds + window) {
          long[] from = totals.get(second - window);
          long[] to = totals.get(second);
          if (Skew.of(IntStream.range(0, PARTITIONS).mapToLong(p -> to[p] - from[p]).toArray())
              < 1.15) {
            return second - window - calmSeconds;
          }
        }
        for (int i = 0; i < 3000; i++) {
          producer.send(
              new ProducerRecord<>(topic, (second < calmSeconds ? even : skewed).get(), "value"));
          if (i % 30 == 29) {
            LockSupport.parkNanos(
                start + second * 1_000_000_000L + (i + 1) * 1_000_000L / 3 - System.nanoTime());
          }
        }
      }
      return 120;
    }
  }

  /** Keys of which this share are heavy ones that Kafka's default puts on partition 0. */
  private static Supplier<String> keys(double heavyShare, Random random) {
    List<String> heavy =
        IntStream.iterate(0, k -> k + 1)
            .mapToObj(k -> "heavy" + k)
            .filter(key -> Hashes.kafkaPartition(key.getBytes(UTF_8), PARTITIONS) == 0)
            .limit(HEAVY_KEYS)
            .toList();
    return () ->
        random.nextDouble() < heavyShare
            ? heavy.get(random.nextInt(HEAVY_KEYS))
            : "key" + random.nextInt(KEYS);
  }

  private static Repartitioned<String, String> shuffle() {
    return Repartitioned.with(Race.STRINGS, Race.STRINGS).withName("keys");
  }

  private static FixedKeyProcessorSupplier<String, String, Void> counting(
      long waitNanos, IntConsumer doneBy) {
    return new FixedKeyProcessorSupplier<>() {
      @Override
      public Set<StoreBuilder<?>> stores() {
        return Set.of(
            Stores.keyValueStoreBuilder(
                    Stores.persistentKeyValueStore(STORE), Race.STRINGS, Serdes.Long())
                .withCachingEnabled());
      }

      @Override
      public FixedKeyProcessor<String, String, Void> get() {
        return new ContextualFixedKeyProcessor<>() {
          private @Nullable KeyValueStore<String, Long> counts;

          @Override
          public void process(FixedKeyRecord<String, String> record) {
            counts = counts == null ? context().getStateStore(STORE) : counts;
            counts.put(record.key(), Objects.requireNonNullElse(counts.get(record.key()), 0L) + 1);
            if (waitNanos > 0) {
              LockSupport.parkNanos(waitNanos);
            }
            doneBy.accept(context().taskId().partition());
          }
        };
      }
    };
  }
}
