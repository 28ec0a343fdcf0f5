package io.evenkeel.streams;

import static io.evenkeel.streams.Driver.STRINGS;
import static org.apache.kafka.streams.CloseOptions.GroupMembershipOperation.LEAVE_GROUP;
import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Plan;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers.InMemoryDslStoreSuppliers;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** One application, by default on the shared broker, with topics of strings. */
final class TestApplication implements AutoCloseable {
  final LocalKafka kafka;
  final Topics topics;
  final String applicationId = "app-" + UUID.randomUUID();
  volatile CompletableFuture<Throwable> failure = new CompletableFuture<>();

  private final Path state;
  private final List<KafkaStreams> instances = new ArrayList<>();
  private final Producer<String, String> producer;

  TestApplication(Path state) {
    this(LocalKafka.shared(), state);
  }

  TestApplication(LocalKafka kafka, Path state) {
    this.kafka = kafka;
    this.topics = Topics.of(kafka);
    this.state = state;
    this.producer =
        new KafkaProducer<>(kafka.clientConfig(), STRINGS.serializer(), STRINGS.serializer());
  }

  /** Starts one more instance, whose port for queries is its number, counted from 1. */
  KafkaStreams start(StreamsBuilder builder, Map<String, ?> settings) {
    Properties config = new Properties();
    config.putAll(kafka.clientConfig());
    config.put("application.id", applicationId);
    config.put("application.server", "localhost:" + (instances.size() + 1));
    config.put("state.dir", state.resolve("instance-" + instances.size()).toString());
    config.put("dsl.store.suppliers.class", InMemoryDslStoreSuppliers.class);
    config.put("default.key.serde", STRINGS.getClass());
    config.put("default.value.serde", STRINGS.getClass());
    config.put("commit.interval.ms", 200);
    config.put("heartbeat.interval.ms", 200);
    // Bounds the wait for a member that failed to leave the group.
    config.put("session.timeout.ms", 8000);
    config.put("fetch.max.wait.ms", 50);
    config.putAll(settings);
    if ("streams".equals(config.get("group.protocol"))) {
      // The broker sets these.
      config.keySet().removeAll(Set.of("heartbeat.interval.ms", "session.timeout.ms"));
    }
    CompletableFuture<Throwable> outcome = failure;
    KafkaStreams streams = new KafkaStreams(builder.build(config), config);
    streams.setUncaughtExceptionHandler(
        thrown -> {
          outcome.complete(thrown);
          return SHUTDOWN_CLIENT;
        });
    instances.add(streams);
    streams.start();
    return streams;
  }

  void stop() {
    instances.forEach(s -> s.close(CloseOptions.groupMembershipOperation(LEAVE_GROUP)));
    instances.clear();
  }

  /** Sends to the given partition, or with null to Kafka's choice. */
  @SuppressWarnings("FutureReturnValueIgnored") // A lost record fails the test's assertions.
  void send(String topic, Integer partition, long timestamp, String key, String value) {
    producer.send(new ProducerRecord<>(topic, partition, timestamp, key, value));
  }

  void send(String topic, Plan plan, long timestamp, String key, String value) {
    send(topic, partition(plan, key), timestamp, key, value);
  }

  void flush() {
    producer.flush();
  }

  static int partition(Plan plan, String key) {
    return plan.router().partition("", key, STRINGS.serializer().serialize("", key), null, null);
  }

  List<ConsumerRecord<String, String>> read(String topic) {
    return topics.read(topic, STRINGS.deserializer(), STRINGS.deserializer());
  }

  /** The topic's records as {@code key=value}, partition after partition. */
  List<String> lines(String topic) {
    return read(topic).stream().map(record -> record.key() + "=" + record.value()).toList();
  }

  Map<String, String> latest(String topic) {
    Map<String, String> latest = new HashMap<>();
    read(topic).forEach(record -> latest.put(record.key(), record.value()));
    return latest;
  }

  /** Waits for the assertions to hold, unless the application fails first. */
  void await(ThrowingRunnable assertions) {
    Awaitility.await()
        .atMost(Duration.ofSeconds(Long.getLong("test.patience", 120)))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(250))
        .failFast(
            () -> {
              if (failure.isDone()) {
                throw new AssertionError("The application failed.", failure.join());
              }
            })
        .untilAsserted(assertions);
  }

  /** Waits for the application to fail, and returns the messages of that and of its causes. */
  String awaitFailure() {
    Throwable thrown = failure.orTimeout(1, TimeUnit.MINUTES).join();
    stop();
    failure = new CompletableFuture<>();
    return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
        .map(Throwable::toString)
        .collect(Collectors.joining("\n"));
  }

  void awaitBusyThreads(int threads) {
    await(
        () ->
            assertThat(
                    instances.stream()
                        .filter(streams -> streams.state() == KafkaStreams.State.RUNNING)
                        .flatMap(streams -> streams.metadataForLocalThreads().stream())
                        .filter(thread -> !thread.activeTasks().isEmpty()))
                .hasSize(threads));
  }

  /** The sum of the metrics of this name. */
  double metric(String name) {
    return instances.stream()
        .flatMap(streams -> streams.metrics().values().stream())
        .filter(metric -> metric.metricName().name().equals(name))
        .mapToDouble(metric -> (Double) metric.metricValue())
        .sum();
  }

  /** The sum of the application's committed offsets in a topic. */
  long committed(String topic) throws Exception {
    try (Admin admin = Admin.create(kafka.clientConfig())) {
      return admin
          .listConsumerGroupOffsets(applicationId)
          .partitionsToOffsetAndMetadata()
          .get()
          .entrySet()
          .stream()
          .filter(offset -> offset.getKey().topic().equals(topic))
          .mapToLong(offset -> offset.getValue().offset())
          .sum();
    }
  }

  @Override
  public void close() {
    stop();
    producer.close();
  }
}
