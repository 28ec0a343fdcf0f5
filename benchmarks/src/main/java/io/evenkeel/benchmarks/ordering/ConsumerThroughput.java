package io.evenkeel.benchmarks.ordering;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Setups;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.consumer.OrderedConsumer;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/**
 * Records a second through {@code poll}, with default settings, in short rounds of shuffled order
 * over one topic.
 */
public final class ConsumerThroughput implements Suite {
  private static final int RECORDS = 600_000;
  private static final int WARM_UP_ROUNDS = 5;
  private static final int ROUNDS = 60;

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A round ends only when it has read them all.
  public void run(Report report) {
    try (LocalKafka kafka = LocalKafka.start()) {
      String topic = Topics.of(kafka).create("read", 12);
      try (Producer<String, byte[]> producer = Setups.producer(kafka, Map.of())) {
        IntStream.range(0, RECORDS)
            .forEach(i -> producer.send(new ProducerRecord<>(topic, "user-" + i, new byte[100])));
      }
      try (Consumer<String, byte[]> peer = new KafkaConsumer<>(settings(kafka, "peer"));
          Consumer<String, byte[]> control = new KafkaConsumer<>(settings(kafka, "control"));
          Consumer<String, byte[]> ours = new OrderedConsumer<>(settings(kafka, "ours"))) {
        List<Consumer<String, byte[]>> all = List.of(peer, control, ours);
        all.forEach(
            consumer ->
                consumer.assign(
                    IntStream.range(0, 12).mapToObj(p -> new TopicPartition(topic, p)).toList()));
        double[] seconds = new double[all.size()];
        List<Integer> order = new ArrayList<>(List.of(0, 1, 2));
        Random random = new Random(1);
        for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
          Collections.shuffle(order, random);
          for (int i : order) {
            double taken = secondsToRead(all.get(i));
            seconds[i] += round < 0 ? 0 : taken;
          }
        }
        double millions = (double) ROUNDS * RECORDS / 1e6;
        report.rates(
            "KafkaConsumer again",
            "KafkaConsumer",
            "M records/s",
            millions / seconds[1],
            millions / seconds[0],
            0);
        report.rates(
            "OrderedConsumer",
            "KafkaConsumer",
            "M records/s",
            millions / seconds[2],
            millions / seconds[0],
            0.97);
      }
    }
  }

  /** A fetch that waits at the end of one round would hold up the next. */
  private static Map<String, Object> settings(LocalKafka kafka, String group) {
    Map<String, Object> config = kafka.clientConfig();
    config.putAll(
        Map.of(
            "group.id",
            group,
            "fetch.max.wait.ms",
            1,
            "key.deserializer",
            StringDeserializer.class,
            "value.deserializer",
            ByteArrayDeserializer.class));
    return config;
  }

  private static double secondsToRead(Consumer<String, byte[]> consumer) {
    consumer.seekToBeginning(consumer.assignment());
    long start = System.nanoTime();
    for (long bytes = 0; bytes < 100L * RECORDS; ) {
      for (ConsumerRecord<String, byte[]> record : consumer.poll(Duration.ofSeconds(1))) {
        bytes += record.value().length;
      }
    }
    return (System.nanoTime() - start) / 1e9;
  }
}
