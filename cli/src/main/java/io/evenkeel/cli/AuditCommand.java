package io.evenkeel.cli;

import io.evenkeel.cli.audit.Audit;
import io.evenkeel.cli.audit.AuditReport;
import io.evenkeel.cli.audit.AuditScan;
import io.evenkeel.cli.audit.CandidateRules;
import io.evenkeel.internals.TopicScan;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Deserializers;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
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
final class AuditCommand extends Subcommand implements Callable<Integer> {
  @Mixin final Mixins.Topic topic = new Mixins.Topic();

  @Option(names = "--with", paramLabel = "TOPIC", description = "A topic to be joined with it.")
  @Nullable String with;

  @Mixin final Mixins.Output output = new Mixins.Output();

  @ArgGroup(validate = false, heading = SpanOptions.HEADING)
  SpanOptions span = new SpanOptions();

  @ArgGroup(validate = false, heading = KeyOptions.HEADING)
  KeyOptions keys = new KeyOptions();

  @ArgGroup(validate = false, heading = ClusterOptions.HEADING)
  ClusterOptions cluster = new ClusterOptions();

  @Override
  public Integer call() {
    int partitions = cluster.requireTopic(topic.required());
    int otherPartitions = with == null ? 0 : cluster.requireTopic(with);
    AuditReport report =
        new AuditReport(
            audit(topic.required(), partitions),
            with == null ? null : audit(with, otherPartitions));
    if (output.json) {
      console.printJson(report.json());
    } else {
      console.print(report.lines(console.terminal()));
    }
    return report.isMismatch() ? ExitStatus.FAILED : ExitStatus.DONE;
  }

  private Audit audit(String name, int partitions) {
    NavigableMap<Integer, Plan> plans = plansOf(name);
    KeySpec toDecode =
        keys.spec != null || plans.isEmpty() ? keys.spec : plans.lastEntry().getValue().keySpec();
    KeySpec hashed = keys.forTopic(cluster.config(), keys.spec);
    try (Deserializers deserializers = new Deserializers(keys.over(cluster.config(), toDecode))) {
      CandidateRules candidates =
          new CandidateRules(partitions, hashed, deserializers.decoding(), plans);
      AuditScan seen = new AuditScan(name, partitions, candidates);
      try (TopicScan scan =
              new TopicScan(
                  cluster.settings(),
                  name,
                  IsolationLevel.READ_COMMITTED,
                  candidates.placesByValue());
          ProgressBar progress = console.progressBar()) {
        scan.read(span.span().resolve(scan, partitions), progress, seen);
      }
      return new Audit(seen);
    }
  }

  /** Someone who may read a topic but not the plans can still audit the rest. */
  private NavigableMap<Integer, Plan> plansOf(String name) {
    NavigableMap<Integer, Plan> plans = new TreeMap<>();
    try (PlanTopic planTopic = cluster.openPlans()) {
      for (PlanVersion version : planTopic.versions(name)) {
        if (version.problem().isEmpty()) {
          plans.put(version.version(), version.plan());
        } else {
          console.note(
              "Left out version %d: %s".formatted(version.version(), version.problem().get()));
        }
      }
    } catch (KafkaException e) {
      console.note("Plans are left out of the audit. " + e.getMessage());
    }
    return plans;
  }
}
