package io.evenkeel.benchmarks.producer;

import io.evenkeel.key.Decoding;
import io.evenkeel.key.KeyReader;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.producer.PlanPartitioner;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Producers, set up as a user would. */
final class Setups {
  private Setups() {}

  /** Plans a topic from these keys, and returns the settings that follow the plan. */
  static Map<String, Object> planned(
      LocalKafka kafka, String topic, Strategy strategy, List<String> sample) {
    KeySummary summary = strategy.newSummary();
    KeyReader keys = KeyReader.of(strategy.keySpec(), Decoding.NONE);
    sample.forEach(key -> summary.add(keys.read(topic, key, null, null, null), 1));
    try (PlanTopic plans = PlanTopic.open(kafka.clientConfig())) {
      plans.apply(topic, strategy.plan(summary), Moves.REFUSE);
    }
    return Map.of("partitioner.class", PlanPartitioner.class, "evenkeel.topics", topic);
  }

  /** A producer with Kafka's defaults but for these settings. */
  static Producer<String, byte[]> producer(LocalKafka kafka, Map<String, Object> settings) {
    Map<String, Object> config = kafka.clientConfig();
    config.putAll(settings);
    return new KafkaProducer<>(config, new StringSerializer(), new ByteArraySerializer());
  }
}
