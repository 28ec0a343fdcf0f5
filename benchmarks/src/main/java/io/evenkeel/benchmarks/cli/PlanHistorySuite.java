package io.evenkeel.benchmarks.cli;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.SmallJvm;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.cli.Evenkeel;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.KeySpec;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** The {@code plans} commands over a long history, each from the start of a JVM of 256 MB. */
public final class PlanHistorySuite implements Suite {
  private static final int PARTITIONS = 64;
  private static final int SLOTS = 128 * PARTITIONS;

  @Override
  public void run(Report report) throws Exception {
    try (LocalKafka kafka = LocalKafka.startThreeBrokers(Map.of())) {
      Topics.of(kafka).createNamed("topic-0", PARTITIONS, Map.of());
      time(
          report,
          kafka,
          1,
          2000,
          "list",
          "list topic-0",
          "diff topic-0 3 1999",
          "rollback topic-0 3 --allow-moves",
          "prune",
          "list topic-0");
      time(report, kafka, 500, 20, "list", "list topic-0", "prune --keep 2");
    }
  }

  private static void time(
      Report report, LocalKafka kafka, int names, int versions, String... commands)
      throws Exception {
    String planTopic = write(kafka, names, versions);
    for (String command : commands) {
      String line =
          "plans %s --plan-topic %s --bootstrap-server %s"
              .formatted(command, planTopic, kafka.bootstrapServers());
      long start = System.nanoTime();
      SmallJvm.run(Evenkeel.class, line.split(" ", -1));
      report.atMost(
          "`plans %s`, %d by %d versions".formatted(command, names, versions),
          "s",
          (System.nanoTime() - start) / 1e9,
          3);
    }
  }

  /** Each version moves a few more slots, as a follower's would. */
  private static String write(LocalKafka kafka, int names, int versions) {
    String planTopic = Topics.of(kafka).create("plans", 1, Map.of("cleanup.policy", "compact"));
    Map<String, Object> config = kafka.clientConfig();
    config.put("compression.type", "gzip");
    Random random = new Random(1);
    List<Integer> slots =
        new ArrayList<>(IntStream.range(0, SLOTS).mapToObj(slot -> slot % PARTITIONS).toList());
    try (Producer<String, String> producer =
        new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
      for (int version = 1; version <= versions; version++) {
        random.ints(50, 0, SLOTS).forEach(slot -> slots.set(slot, random.nextInt(PARTITIONS)));
        String json =
            new Plan(
                    KeySpec.SERIALIZED_KEY,
                    PARTITIONS,
                    new Base.Hash(KeyHash.KAFKA, slots),
                    List.of(),
                    null)
                .toJson();
        for (int name = 0; name < names; name++) {
          var unused =
              producer.send(
                  new ProducerRecord<>(planTopic, "topic-%d/%d/x".formatted(name, version), json));
        }
      }
    }
    return planTopic;
  }
}
