package io.evenkeel.cli.demo;

import static org.apache.kafka.common.acl.AclOperation.DELETE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Failures;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.internals.TopicScan;
import io.evenkeel.topic.PlanTopic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;

/**
 * One run's corner of a cluster. Its topics and groups, the plan topic among them, have a prefix
 * that no other run has, and {@link #close} deletes them all.
 */
final class DemoCluster implements AutoCloseable {
  /** Few enough to draw, and enough for the busiest airports to be more than one's fair share. */
  static final int PARTITIONS = 24;

  private final String prefix = "evenkeel-demo-" + UUID.randomUUID().toString().substring(0, 8);
  private final Map<String, Object> config;
  private final ClientSettings settings;
  private final Cancellation cancellation;

  private final Set<String> groups = new HashSet<>();

  DemoCluster(Map<String, Object> cluster, Cancellation cancellation) {
    this.config = new HashMap<>(ClientSettings.from(cluster).connection());
    config.put(PlanTopic.TOPIC_CONFIG, name("plans"));
    this.settings = ClientSettings.from(cluster);
    this.cancellation = cancellation;
  }

  /** The settings that reach the cluster and this run's plan topic. */
  Map<String, Object> config() {
    return new HashMap<>(config);
  }

  /** Creates a topic, and returns its name once every partition has a leader. */
  String createTopic(String what) {
    return createTopic(what, PARTITIONS);
  }

  String createTopic(String what, int partitions) {
    cancellation.check();
    String topic = name(what);
    try (TopicInspector topics = TopicInspector.open(settings)) {
      topics.create(new NewTopic(topic, Optional.of(partitions), Optional.empty()));
    }
    return topic;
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
    Layout layout = new Layout(PARTITIONS);
    try (TopicScan scan = new TopicScan(settings, topic, IsolationLevel.READ_COMMITTED, false)) {
      scan.read(
          scan.held(PARTITIONS),
          (records, fraction) -> cancellation.check(),
          record ->
              layout.add(record.partition(), text.apply(keys.deserialize(topic, record.key()))));
    }
    return layout;
  }

  /** The settings for a consumer in this run's group of that name. */
  Map<String, Object> consumer(String group) {
    Map<String, Object> consumer = settings.consumer();
    consumer.putAll(
        Map.of("group.id", name(group), "auto.offset.reset", "earliest", "fetch.max.wait.ms", 50));
    groups.add(name(group));
    return consumer;
  }

  void await(CompletableFuture<?> result, String doing) {
    cancellation.await(result, doing);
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
  void run(StreamsBuilder builder, Properties application, CompletableFuture<?> result) {
    String id = application.getProperty(StreamsConfig.APPLICATION_ID_CONFIG);
    try {
      Path state = Files.createTempDirectory(prefix);
      application.put(StreamsConfig.STATE_DIR_CONFIG, state.toString());
      groups.add(id);
      try (RunningTopology running = new RunningTopology(builder, application)) {
        cancellation.await(CompletableFuture.anyOf(result, running.stopped()), "run " + id);
      } finally {
        Utils.delete(state.toFile());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try (Admin admin = Admin.create(settings.admin())) {
      List<String> topics =
          Failures.await(admin.listTopics().names(), DESCRIBE, name("*")).stream()
              .filter(topic -> topic.startsWith(name("")))
              .toList();
      Failures.await(admin.deleteTopics(topics).all(), DELETE, name("*"));
      groups.forEach(group -> deleteGroup(admin, group));
    }
  }

  private static void deleteGroup(Admin admin, String group) {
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
}
