package io.evenkeel.benchmarks.producer;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Setups;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.sample.Strategy;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.util.List;
import java.util.Random;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The time from calling {@code apply} until a running producer has stored a record by the plan. */
public final class PlanTakeUp implements Suite {
  private static final int PARTITIONS = 12;
  private static final int CHANGES = 40;
  private static final String KEY = "key";

  @Override
  public void run(Report report) throws Exception {
    try (LocalKafka kafka = LocalKafka.start();
        PlanTopic plans = PlanTopic.open(kafka.clientConfig())) {
      String topic = Topics.of(kafka).create("orders", PARTITIONS);
      Strategy hash = Strategy.hash(PARTITIONS);
      ProducerRecord<String, byte[]> record = new ProducerRecord<>(topic, KEY, new byte[0]);
      Random random = new Random(1);
      long slowest = 0;
      try (Producer<String, byte[]> producer =
          Setups.producer(kafka, Setups.planned(kafka, topic, hash, List.of()))) {
        int partition = producer.send(record).get().partition();
        for (int change = 0; change < CHANGES; change++) {
          // So that changes fall on every phase of the producer's fetches and checks.
          Thread.sleep(random.nextInt(700));
          partition = (partition + 1) % PARTITIONS;
          long start = System.nanoTime();
          plans.apply(topic, hash.pin(KEY, partition).plan(), Moves.ALLOW);
          while (producer.send(record).get().partition() != partition) {
            Thread.onSpinWait();
          }
          slowest = Math.max(slowest, System.nanoTime() - start);
        }
      }
      report.atMost(
          "from apply to a record placed by the plan, slowest of " + CHANGES,
          "ms",
          slowest / 1e6,
          1000);
    }
  }
}
