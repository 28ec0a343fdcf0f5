package io.evenkeel.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Tag("broker")
@Execution(ExecutionMode.CONCURRENT)
class LocalKafkaTest {
  @Test
  void keepsRecordsOverARestart() throws Exception {
    try (LocalKafka kafka = LocalKafka.start()) {
      Topics topics = Topics.of(kafka);
      String topic = topics.create("kept", 3);
      send(kafka, topic, 2);

      kafka.stop();
      kafka.resume();

      assertThat(topics.endOffsets(topic)).containsExactly(0, 0, 1);
      assertThat(topics.read(topic, new StringDeserializer(), new StringDeserializer()))
          .extracting(ConsumerRecord::value)
          .containsExactly("value");
    }
  }

  @Test
  void createsATopicOnFirstUseAsKafkaDoes() throws Exception {
    send(LocalKafka.shared(), "never-created", 0);

    assertThat(Topics.of(LocalKafka.shared()).endOffsets("never-created")).containsExactly(1);
  }

  @Test
  void threeBrokersKeepEveryRecordWhileOneAfterAnotherIsStopped() throws Exception {
    try (LocalKafka kafka = LocalKafka.startThreeBrokers(Map.of());
        Admin admin = Admin.create(kafka.clientConfig())) {
      Topics topics = Topics.of(kafka);
      String topic = topics.create("replicated", 3);
      awaitInSync(admin, topic, 1, 2, 3);

      kafka.stop(1);
      awaitInSync(admin, topic, 2, 3);
      for (int partition = 0; partition < 3; partition++) {
        send(kafka, topic, partition);
      }
      kafka.resume(1);
      awaitInSync(admin, topic, 1, 2, 3);
      kafka.stop(2);
      kafka.stop(3);
      awaitInSync(admin, topic, 1);

      assertThat(topics.read(topic, new StringDeserializer(), new StringDeserializer())).hasSize(3);
    }
  }

  private static void send(LocalKafka kafka, String topic, int partition) throws Exception {
    StringSerializer text = new StringSerializer();
    try (var producer = new KafkaProducer<>(kafka.clientConfig(), text, text)) {
      producer.send(new ProducerRecord<>(topic, partition, "key", "value")).get();
    }
  }

  private static void awaitInSync(Admin admin, String topic, Integer... brokers) {
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptionsInstanceOf(ExecutionException.class)
        .untilAsserted(
            () ->
                assertThat(
                        admin
                            .describeTopics(List.of(topic))
                            .allTopicNames()
                            .get()
                            .get(topic)
                            .partitions())
                    .allSatisfy(
                        p ->
                            assertThat(p.isr())
                                .extracting(node -> node.id())
                                .containsExactlyInAnyOrder(brokers)));
  }
}
