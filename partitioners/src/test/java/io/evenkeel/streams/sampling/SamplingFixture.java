package io.evenkeel.streams.sampling;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.topic.PlanTopic;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** One test's application id and plan topic on the shared broker. */
public final class SamplingFixture implements AutoCloseable {
  public final Topics topics = Topics.of(LocalKafka.shared());
  final String id = "sampling-" + UUID.randomUUID();
  public final Map<String, Object> config = LocalKafka.shared().clientConfig();
  public final PlanTopic plans;
  private final Producer<String, String> producer = producer(Map.of());

  public SamplingFixture() {
    config.put("application.id", id);
    config.put(PlanTopic.TOPIC_CONFIG, "plans-" + id);
    plans = PlanTopic.open(config);
  }

  /** Keys that sort as their numbers do. */
  public static String key(int number) {
    return String.format(Locale.ROOT, "k%07d", number);
  }

  static ConditionFactory await() {
    return Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(25));
  }

  static Producer<String, String> producer(Map<String, ?> settings) {
    Map<String, Object> config = new HashMap<>(LocalKafka.shared().clientConfig());
    config.putAll(settings);
    return new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
  }

  void send(String topic, int partition, int records, IntFunction<String> key) {
    send(producer, topic, partition, records, key);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A lost record fails the test's assertions.
  static void send(
      Producer<String, String> producer,
      String topic,
      Integer partition,
      int records,
      IntFunction<String> key) {
    for (int i = 0; i < records; i++) {
      producer.send(new ProducerRecord<>(topic, partition, key.apply(i), "value"));
    }
    producer.flush();
  }

  @Override
  public void close() {
    producer.close();
    plans.close();
  }
}
