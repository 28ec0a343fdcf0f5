package io.evenkeel.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.evenkeel.cli.terminal.Table;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.consumer.OrderedConsumer;
import io.evenkeel.internals.Failures;
import io.evenkeel.internals.Threads;
import io.evenkeel.key.Key;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.producer.PlannedProducer;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.serialization.IntegerDeserializer;
import org.apache.kafka.common.serialization.IntegerSerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Moves the busiest airport to a spare partition while its old one has a backlog, and counts what
 * two groups then see.
 */
final class LiveMove {
  private static final int BACKLOG = 20_000;
  private static final int LIVE = 8_000;
  private static final int SPARE = DemoCluster.PARTITIONS - 1;
  private static final long SLOW_NANOS = 2_000_000;

  /** One consumer group: a member for the partition that lags, and one for all others. */
  private static final class Group {
    final Map<String, Integer> last = new HashMap<>();
    final CompletableFuture<Boolean> done = new CompletableFuture<>();
    int processed;
    int outOfOrder;

    /** A record is out of order if a later one of its key has been processed. */
    synchronized void process(String key, int number) {
      outOfOrder += last.merge(key, number, Math::max) == number ? 0 : 1;
      if (++processed == BACKLOG + LIVE) {
        done.complete(true);
      }
    }
  }

  private final DemoCluster cluster;
  private final Screen screen;
  private final List<Flight> flights;

  LiveMove(DemoCluster cluster, Screen screen, List<Flight> flights) {
    this.cluster = cluster;
    this.screen = screen;
    this.flights = flights;
  }

  void run() {
    String hot =
        Collections.max(
                flights.stream()
                    .collect(Collectors.groupingBy(Flight::origin, Collectors.counting()))
                    .entrySet(),
                Map.Entry.comparingByValue())
            .getKey();
    Plan before = Plan.kafkaDefault(SPARE);
    Key key = Key.of(before.keySpec(), (Object) hot.getBytes(UTF_8));
    int lagging = before.router().partition(key);
    screen.heading("A hot key, moved live");
    screen.say(
        "%s moves to a spare partition with --keep-order, while a slow consumer has a backlog on its old one. Two groups read it all."
            .formatted(hot));

    String topic = cluster.createTopic("moved");
    Group plain = new Group();
    Group ordered = new Group();
    ExecutorService readers = Executors.newCachedThreadPool();
    Map<String, Object> config = cluster.config();
    config.put("evenkeel.topics", topic);
    try (PlanTopic plans = PlanTopic.open(cluster.config());
        Producer<String, Integer> producer =
            new PlannedProducer<>(config, new StringSerializer(), new IntegerSerializer())) {
      plans.apply(topic, before, Moves.REFUSE);
      send(producer, topic, 0, BACKLOG, 0);
      plans.apply(
          topic,
          new Plan(
              before.keySpec(), SPARE + 1, before.base(), List.of(Rule.isolate(key, SPARE)), null),
          Moves.KEEP_ORDER);
      for (boolean slow : List.of(true, false)) {
        List<TopicPartition> own =
            IntStream.rangeClosed(0, SPARE)
                .filter(p -> (p == lagging) == slow)
                .mapToObj(p -> new TopicPartition(topic, p))
                .toList();
        read(
            readers,
            new KafkaConsumer<>(
                cluster.consumer("plain"), new StringDeserializer(), new IntegerDeserializer()),
            own,
            slow,
            plain);
        read(
            readers,
            new OrderedConsumer<>(
                cluster.consumer("ordered"), new StringDeserializer(), new IntegerDeserializer()),
            own,
            slow,
            ordered);
      }
      send(producer, topic, BACKLOG, BACKLOG + LIVE, 5);
      cluster.await(CompletableFuture.allOf(plain.done, ordered.done), "read " + topic);
    } finally {
      plain.done.cancel(false);
      ordered.done.cancel(false);
      readers.shutdown();
      Threads.retry(
          Duration.ofMinutes(1), () -> Optional.of(readers).filter(ExecutorService::isTerminated));
    }
    screen.table(
        new Table("lr")
            .row("", "records out of order")
            .row("KafkaConsumer", Text.count(plain.outOfOrder))
            .row("OrderedConsumer", Text.count(ordered.outOfOrder)));
  }

  /** Pauses this long after every fifty records. */
  private void send(
      Producer<String, Integer> producer, String topic, int from, int until, long pauseMs) {
    Future<RecordMetadata> last = null;
    for (int i = from; i < until; i++) {
      last = producer.send(new ProducerRecord<>(topic, flights.get(i).origin(), i));
      Threads.pause(i % 50 == 0 ? pauseMs : 0);
    }
    producer.flush();
    Failures.await(requireNonNull(last), AclOperation.WRITE, topic);
  }

  private static void read(
      ExecutorService threads,
      Consumer<String, Integer> consumer,
      List<TopicPartition> partitions,
      boolean slow,
      Group group) {
    threads.execute(
        () -> {
          try (consumer) {
            consumer.assign(partitions);
            while (!group.done.isDone()) {
              for (ConsumerRecord<String, Integer> record : consumer.poll(Duration.ofMillis(50))) {
                LockSupport.parkNanos(slow ? SLOW_NANOS : 0);
                group.process(record.key(), record.value());
              }
            }
          } catch (RuntimeException e) {
            group.done.completeExceptionally(e);
          }
        });
  }
}
