package io.evenkeel.benchmarks.producer;

import static java.util.Objects.requireNonNull;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Setups;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Plan;
import io.evenkeel.producer.PlannedProducer;
import io.evenkeel.producer.SparkHashPartitioner;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Records a second from {@code send} to the broker's acknowledgement, with default settings.
 *
 * <p>The broker shares the machine, so single rounds are noisy. The producers take short rounds in
 * shuffled order, and each one's records over its total time are reported. A second producer with
 * Kafka's default shows how much of a ratio is noise.
 */
public final class ProducerThroughput implements Suite {
  private static final int PARTITIONS = 12;
  private static final int RECORDS = 60_000;
  private static final int WARM_UP_ROUNDS = 6;
  private static final int ROUNDS = 70;
  private static final byte[] VALUE = new byte[100];

  /** Records are deleted as they come, so that the run needs little disk. */
  private static final Map<String, String> BROKER =
      Map.of(
          "log.segment.bytes", String.valueOf(4 << 20),
          "log.retention.bytes", "0",
          "log.retention.check.interval.ms", "200",
          "log.initial.task.delay.ms", "0",
          "log.segment.delete.delay.ms", "0");

  private record Contender(String name, String topic, Producer<String, byte[]> producer)
      implements AutoCloseable {
    @Override
    public void close() {
      producer.close();
    }
  }

