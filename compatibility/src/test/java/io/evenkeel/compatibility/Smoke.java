package io.evenkeel.compatibility;

import io.evenkeel.sample.Strategy;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.management.ObjectName;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.IntegerSerializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A user's program, which {@link SmokeIT} runs on each Kafka release and JVM. */
@SuppressWarnings("FutureReturnValueIgnored") // The test counts what the broker got.
final class Smoke {
  static final String HOT = "hot";
  static final int THREADS = 8;
  static final int RECORDS_PER_THREAD = 100;

  private final Map<String, Object> client;

  private Smoke(String bootstrapServers) {
    this.client = Map.of("bootstrap.servers", bootstrapServers);
  }

  public static void main(String[] args) throws Exception {
    Smoke smoke = new Smoke(args[0]);
    smoke.hash(args[1]);
    smoke.spread(args[2]);
    StreamsSmoke.start(args[0], args[3], args[4], args[5], args[6], args[1]);
  }

  private void hash(String topic) {
    try (Producer<Integer, String> producer =
        producer("SparkHashPartitioner", new IntegerSerializer(), Map.of("evenkeel.hash", "rdd"))) {
      List.of(1, 2, 3, 1, 2, 3).forEach(key -> producer.send(new ProducerRecord<>(topic, key, "")));
      producer.metrics().values().stream()
          .filter(metric -> metric.metricName().name().equals("version"))
          .forEach(
              version ->
                  System.out.printf(
                      "Kafka %s on Java %d%n", version.metricValue(), Runtime.version().feature()));
    }
  }

  /** Every record opens a batch, and so a 3.9 client asks about each one twice. */
  private void spread(String topic) throws Exception {
    try (PlanTopic plans = PlanTopic.open(client)) {
      plans.apply(topic, Strategy.hash(8).spread(HOT, 4).plan(), Moves.REFUSE);
    }
    Map<String, Object> settings =
        Map.of("evenkeel.topics", topic, "evenkeel.plan.wait.ms", 60_000, "batch.size", 1);
    try (Producer<String, String> producer =
        producer("PlanPartitioner", new StringSerializer(), settings)) {
      List<Thread> threads = new ArrayList<>();
      for (int t = 0; t < THREADS; t++) {
        threads.add(
            new Thread(
                () -> {
                  for (int i = 0; i < RECORDS_PER_THREAD; i++) {
                    producer.send(new ProducerRecord<>(topic, HOT, "too long to share a batch"));
                  }
                }));
        threads.get(t).start();
      }
      for (Thread thread : threads) {
        thread.join();
      }
      System.out.println("Counted " + sum("partition", "record-total"));
      grow(topic, producer);
    }
  }

  /** The plan names an added partition minutes before the producer would ask about the topic. */
  private void grow(String topic, Producer<String, String> producer) throws Exception {
    try (Admin admin = Admin.create(client);
        PlanTopic plans = PlanTopic.open(client)) {
      producer.flush();
      admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(9))).all().get();
      while (admin
              .describeTopics(List.of(topic))
              .allTopicNames()
              .get()
              .get(topic)
              .partitions()
              .size()
          < 9) {
        Thread.sleep(10);
      }
      plans.apply(topic, Strategy.hash(9).pin("late", 8).plan(), Moves.ALLOW);
    }
    while (sum("topic", "plan-version") < 2) {
      Thread.sleep(10);
    }
    producer.send(new ProducerRecord<>(topic, "late", "")).get();
  }

  private static long sum(String group, String metric) throws Exception {
    var beans = ManagementFactory.getPlatformMBeanServer();
    ObjectName pattern = new ObjectName("kafka.producer:type=evenkeel-" + group + "-metrics,*");
    long sum = 0;
    for (ObjectName bean : beans.queryNames(pattern, null)) {
      sum += ((Double) beans.getAttribute(bean, metric)).longValue();
    }
    return sum;
  }

  private <K> Producer<K, String> producer(
      String partitioner, Serializer<K> keys, Map<String, Object> settings) {
    Map<String, Object> config = new HashMap<>(client);
    config.put("partitioner.class", "io.evenkeel.producer." + partitioner);
    config.putAll(settings);
    return new KafkaProducer<>(config, keys, new StringSerializer());
  }
}
