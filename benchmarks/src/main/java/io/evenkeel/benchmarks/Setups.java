package io.evenkeel.benchmarks;

import io.evenkeel.key.Decoding;
import io.evenkeel.key.KeyReader;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.plan.Plan;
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
import org.apache.spark.SparkConf;

/** Plans and producers, set up as a user would. */
public final class Setups {
  private Setups() {}

  /** The strategy's plan for these keys. */
  public static Plan plan(Strategy strategy, List<?> sample) {
    KeySummary summary = strategy.newSummary();
    KeyReader keys = KeyReader.of(strategy.keySpec(), Decoding.NONE);
    sample.forEach(key -> summary.add(keys.read("", key, null, null, null), 1));
    return strategy.plan(summary);
  }

  /** Plans a topic from these keys, and returns the settings that follow the plan. */
  public static Map<String, Object> planned(
      LocalKafka kafka, String topic, Strategy strategy, List<String> sample) {
    try (PlanTopic plans = PlanTopic.open(kafka.clientConfig())) {
      plans.apply(topic, plan(strategy, sample), Moves.REFUSE);
    }
    return Map.of("partitioner.class", PlanPartitioner.class, "evenkeel.topics", topic);
  }

  /** A producer with Kafka's defaults but for these settings. */
  public static Producer<String, byte[]> producer(LocalKafka kafka, Map<String, Object> settings) {
    Map<String, Object> config = kafka.clientConfig();
    config.putAll(settings);
    return new KafkaProducer<>(config, new StringSerializer(), new ByteArraySerializer());
  }

  /** Spark in this process, on loopback and with no web UI. */
  public static SparkConf spark(String master) {
    return new SparkConf()
        .setMaster(master)
        .setAppName("peer")
        .set("spark.ui.enabled", "false")
        .set("spark.driver.host", "127.0.0.1")
        .set("spark.driver.bindAddress", "127.0.0.1");
  }
}
