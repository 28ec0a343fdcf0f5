package io.evenkeel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.evenkeel.consumer.OrderedConsumer;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.producer.PlannedProducer;
import io.evenkeel.sample.Strategy;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.IntegerDeserializer;
import org.apache.kafka.common.serialization.IntegerSerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.MessageListener;

/** The recipe in docs/ordering.md. */
@Tag("broker")
class SpringTest {
  static final class PlannedProducers<K, V> extends DefaultKafkaProducerFactory<K, V> {
    PlannedProducers(Map<String, Object> configs) {
      super(configs);
    }

    @Override
    protected Producer<K, V> createRawProducer(Map<String, Object> configs) {
      return new PlannedProducer<>(configs, getKeySerializer(), getValueSerializer());
    }
  }

  static final class OrderedConsumers<K, V> extends DefaultKafkaConsumerFactory<K, V> {
    OrderedConsumers(Map<String, Object> configs) {
      super(configs);
    }

    @Override
    protected Consumer<K, V> createRawConsumer(Map<String, Object> configs) {
      return new OrderedConsumer<>(configs, getKeyDeserializer(), getValueDeserializer());
    }
  }

  @Test
  void aListenerContainerGetsAMovedKeyInOrder() throws Exception {
    String topic = Topics.of(LocalKafka.shared()).create("spring", 2);
    Map<String, Object> config = LocalKafka.shared().clientConfig();
    config.putAll(
        Map.of(
            "evenkeel.topics",
            topic,
            "group.id",
            topic,
            "auto.offset.reset",
            "earliest",
            "key.serializer",
            StringSerializer.class,
            "value.serializer",
            IntegerSerializer.class,
            "key.deserializer",
            StringDeserializer.class,
            "value.deserializer",
            IntegerDeserializer.class));
    PlannedProducers<String, Integer> producers = new PlannedProducers<>(config);
    KafkaTemplate<String, Integer> template = new KafkaTemplate<>(producers);
    ConsumerFactory<String, Integer> consumers = new OrderedConsumers<>(config);
    Queue<Integer> seen = new ConcurrentLinkedQueue<>();
    CountDownLatch movedOn = new CountDownLatch(1);
    ContainerProperties listening = new ContainerProperties(topic);
    listening.setMessageListener(
        (MessageListener<String, Integer>)
            record -> {
              // The old partition's consumer is behind until the key has moved.
              await()
                  .atMost(Duration.ofMinutes(1))
                  .pollDelay(Duration.ZERO)
                  .until(() -> record.partition() == 1 || movedOn.getCount() == 0);
              LockSupport.parkNanos(record.partition() == 0 ? 10_000_000 : 0);
              seen.add(record.value());
            });
    var container = new ConcurrentMessageListenerContainer<>(consumers, listening);
    container.setConcurrency(2);
    AtomicInteger sent = new AtomicInteger();

    try (PlanTopic plans = PlanTopic.open(config)) {
      plans.apply(topic, Strategy.hash(2).pin("hot", 0).plan(), Moves.REFUSE);
      container.start();
      while (sent.get() < 100) {
        template.send(topic, "hot", sent.getAndIncrement()).get();
      }
      plans.apply(topic, Strategy.hash(2).pin("hot", 1).plan(), Moves.KEEP_ORDER);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  template
                          .send(topic, "hot", sent.getAndIncrement())
                          .get()
                          .getRecordMetadata()
                          .partition()
                      == 1);
      movedOn.countDown();
      await().atMost(Duration.ofMinutes(1)).until(() -> seen.size() >= sent.get());
    } finally {
      container.stop();
      producers.destroy();
    }

    assertThat(seen.stream().distinct()).isEqualTo(IntStream.range(0, sent.get()).boxed().toList());
  }

  @Test
  void theDocsShowTheseFactories() throws IOException {
    String source =
        Files.readString(Path.of("src/test/java/io/evenkeel/compatibility/SpringTest.java"))
            .replaceAll("\\s+", " ");

    assertThat(
            Files.readAllLines(Path.of("../docs/ordering.md")).stream()
                .filter(line -> line.contains("createRaw") || line.contains("(configs, get")))
        .hasSize(4)
        .allMatch(line -> source.contains(line.strip()));
  }
}
