package io.evenkeel.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.producer.SparkHashPartitioner;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.connect.util.KafkaBasedLog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Connect's own log, which a worker's producer settings reach, under a name that gives no hint. */
@Tag("broker")
class ConnectStorageIT {
  @Test
  void aStorageTopicIsNeverGoverned() {
    LocalKafka kafka = LocalKafka.shared();
    String topic = Topics.of(kafka).create("positions", 5);
    Map<String, Object> producer = kafka.clientConfig();
    producer.putAll(
        Map.of(
            "partitioner.class",
            SparkHashPartitioner.class,
            "key.serializer",
            StringSerializer.class,
            "value.serializer",
            StringSerializer.class));
    Map<String, Object> consumer = kafka.clientConfig();
    consumer.putAll(
        Map.of(
            "key.deserializer",
            StringDeserializer.class,
            "value.deserializer",
            StringDeserializer.class));
    KafkaBasedLog<String, String> log =
        new KafkaBasedLog<>(
            topic,
            producer,
            consumer,
            () -> null,
            (failure, record) -> {},
            Time.SYSTEM,
            admin -> {});

    log.start();
    try {
      IntStream.range(0, 50).forEach(i -> log.send("key-" + i, "offset"));
      log.flush();
    } finally {
      log.stop();
    }

    assertThat(Topics.of(kafka).read(topic, new StringDeserializer(), new StringDeserializer()))
        .hasSize(50)
        .allMatch(
            record ->
                record.partition()
                    == Utils.toPositive(Utils.murmur2(record.key().getBytes(UTF_8))) % 5);
  }
}
