package io.evenkeel.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.evenkeel.cli.terminal.Table;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.examples.Deltas;
import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.internals.Failures;
import io.evenkeel.internals.Skew;
import io.evenkeel.internals.Threads;
import io.evenkeel.topic.PlanTopic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;

/**
 * Runs the {@link Deltas} example under traffic until it has rebalanced, and checks every result.
 */
final class SelfBalancing {
  private static final int PARTITIONS = 8;
  private static final int BATCH = 1000;
  private static final int BATCHES_MEASURED = 20;
  private static final Duration POLL = Duration.ofMillis(50);

  private final DemoCluster cluster;
  private final Screen screen;
  private final List<Flight> flights;
  private final Map<String, String> last = new HashMap<>();
  private final Map<String, Integer> counts = new HashMap<>();

  /** Each result that is due, by the number of its record. */
  private final List<String> expected = new ArrayList<>();

  private final long[] before = new long[PARTITIONS];
  private final long[] after = new long[PARTITIONS];
  private final CompletableFuture<Boolean> done = new CompletableFuture<>();
  private int measuredFrom = Integer.MAX_VALUE;
  private int read;
  private int wrong;

  SelfBalancing(DemoCluster cluster, Screen screen, List<Flight> flights) {
    this.cluster = cluster;
    this.screen = screen;
    this.flights = flights;
  }

  void run() {
    screen.heading("Streams that rebalance themselves");
    screen.say(
        "An application with %d tasks numbers each airport's flights, and pairs each with the one before. While it runs, it moves busy airports apart, state and all."
            .formatted(PARTITIONS));
    String input = cluster.createTopic("flights", 2);
    String output = cluster.createTopic("deltas", PARTITIONS);
    Properties application = cluster.application("balancer");
    application.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    application.put("evenkeel.sample.interval.ms", 250);
    String shuffle = application.get(StreamsConfig.APPLICATION_ID_CONFIG) + "-deltas-repartition";
    StreamsBuilder builder = new StreamsBuilder();
    Deltas.define(builder, input, output, PARTITIONS);

    Map<String, Object> reading = cluster.consumer("deltas");
    reading.putAll(Map.of("isolation.level", "read_committed", "enable.auto.commit", false));
    CompletableFuture<Void> traffic =
        CompletableFuture.runAsync(
            () -> drive(input, output, shuffle, reading),
            work -> Threads.start("evenkeel-demo-traffic", work));
    try {
      cluster.run(builder, application, traffic);
    } finally {
      done.cancel(false);
      traffic.exceptionally(reportedAlready -> null).join();
    }
    screen.table(
        new Table("lr")
            .row("skew under Kafka's default", Text.ratio(Skew.of(before)))
            .row("skew after the move", Text.ratio(Skew.of(after)))
            .row("results", Text.count(read))
            .row("wrong or out of order", Text.count(wrong)));
  }

  private void drive(String input, String output, String shuffle, Map<String, Object> reading) {
    try (PlanTopic plans = PlanTopic.open(cluster.config());
        Producer<String, String> producer =
            new KafkaProducer<>(cluster.config(), new StringSerializer(), new StringSerializer());
        Consumer<String, String> consumer =
            new KafkaConsumer<>(reading, new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(
          IntStream.range(0, PARTITIONS).mapToObj(p -> new TopicPartition(output, p)).toList());
      while (!done.isDone()) {
        if (expected.size() - measuredFrom >= BATCHES_MEASURED * BATCH) {
          if (read >= expected.size()) {
            return;
          }
        } else if (expected.size() - read < BATCHES_MEASURED * BATCH / 2) {
          if (measuredFrom > expected.size()
              && plans.active(shuffle).filter(active -> active.version() > 1).isPresent()) {
            measuredFrom = expected.size() + BATCH;
          }
          send(producer, input);
        }
        consumer.poll(POLL).forEach(this::check);
      }
    }
  }

  private void send(Producer<String, String> producer, String input) {
    Future<RecordMetadata> sent = null;
    for (int i = 0; i < BATCH; i++) {
      String origin = flights.get(expected.size() % flights.size()).origin();
      String value = Integer.toString(expected.size());
      expected.add(
          counts.merge(origin, 1, Integer::sum)
              + "|"
              + last.getOrDefault(origin, "")
              + "|"
              + value);
      last.put(origin, value);
      sent = producer.send(new ProducerRecord<>(input, origin, value));
    }
    Failures.await(requireNonNull(sent), AclOperation.WRITE, input);
  }

  private void check(ConsumerRecord<String, String> result) {
    int number = Integer.parseInt(result.value().substring(result.value().lastIndexOf('|') + 1));
    read++;
    wrong += result.value().equals(expected.get(number)) ? 0 : 1;
    if (number >= measuredFrom) {
      before[Hashes.kafkaPartition(result.key().getBytes(UTF_8), PARTITIONS)]++;
      after[result.partition()]++;
    }
  }
}
