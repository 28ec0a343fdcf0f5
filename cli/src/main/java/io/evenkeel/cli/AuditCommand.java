package io.evenkeel.cli;

import io.evenkeel.cli.audit.Audit;
import io.evenkeel.cli.audit.AuditReport;
import io.evenkeel.cli.source.Broker;
import io.evenkeel.cli.source.Deserializers;
import io.evenkeel.cli.source.TopicReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "audit",
    header = "Say which rule wrote a topic, and whether two can be joined.",
    customSynopsis = "evenkeel audit --topic T [--with T2] [--json]",
    description =
        "Tries the hashes of Kafka's Java client, librdkafka, Sarama, Spring Cloud Stream and"
            + " Spark, also over earlier partition counts, and the topic's plans. Exits 1 unless"
            + " one rule placed every record. Joins no group and commits nothing.",
    footer = {
      "  evenkeel audit --topic orders --bootstrap-server broker:9092",
      "  evenkeel audit --topic orders --with customers --since 1d \\",
      "      --bootstrap-server broker:9092"
    })
final class AuditCommand implements Callable<Integer> {
  private final Console console;

  @Option(
      names = "--topic",
      required = true,
      paramLabel = "TOPIC",
      description = "The topic to read.")
  String topic = "";

  @Option(names = "--with", paramLabel = "TOPIC", description = "A topic to be joined with it.")
  @Nullable String with;

  @Option(names = "--json", description = "Print JSON.")
  boolean json;

  @ArgGroup(validate = false, heading = SpanOptions.HEADING)
  SpanOptions span = new SpanOptions();

  @ArgGroup(validate = false, heading = KeyOptions.HEADING)
  KeyOptions keys = new KeyOptions();

  @ArgGroup(validate = false, heading = ClusterOptions.HEADING)
  ClusterOptions cluster = new ClusterOptions();

  AuditCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() {
    Broker broker = cluster.broker();
    TopicReader first = new TopicReader(broker, topic, span.span());
    TopicReader second = with == null ? null : new TopicReader(broker, with, span.span());
    AuditReport report =
        new AuditReport(audit(first, broker), second == null ? null : audit(second, broker));
    if (json) {
      console.printJson(report::writeJson);
    } else {
      console.print(report.lines(console.terminal()));
    }
    return report.isMismatch() ? ExitStatus.FAILED : ExitStatus.DONE;
  }

  private Audit audit(TopicReader reader, Broker broker) {
    NavigableMap<Integer, Plan> plans = plansOf(reader.topic(), broker);
    KeySpec toDecode =
        keys.spec != null || plans.isEmpty() ? keys.spec : plans.lastEntry().getValue().keySpec();
    KeySpec hashed = keys.forTopic(broker.config(), keys.spec);
    try (Deserializers deserializers = Deserializers.from(keys.over(broker.config(), toDecode))) {
      return console.withProgress(
          progress -> Audit.of(reader, hashed, deserializers.decoding(), plans, progress));
    }
  }

  /** Someone who may read a topic but not the plans can still audit the rest. */
  private NavigableMap<Integer, Plan> plansOf(String name, Broker broker) {
    NavigableMap<Integer, Plan> plans = new TreeMap<>();
    try {
      if (broker.partitionsOf(cluster.planTopic()) > 0) {
        try (PlanTopic planTopic = cluster.openPlans()) {
          for (PlanVersion version : planTopic.versions(name)) {
            if (version.problem().isEmpty()) {
              plans.put(version.version(), version.plan());
            } else {
              console.note(
                  "Left out version %d: %s".formatted(version.version(), version.problem().get()));
            }
          }
        }
      }
    } catch (KafkaException e) {
      console.note("Plans are left out of the audit. " + e.getMessage());
    }
    return plans;
  }
}
