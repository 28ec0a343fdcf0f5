package io.evenkeel.examples.demo;

import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.streams.CloseOptions.GroupMembershipOperation.LEAVE_GROUP;
import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.SHUTDOWN_CLIENT;

import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.internals.ClientSettings;
import io.evenkeel.topic.internals.Failures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;

/**
 * One run's corner of a cluster. Its topics and groups, the plan topic among them, have a prefix
 * that no other run has, and {@link #close} deletes them all.
 */
final class Stage implements AutoCloseable {
  /** Few enough to draw, and enough for the busiest airports to be more than one's fair share. */
  static final int PARTITIONS = 24;

  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(30);

  private final String prefix = "evenkeel-demo-" + UUID.randomUUID().toString().substring(0, 8);
  private final Map<String, Object> config;
  private final ClientSettings settings;
  private final Cancellation cancellation;
  private final Admin admin;
  private final List<String> groups = new ArrayList<>();
  private boolean reached;

  Stage(Map<String, Object> cluster, Cancellation cancellation) {
    this.config = new HashMap<>(ClientSettings.from(cluster).connection());
    config.put(PlanTopic.TOPIC_CONFIG, name("plans"));
    this.settings = ClientSettings.from(cluster);
    this.cancellation = cancellation;
    Map<String, Object> adminConfig = settings.admin();
    adminConfig.put("default.api.timeout.ms", (int) settings.timeout().toMillis());
    adminConfig.put("request.timeout.ms", (int) settings.timeout().toMillis());
    this.admin = Admin.create(adminConfig);
  }

  /** Waits for the cluster to answer. Until it has, there is nothing to clean up. */
  void connect() {
    cancellation.await(
        admin.describeCluster().clusterId(), "reach " + config.get("bootstrap.servers"));
    reached = true;
  }

  /** The settings that reach the cluster and this run's plan topic. */
  Map<String, Object> config() {
    return new HashMap<>(config);
  }

  /** Creates a topic, and returns its name once every partition has a leader. */
  String createTopic(String what) {
    cancellation.check();
    String topic = name(what);
    NewTopic wanted = new NewTopic(topic, Optional.of(PARTITIONS), Optional.empty());
    Failures.await(admin.createTopics(List.of(wanted)).all(), CREATE, topic);
    Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
    partitions(topic).forEach(partition -> ends.put(partition, OffsetSpec.latest()));
    long deadline = deadline();
    while (true) {
      try {
        Failures.await(admin.listOffsets(ends).all(), DESCRIBE, topic);
        return topic;
      } catch (KafkaException e) {
        if (!(e.getCause() instanceof RetriableException) || System.nanoTime() - deadline > 0) {
          throw e;
        }
      }
    }
  }

  /** Sends each flight's destination under its key, with these producer settings. */
  <K> void send(
      String topic,
      List<Flight> flights,
      Function<Flight, K> key,
      Serializer<K> keys,
      Map<String, Object> placement) {
    Map<String, Object> producerConfig = settings.producer();
    producerConfig.put("linger.ms", 50);
    producerConfig.putAll(placement);
    CompletableFuture<Boolean> sent = new CompletableFuture<>();
    try (Producer<K, String> producer =
        new KafkaProducer<>(producerConfig, keys, new StringSerializer())) {
      for (int i = 0; i < flights.size() && !sent.isDone(); i++) {
        cancellation.check();
        Flight flight = flights.get(i);
        var unused =
            producer.send(
                new ProducerRecord<>(topic, key.apply(flight), flight.destination()),
                (metadata, failure) -> {
                  if (failure != null) {
                    sent.completeExceptionally(failure);
                  }
                });
      }
    }
    sent.complete(true);
    cancellation.await(sent, "write to " + topic);
  }

  /** Reads a topic's keys back from the broker, as text that sorts as they do. */
  <K> Layout read(String topic, Deserializer<K> keys, Function<K, String> text) {
    Map<String, Object> consumerConfig = settings.consumer();
    consumerConfig.put("auto.offset.reset", "earliest");
    consumerConfig.put("fetch.max.wait.ms", 20);
    consumerConfig.put("max.poll.records", 20_000);
    Layout layout = new Layout(PARTITIONS);
    try (Consumer<K, byte[]> consumer =
        new KafkaConsumer<>(consumerConfig, keys, new ByteArrayDeserializer())) {
      consumer.assign(partitions(topic));
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions(topic));
      long deadline = deadline();
      while (ends.entrySet().stream().anyMatch(e -> consumer.position(e.getKey()) < e.getValue())) {
        cancellation.check();
        if (System.nanoTime() - deadline > 0) {
          throw new KafkaException("The cluster did not give back topic " + topic + " in time.");
        }
        consumer
            .poll(Duration.ofMillis(20))
            .forEach(record -> layout.add(record.partition(), text.apply(record.key())));
      }
    }
    return layout;
  }

  /** The settings for a Streams application of this run. */
  Properties application(String what) {
    Properties application = new Properties();
    application.putAll(config);
    application.put(StreamsConfig.APPLICATION_ID_CONFIG, name(what));
    // Streams deletes from a repartition topic what it has processed, and the demo reads it later.
    application.put(StreamsConfig.REPARTITION_PURGE_INTERVAL_MS_CONFIG, 3_600_000);
    return application;
  }

  /** Runs a topology until it completes the result. */
  <T> T run(StreamsBuilder builder, Properties application, CompletableFuture<T> result) {
    String id = application.getProperty(StreamsConfig.APPLICATION_ID_CONFIG);
    try {
      Path state = Files.createTempDirectory(prefix);
      try {
        application.put(StreamsConfig.STATE_DIR_CONFIG, state.toString());
        KafkaStreams streams = new KafkaStreams(builder.build(), application);
        try {
          groups.add(id);
          streams.setUncaughtExceptionHandler(
              failure -> {
                result.completeExceptionally(failure);
                return SHUTDOWN_CLIENT;
              });
          streams.start();
          return cancellation.await(result, "run " + id);
        } finally {
          streams.close(
              CloseOptions.timeout(STOP_TIMEOUT).withGroupMembershipOperation(LEAVE_GROUP));
        }
      } finally {
        Utils.delete(state.toFile());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try {
      if (reached) {
        List<String> topics =
            Failures.await(admin.listTopics().names(), DESCRIBE, name("*")).stream()
                .filter(topic -> topic.startsWith(name("")))
                .toList();
        Failures.await(admin.deleteTopics(topics).all(), DELETE, name("*"));
        groups.forEach(this::deleteGroup);
      }
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  private void deleteGroup(String group) {
    try {
      Failures.await(admin.deleteConsumerGroups(List.of(group)).all(), DELETE, group);
    } catch (KafkaException e) {
      if (!(e.getCause() instanceof GroupIdNotFoundException)) {
        throw new KafkaException("Failed to delete the consumer group " + group, e.getCause());
      }
    }
  }

  private String name(String what) {
    return prefix + "-" + what;
  }

  private long deadline() {
    return System.nanoTime() + settings.timeout().toNanos();
  }

  private static List<TopicPartition> partitions(String topic) {
    return IntStream.range(0, PARTITIONS).mapToObj(p -> new TopicPartition(topic, p)).toList();
  }
}
