package io.evenkeel.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.evenkeel.internals.Resources;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.producer.PlannedProducer;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A topic of three partitions under a plan, whose key {@code hot} starts on partition 0, and {@code
 * calm} stays on 2.
 */
final class MovingTopic implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(1);

  final Topics topics = Topics.of(LocalKafka.shared());
  final String name = topics.create("moving", 3);
  final PlanTopic plans = PlanTopic.open(config());

  private final Resources resources = new Resources();

  MovingTopic() {
    resources.add(plans).apply(name, plan(0), Moves.REFUSE);
  }

  static Plan plan(int hot) {
    Plan base = Plan.kafkaDefault(3);
    return new Plan(
        base.keySpec(),
        Math.max(3, hot + 1),
        base.base(),
        List.of(pin("hot", hot), pin("calm", 2)),
        null);
  }

  static Rule pin(String key, int partition) {
    return Rule.pin(Key.of(KeySpec.SERIALIZED_KEY, (Object) key.getBytes(UTF_8)), partition);
  }

  /** Client settings, with these names and values. */
  Map<String, Object> config(Object... more) {
    Map<String, Object> config = LocalKafka.shared().clientConfig();
    config.put("evenkeel.plan.topic", name + "-plans");
    for (int i = 0; i < more.length; i += 2) {
      config.put((String) more[i], more[i + 1]);
    }
    return config;
  }

  Map<String, Object> writing(Object... more) {
    Map<String, Object> config = config(more);
    config.putAll(
        Map.of(
            "evenkeel.topics",
            name,
            "evenkeel.plan.wait.ms",
            PATIENCE.toMillis(),
            "key.serializer",
            StringSerializer.class));
    config.putIfAbsent("value.serializer", StringSerializer.class);
    config.putIfAbsent("client.id", "writer-" + UUID.randomUUID());
    return config;
  }

  Producer<String, String> producer(Object... more) {
    return resources.add(new PlannedProducer<>(writing(more)));
  }

  Consumer<String, String> consumer(Object... more) {
    Map<String, Object> config =
        config(
            "group.id",
            name,
            "auto.offset.reset",
            "earliest",
            "enable.auto.commit",
            false,
            "fetch.max.wait.ms",
            20,
            "client.id",
            name,
            "key.deserializer",
            StringDeserializer.class,
            "value.deserializer",
            StringDeserializer.class);
    config.putAll(config(more));
    return resources.add(new OrderedConsumer<>(config));
  }

  PlanVersion move(int partition) {
    return plans.apply(name, plan(partition), Moves.KEEP_ORDER);
  }

  /** Sends the hot key until it has reached this partition. */
  void sendUntilOn(int partition, Producer<String, String> producer) {
    await()
        .atMost(PATIENCE)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(20))
        .until(() -> send(producer, "hot", "probe").get().partition() == partition);
  }

  Future<RecordMetadata> send(Producer<String, String> producer, String key, String value) {
    return producer.send(new ProducerRecord<>(name, key, value));
  }

  TopicPartition partition(int number) {
    return new TopicPartition(name, number);
  }

  List<ConsumerRecord<String, String>> read() {
    return topics.read(name, new StringDeserializer(), new StringDeserializer());
  }

  /** The value of one of a consumer's metrics. */
  static Object metric(String clientId, String name) throws JMException {
    return ManagementFactory.getPlatformMBeanServer()
        .getAttribute(
            new ObjectName(
                "kafka.consumer:type=evenkeel-order-metrics,client-id=" + clientId + ".ordered"),
            name);
  }

  /** Polls until the condition holds for all that has been polled, and returns that. */
  static List<ConsumerRecord<String, String>> pollUntil(
      Consumer<String, String> consumer, Predicate<List<ConsumerRecord<String, String>>> done) {
    List<ConsumerRecord<String, String>> records = new ArrayList<>();
    await()
        .atMost(PATIENCE)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(1))
        .until(
            () -> {
              consumer.poll(Duration.ofMillis(50)).forEach(records::add);
              return done.test(records);
            });
    return records;
  }

  static Predicate<List<ConsumerRecord<String, String>>> reaches(int partition) {
    return records -> records.stream().anyMatch(record -> record.partition() == partition);
  }

  /** Whether the consumer with this topic's name as its id is waiting for an offset. */
  boolean isHeld() {
    try {
      return metric(name, "waits-for").toString().contains("a commit of");
    } catch (JMException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() {
    resources.close();
  }
}
