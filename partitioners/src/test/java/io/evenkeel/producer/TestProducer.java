package io.evenkeel.producer;

import io.evenkeel.plan.Plan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringSerializer;

/** A real producer of one topic, with string keys unless its settings say otherwise. */
final class TestProducer implements AutoCloseable {
  /** Long enough for a loaded machine. */
  static final Duration PATIENCE = Duration.ofMinutes(1);

  private final String clientId = "test-" + UUID.randomUUID();
  private final String topic;
  private final KafkaProducer<Object, String> producer;

  TestProducer(String topic, Map<String, Object> settings) {
    Map<String, Object> config = new HashMap<>(settings);
    config.put("client.id", clientId);
    config.putIfAbsent("key.serializer", StringSerializer.class);
    config.put("value.serializer", StringSerializer.class);
    this.topic = topic;
    this.producer = new KafkaProducer<>(config);
  }

  /**
   * A producer that follows the plan topic; {@code more} holds setting names and values in turn.
   */
  static TestProducer following(
      Map<String, Object> client, String planTopic, String topic, Object... more) {
    Map<String, Object> config =
        with(
            client,
            "partitioner.class",
            PlanPartitioner.class.getName(),
            "evenkeel.plan.topic",
            planTopic,
            "evenkeel.topics",
            topic,
            "evenkeel.plan.wait.ms",
            PATIENCE.toMillis());
    return new TestProducer(topic, with(config, more));
  }

  static TestProducer ofFile(
      Map<String, Object> client, Path folder, Plan plan, String topic, Object... more) {
    Map<String, Object> config =
        with(
            client,
            "partitioner.class",
            PlanPartitioner.class.getName(),
            "evenkeel.plan.file",
            write(folder, plan));
    return new TestProducer(topic, with(config, more));
  }

  static String write(Path folder, Plan plan) {
    try {
      return Files.writeString(Files.createTempFile(folder, "plan", ".json"), plan.toJson())
          .toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Map<String, Object> with(Map<String, Object> config, Object... namesAndValues) {
    Map<String, Object> more = new HashMap<>(config);
    for (int i = 0; i < namesAndValues.length; i += 2) {
      more.put((String) namesAndValues[i], namesAndValues[i + 1]);
    }
    return more;
  }

  KafkaProducer<Object, String> kafka() {
    return producer;
  }

  /** Sends one record and returns the partition that the broker stored it on. */
  int send(Object key) {
    return send(key, "value");
  }

  int send(Object key, String value) {
    return partitionOf(producer.send(new ProducerRecord<>(topic, key, value)));
  }

  /** Sends a record for each key, in order, and returns their partitions. */
  List<Integer> sendAll(List<?> keys) {
    return sendAll(keys, Collections.nCopies(keys.size(), "value"));
  }

  List<Integer> sendAll(List<?> keys, List<String> values) {
    List<Future<RecordMetadata>> sent = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      sent.add(producer.send(new ProducerRecord<>(topic, keys.get(i), values.get(i))));
    }
    return sent.stream().map(TestProducer::partitionOf).toList();
  }

  double metric(String name) {
    return (Double) attribute("evenkeel-topic-metrics", "", name);
  }

  Object attribute(String group, String moreTags, String name) {
    try {
      String bean = "kafka.producer:type=%s,client-id=%s,topic=%s%s";
      return ManagementFactory.getPlatformMBeanServer()
          .getAttribute(new ObjectName(bean.formatted(group, clientId, topic, moreTags)), name);
    } catch (JMException e) {
      throw new AssertionError("There is no metric " + name, e);
    }
  }

  @Override
  public void close() {
    producer.close();
  }

  private static int partitionOf(Future<RecordMetadata> sent) {
    try {
      return sent.get().partition();
    } catch (InterruptedException | ExecutionException e) {
      throw new AssertionError("The record was not delivered.", e);
    }
  }
}
