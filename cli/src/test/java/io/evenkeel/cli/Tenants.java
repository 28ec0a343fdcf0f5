package io.evenkeel.cli;

import io.evenkeel.key.Key;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import io.evenkeel.producer.PlanPartitioner;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A topic of twelve partitions for 2,000 tenants, whose values name one of some users. */
record Tenants(Traffic traffic, Random random) {
  static final int PARTITIONS = 12;

  static Tenants create() {
    return new Tenants(Traffic.create(PARTITIONS), new Random(1));
  }

  /** Under a plan that places as Kafka's default does. */
  static Tenants governed() {
    Tenants tenants = create();
    try (PlanTopic plans = PlanTopic.open(LocalKafka.shared().clientConfig())) {
      plans.apply(tenants.toString(), Plan.kafkaDefault(PARTITIONS), Moves.REFUSE);
    }
    return tenants;
  }

  Map<String, Object> following() {
    return Map.of(
        "partitioner.class",
        PlanPartitioner.class,
        "evenkeel.topics",
        toString(),
        "evenkeel.plan.wait.ms",
        60_000);
  }

  /** Records between two ages in minutes, 40% of them of one tenant unless that is null. */
  Tenants send(
      Map<String, Object> settings, int records, double fromAge, double toAge, String hot) {
    long now = System.currentTimeMillis();
    traffic.send(
        settings,
        records,
        i ->
            record(
                null, now - Math.round(60_000 * (fromAge - (fromAge - toAge) * i / records)), hot));
    return this;
  }

  /** Five calm hours, and then five minutes with 40% from acme. */
  Tenants surge() {
    return send(Map.of(), 120_000, 305, 5, null).send(Map.of(), 6000, 5, 0, "acme");
  }

  ProducerRecord<byte[], byte[]> record(Integer partition, Long timestamp, String hot) {
    String tenant = hot != null && random.nextInt(10) < 4 ? hot : "tenant-" + random.nextInt(2000);
    return new ProducerRecord<>(
        toString(),
        partition,
        timestamp,
        Traffic.utf8(tenant),
        Traffic.utf8(
            "{\"user\": %d, \"kind\": %d}".formatted(random.nextInt(100_000), random.nextInt(2))));
  }

  Plan active() {
    return Plan.fromJson(CommandResult.onBroker("plans show " + this).expect(0).out());
  }

  /** How many of the 2,000 the two plans place differently. */
  static long moved(Plan before, Plan after) {
    Router from = before.router();
    Router to = after.router();
    return IntStream.range(0, 2000)
        .mapToObj(i -> Key.of(before.keySpec(), (Object) Traffic.utf8("tenant-" + i)))
        .filter(key -> !from.partitionsOf(key).equals(to.partitionsOf(key)))
        .count();
  }

  @Override
  public String toString() {
    return traffic.topic();
  }
}
