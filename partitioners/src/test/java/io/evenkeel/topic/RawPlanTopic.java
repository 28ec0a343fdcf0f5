package io.evenkeel.topic;

import io.evenkeel.local.LocalKafka;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes to a plan topic what no publisher of this release would. */
public final class RawPlanTopic {
  private RawPlanTopic() {}

  /** A name for a plan topic that does not exist yet. */
  public static String newName() {
    return "plans-" + UUID.randomUUID();
  }

  /** Appends one record; a null value is a tombstone. */
  public static void write(LocalKafka kafka, String topic, String key, String value) {
    Map<String, Object> config = kafka.clientConfig();
    config.put("max.request.size", 20 << 20);
    config.put("compression.type", "gzip");
    try (Producer<String, String> producer =
        new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      producer.send(new ProducerRecord<>(topic, 0, key, value)).get();
    } catch (Exception e) {
      throw new AssertionError("Cannot write " + key + " to " + topic, e);
    }
  }
}
