package io.evenkeel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A new topic on the shared broker, and ways to fill it. */
record Traffic(String topic) {
  static Traffic create(int partitions) {
    return create(partitions, Map.of());
  }

  static Traffic create(int partitions, Map<String, String> settings) {
    return new Traffic(topics().create("cli", partitions, settings));
  }

  static Topics topics() {
    return Topics.of(LocalKafka.shared());
  }

  static Producer<byte[], byte[]> producer(Map<String, Object> settings) {
    Map<String, Object> config = LocalKafka.shared().clientConfig();
    config.put("batch.size", 128 << 10);
    config.putAll(settings);
    return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
  }

  static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }

  ProducerRecord<byte[], byte[]> record(String key) {
    return record(null, utf8(key));
  }

  ProducerRecord<byte[], byte[]> record(Integer partition, byte[] key) {
    return new ProducerRecord<>(topic, partition, key, new byte[8]);
  }

  Traffic sendKeys(int count, IntFunction<String> key) {
    return send(count, i -> record(key.apply(i)));
  }

  Traffic send(int count, IntFunction<ProducerRecord<byte[], byte[]>> record) {
    return send(Map.of(), count, record);
  }

  Traffic send(
      Map<String, Object> settings, int count, IntFunction<ProducerRecord<byte[], byte[]>> record) {
    try (Producer<byte[], byte[]> producer = producer(settings)) {
      for (int i = 0; i < count; i++) {
        var unused = producer.send(record.apply(i));
      }
    }
    return this;
  }

  @Override
  public String toString() {
    return topic;
  }
}
