package io.evenkeel.benchmarks.ordering;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.consumer.OrderedConsumer;
import io.evenkeel.key.Key;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.producer.PlannedProducer;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A key has 40% of 2,000 records a second, and a backlog of 30 s on its partition. Each partition
 * has a consumer that waits 1 ms for each record. In one topic the key is moved to a free
 * partition; another, beside it, gets the same records and no change. Then the key is moved to and
 * fro, to time the sends of the others.
 */
public final class MovedBacklog implements Suite {
  private static final int PARTITIONS = 12;
  private static final int BACKLOG = 28_000;
  private static final int PER_SECOND = 2000;
  private static final String HOT = "hot";
  private static final Plan BEFORE = Plan.kafkaDefault(PARTITIONS);
  private static final Key HOT_KEY = Key.of(BEFORE.keySpec(), (Object) HOT.getBytes(UTF_8));
  private static final int SOURCE = BEFORE.router().partition(HOT_KEY);
  private static final Plan AFTER =
      new Plan(
          BEFORE.keySpec(),
          PARTITIONS + 1,
          BEFORE.base(),
          List.of(Rule.isolate(HOT_KEY, PARTITIONS)),
          null);

  /** A record of another key than the hot one. */
  private record Done(int partition, long sentMs, long delayMs) {}

  private final Random random = new Random(1);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile boolean reading = true;

  @Override
  public void run(Report report) throws Exception {
    try (LocalKafka kafka = LocalKafka.start();
        PlanTopic plans = PlanTopic.open(kafka.clientConfig())) {
      List<String> topics =
          Stream.of("moved", "left")
              .map(name -> Topics.of(kafka).create(name, PARTITIONS + 1))
              .toList();
      topics.forEach(topic -> plans.apply(topic, BEFORE, Moves.REFUSE));
      Map<String, Object> config = kafka.clientConfig();
      config.put("evenkeel.topics", String.join(",", topics));
      try (Producer<String, byte[]> producer =
          new PlannedProducer<>(config, new StringSerializer(), new ByteArraySerializer())) {
        IntStream.range(0, BACKLOG)
            .forEach(i -> topics.forEach(topic -> send(producer, topic, HOT)));
        Queue<Done> moved = read(kafka, topics.get(0));
        Queue<Done> left = read(kafka, topics.get(1));
        sendUntil(producer, topics, after(3));
        long change = System.currentTimeMillis();
        Future<?> applied =
            threads.submit(() -> plans.apply(topics.get(0), AFTER, Moves.KEEP_ORDER));
        sendUntil(
            producer,
            topics,
            () ->
                moved.stream()
                    .anyMatch(done -> done.partition() == SOURCE && done.delayMs() < 100));
        applied.get();
        long drained = System.currentTimeMillis();
        sendUntil(producer, topics, after(5));
        long end = System.currentTimeMillis();
        sendUntil(
            producer,
            topics,
            () ->
                left.stream().anyMatch(done -> done.partition() == SOURCE && done.sentMs() > end));
        reading = false;

        Predicate<Done> bystander =
            done ->
                done.partition() != SOURCE
                    && done.sentMs() >= change
                    && done.sentMs() < change + 5000;
        Predicate<Done> neighbour =
            done -> done.partition() == SOURCE && done.sentMs() >= drained && done.sentMs() < end;
        report.atMost(
            "p99 delay that the move adds on other partitions, in the 5 s after it",
            "ms",
            p99(moved, bystander) - p99(left, bystander),
            100);
        report.times(
            "p99 delay of the key's former neighbours, once the backlog is gone",
            "no change",
            "ms",
            p99(moved, neighbour),
            p99(left, neighbour),
            7);

        Future<?> changes =
            threads.submit(
                () ->
                    IntStream.range(0, 20)
                        .forEach(
                            i ->
                                plans.apply(
                                    topics.get(0), i % 2 == 0 ? BEFORE : AFTER, Moves.KEEP_ORDER)));
        report.atMost(
            "the longest send of an unmoved key, over 20 changes",
            "ms",
            sendUntil(producer, topics.subList(0, 1), changes::isDone),
            50);
        changes.get();
      }
    } finally {
      threads.shutdown();
    }
  }

  /**
   * Sends at a steady pace, and returns how many milliseconds the longest send of another key than
   * the hot one took.
   */
  private double sendUntil(
      Producer<String, byte[]> producer, List<String> topics, BooleanSupplier done) {
    long longest = 0;
    long start = System.nanoTime();
    for (long i = 0; i % (PER_SECOND / 2) != 0 || !done.getAsBoolean(); i++) {
      LockSupport.parkNanos(start + i * 1_000_000_000 / PER_SECOND - System.nanoTime());
      String key = random.nextInt(10) < 4 ? HOT : "user-" + random.nextInt(100_000);
      for (String topic : topics) {
        long before = System.nanoTime();
        send(producer, topic, key);
        longest = key.equals(HOT) ? longest : Math.max(longest, System.nanoTime() - before);
      }
    }
    return longest / 1e6;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The consumers say what has arrived.
  private static void send(Producer<String, byte[]> producer, String topic, String key) {
    producer.send(new ProducerRecord<>(topic, key, new byte[100]));
  }

  private Queue<Done> read(LocalKafka kafka, String topic) {
    Queue<Done> done = new ConcurrentLinkedQueue<>();
    Map<String, Object> config = kafka.clientConfig();
    config.putAll(Map.of("group.id", topic, "auto.offset.reset", "earliest"));
    for (int p = 0; p <= PARTITIONS; p++) {
      Consumer<String, byte[]> consumer =
          new OrderedConsumer<>(config, new StringDeserializer(), new ByteArrayDeserializer());
      consumer.assign(List.of(new TopicPartition(topic, p)));
      threads.execute(
          () -> {
            try (consumer) {
              while (reading) {
                for (ConsumerRecord<String, byte[]> record :
                    consumer.poll(Duration.ofMillis(100))) {
                  LockSupport.parkNanos(1_000_000);
                  if (!record.key().equals(HOT)) {
                    done.add(
                        new Done(
                            record.partition(),
                            record.timestamp(),
                            System.currentTimeMillis() - record.timestamp()));
                  }
                }
              }
            }
          });
    }
    return done;
  }

  private static BooleanSupplier after(int seconds) {
    Instant end = Instant.now().plusSeconds(seconds);
    return () -> Instant.now().isAfter(end);
  }

  private static double p99(Queue<Done> done, Predicate<Done> which) {
    long[] delays = done.stream().filter(which).mapToLong(Done::delayMs).sorted().toArray();
    return (double) delays[delays.length * 99 / 100];
  }
}