  @Override
  public void run(Report report) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (LocalKafka kafka = LocalKafka.start(BROKER)) {
      List<String> sample = keys(1);
      Strategy range = Strategy.range(PARTITIONS).withKey("user string");
      Strategy spread = Strategy.hash(PARTITIONS).withHotKeys(HotKeys.SPREAD);
      Topics topics = Topics.of(kafka);
      Map<String, Object> sparks = Map.of("partitioner.class", SparkHashPartitioner.class);
      String narrowTopic = topics.create("narrow", 1);
      try (Contender peer = contender(kafka, "Kafka's default", topic -> Map.of());
          Contender control = contender(kafka, "Kafka's default again", topic -> Map.of());
          Contender hash = contender(kafka, "Spark's hash", topic -> sparks);
          Contender ranges =
              contender(kafka, "range plan", t -> Setups.planned(kafka, t, range, sample));
          Contender hot =
              contender(kafka, "hot-key plan", t -> Setups.planned(kafka, t, spread, sample));
          Contender narrow =
              new Contender(
                  "Kafka's default, 1 partition", narrowTopic, Setups.producer(kafka, Map.of()))) {
        for (int senders : new int[] {1, 8}) {
          String from = senders == 1 ? "1 thread" : senders + " threads";
          var keyed =
              race(List.of(peer, hash, ranges, hot, control), keys(2), senders, threads, topics);
          List<@Nullable String> nulls = Collections.nCopies(RECORDS, null);
          var keyless =
              race(List.of(peer, hash, ranges, hot, narrow), nulls, senders, threads, topics);
          compare(report, "string keys, " + from, keyed, control, peer, 0);
          for (Contender ours : List.of(hash, ranges, hot)) {
            compare(report, "string keys, " + from, keyed, ours, peer, 0.95);
            compare(report, "null keys, " + from, keyless, ours, peer, 0.95);
          }
          // These two put every null key on one partition, as Spark does. This shows that cost.
          compare(report, "null keys, " + from, keyless, hash, narrow, 0);
          compare(report, "null keys, " + from, keyless, ranges, narrow, 0);
        }
      }
    } finally {
      threads.shutdown();
    }
  }

  /** {@code PlannedProducer} between changes, under a plan that places as Kafka's default does. */
  public static void planned(Report report) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (LocalKafka kafka = LocalKafka.start(BROKER);
        PlanTopic plans = PlanTopic.open(kafka.clientConfig())) {
      Topics topics = Topics.of(kafka);
      String topic = topics.create("throughput", PARTITIONS);
      plans.apply(topic, Plan.kafkaDefault(PARTITIONS), Moves.REFUSE);
      Map<String, Object> config = kafka.clientConfig();
      config.put("evenkeel.topics", topic);
      try (Contender peer = contender(kafka, "Kafka's default", any -> Map.of());
          Contender control = contender(kafka, "Kafka's default again", any -> Map.of());
          Contender ours =
              new Contender(
                  "PlannedProducer",
                  topic,
                  new PlannedProducer<>(
                      config, new StringSerializer(), new ByteArraySerializer()))) {
        for (int senders : new int[] {1, 8}) {
          String from = senders == 1 ? "1 thread" : senders + " threads";
          var seconds = race(List.of(peer, control, ours), keys(2), senders, threads, topics);
          compare(report, from, seconds, control, peer, 0);
          compare(report, from, seconds, ours, peer, 0.97);
        }
      }
    } finally {
      threads.shutdown();
    }
  }

  private static void compare(
      Report report,
      String what,
      Map<Contender, Double> seconds,
      Contender ours,
      Contender peer,
      double target) {
    report.rates(
        "producer, " + ours.name() + ", " + what,
        peer.name(),
        "k records/s",
        ROUNDS * RECORDS / 1e3 / requireNonNull(seconds.get(ours)),
        ROUNDS * RECORDS / 1e3 / requireNonNull(seconds.get(peer)),
        target);
  }

  /** Each contender's seconds over all rounds. */
  private static Map<Contender, Double> race(
      List<Contender> contenders,
      List<? extends @Nullable String> keys,
      int senders,
      ExecutorService threads,
      Topics topics)
      throws Exception {
    Map<Contender, Double> seconds = new HashMap<>();
    List<Contender> order = new ArrayList<>(contenders);
    Random random = new Random(senders);
    long before = stored(contenders, topics);
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
      Collections.shuffle(order, random);
      for (Contender contender : order) {
        double taken = secondsToSend(contender, keys, senders, threads);
        seconds.merge(contender, round < 0 ? 0 : taken, Double::sum);
      }
    }
    long sent = (long) contenders.size() * (WARM_UP_ROUNDS + ROUNDS) * RECORDS;
    if (stored(contenders, topics) - before != sent) {
      throw new IllegalStateException("The broker did not store all " + sent + " records.");
    }
    return seconds;
  }

  private static long stored(List<Contender> contenders, Topics topics) {
    return contenders.stream()
        .flatMapToLong(c -> LongStream.of(topics.endOffsets(c.topic())))
        .sum();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // What the broker stored is counted at the end.
  private static double secondsToSend(
      Contender contender,
      List<? extends @Nullable String> keys,
      int senders,
      ExecutorService threads)
      throws Exception {
    List<Callable<Boolean>> shares = new ArrayList<>();
    for (int sender = 0; sender < senders; sender++) {
      var share = keys.subList(RECORDS / senders * sender, RECORDS / senders * (sender + 1));
      shares.add(
          () -> {
            for (String key : share) {
              contender.producer().send(new ProducerRecord<>(contender.topic(), key, VALUE));
            }
            return true;
          });
    }
    long start = System.nanoTime();
    for (Future<Boolean> share : threads.invokeAll(shares)) {
      share.get();
    }
    contender.producer().flush();
    return (System.nanoTime() - start) / 1e9;
  }

  private static Contender contender(
      LocalKafka kafka, String name, Function<String, Map<String, Object>> settings) {
    String topic = Topics.of(kafka).create("throughput", PARTITIONS);
    return new Contender(name, topic, Setups.producer(kafka, settings.apply(topic)));
  }

  /** A million users, whose traffic falls with their rank as in Zipf's law. */
  private static List<String> keys(long seed) {
    return new Random(seed)
        .doubles(RECORDS)
        .mapToObj(u -> "user-" + (long) Math.pow(1_000_000, u))
        .toList();
  }
}
