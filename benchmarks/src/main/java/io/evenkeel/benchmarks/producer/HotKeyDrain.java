package io.evenkeel.benchmarks.producer;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Setups;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * A group with a consumer for each of 16 partitions drains a backlog of which one key has 40%. Each
 * record costs 1 ms of waiting, as a call to a database would. Plans are made from other records
 * than those drained, and the clock starts once the group has formed.
 */
public final class HotKeyDrain implements Suite {
  private static final int PARTITIONS = 16;
  private static final int RECORDS = 32_000;
  private static final String HOT = "hot";
  private static final String PEER = "Kafka's default";

  private record Result(double lastMs, double othersP99Ms) {}

  private record Done(boolean hot, long nanos) {}

  @Override
  public void run(Report report) throws Exception {
    try (LocalKafka kafka = LocalKafka.start()) {
      drain(kafka, planned(kafka, HotKeys.SPREAD)); // Warms up.
      Result plain = drain(kafka, topic -> Map.of());
      Result spread = drain(kafka, planned(kafka, HotKeys.SPREAD));
      Result isolate = drain(kafka, planned(kafka, HotKeys.ISOLATE));
      report.times(
          "draining 40% on one key, spread: time to finish",
          PEER, "ms", spread.lastMs(), plain.lastMs(), 5);
      report.times(
          "draining 40% on one key, isolated: other keys' p99 delay",
          PEER, "ms", isolate.othersP99Ms(), plain.othersP99Ms(), 7);
    }
  }

  private static Function<String, Map<String, Object>> planned(LocalKafka kafka, HotKeys hotKeys) {
    Strategy strategy = Strategy.hash(PARTITIONS).withHotKeys(hotKeys);
    return topic -> Setups.planned(kafka, topic, strategy, keys(1));
  }

  private static Result drain(LocalKafka kafka, Function<String, Map<String, Object>> settings)
      throws Exception {
    String topic = Topics.of(kafka).create("backlog", PARTITIONS);
    try (Producer<String, byte[]> producer = Setups.producer(kafka, settings.apply(topic))) {
      byte[] value = new byte[100];
      for (Future<?> sent :
          keys(2).stream()
              .map(k -> producer.send(new ProducerRecord<>(topic, k, value)))
              .toList()) {
        sent.get();
      }
    }
    Group group = new Group(kafka, topic);
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      Callable<Object> consume = Executors.callable(group::member);
      for (Future<?> member : threads.invokeAll(Collections.nCopies(PARTITIONS, consume))) {
        member.get();
      }
    } finally {
      threads.shutdownNow();
    }
    long[] others =
        group.done.stream().filter(d -> !d.hot()).mapToLong(Done::nanos).sorted().toArray();
    long last = group.done.stream().mapToLong(Done::nanos).max().orElseThrow();
    return new Result(last / 1e6, others[others.length * 99 / 100] / 1e6);
  }

  private static List<String> keys(long seed) {
    Random random = new Random(seed);
    return Stream.generate(() -> random.nextInt(10) < 4 ? HOT : "user-" + random.nextInt(100_000))
        .limit(RECORDS)
        .toList();
  }

  private static final class Group {
    final Queue<Done> done = new ConcurrentLinkedQueue<>();

    private final Map<String, Object> config;
    private final String topic;
    private final CountDownLatch left = new CountDownLatch(RECORDS);
    private volatile long start;

    private final Phaser formed =
        new Phaser(PARTITIONS) {
          @Override
          protected boolean onAdvance(int phase, int parties) {
            start = System.nanoTime();
            return true;
          }
        };

    Group(LocalKafka kafka, String topic) {
      this.topic = topic;
      this.config = kafka.clientConfig();
      config.put("group.id", topic);
      config.put("auto.offset.reset", "earliest");
      config.put("heartbeat.interval.ms", 300);
    }

    void member() {
      try (Consumer<String, byte[]> consumer =
          new KafkaConsumer<>(config, new StringDeserializer(), new ByteArrayDeserializer())) {
        consumer.subscribe(List.of(topic), new Pausing(consumer));
        while (consumer.assignment().size() != 1) {
          consumer.poll(Duration.ofMillis(20));
        }
        consumer.assignment().forEach(consumer::position);
        // The rest of the group may need this member for another rebalance.
        formed.arrive();
        while (!formed.isTerminated()) {
          consumer.poll(Duration.ofMillis(5));
        }
        while (left.getCount() > 0) {
          consumer.resume(consumer.paused());
          for (ConsumerRecord<String, byte[]> record : consumer.poll(Duration.ofMillis(100))) {
            LockSupport.parkNanos(1_000_000);
            done.add(new Done(HOT.equals(record.key()), System.nanoTime() - start));
            left.countDown();
          }
        }
      }
    }
  }

  private record Pausing(Consumer<?, ?> consumer) implements ConsumerRebalanceListener {
    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
      consumer.pause(partitions);
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}
  }
}
