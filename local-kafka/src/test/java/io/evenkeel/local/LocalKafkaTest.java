package io.evenkeel.local;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

class LocalKafkaTest {
  @Test
  void keepsRecordsOverARestart() throws Exception {
    try (LocalKafka kafka = LocalKafka.start()) {
      Topics topics = Topics.of(kafka);
      String topic = topics.create("kept", 3);
      StringSerializer text = new StringSerializer();
      try (var producer = new KafkaProducer<>(kafka.clientConfig(), text, text)) {
        producer.send(new ProducerRecord<>(topic, 2, "key", "value")).get();
      }

      kafka.stop();
      kafka.resume();

      assertThat(topics.endOffsets(topic)).containsExactly(0, 0, 1);
      assertThat(topics.read(topic, new StringDeserializer(), new StringDeserializer()))
          .extracting(ConsumerRecord::value)
          .containsExactly("value");
    }
  }
}
