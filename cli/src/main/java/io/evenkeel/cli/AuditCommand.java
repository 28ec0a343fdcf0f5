package io.evenkeel.cli;

import io.evenkeel.cli.audit.Audit;
import io.evenkeel.cli.audit.AuditReport;
import io.evenkeel.cli.audit.AuditScan;
import io.evenkeel.internals.TopicScan;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Deserializers;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.writers.CandidateRules;
import io.evenkeel.topic.internals.writers.CandidateRules.NamedPlan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.kafka.common.IsolationLevel;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "audit",
    header = "Say which rule wrote a topic, and whether two can be joined.",
    customSynopsis = "evenkeel audit --topic T [--with T2] [--plan FILE] [--json]",
    description =
        "Tries the hashes of Kafka's Java client, Streams, librdkafka, Sarama, KafkaJS, Spring Cloud Stream and Spark, also over fewer partitions, and the topic's plans. Exits 1 on a mismatch, or if a join cannot be shown to work. Joins no group and commits nothing.",
    footer = {
      "  evenkeel audit --topic orders --bootstrap-server broker:9092",
      "  evenkeel audit --topic orders --with customers --since 1d \\",
      "      --bootstrap-server broker:9092"
    })
final class AuditCommand extends Subcommand implements Callable<Integer> {
  private static final int VERSIONS_TRIED = 9;

  @Mixin final Mixins.Topic topic = new Mixins.Topic();

  @Option(names = "--with", paramLabel = "TOPIC", description = "A topic to be joined with it.")
  @Nullable String with;

  @Option(
      names = "--plan",
      paramLabel = "FILE",
      description = "The plan file that the writers should follow, in place of the active plan.")
  @Nullable Path planFile;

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
    List<NamedPlan> plans = plansOf(name);
    Plan plan = keys.spec != null || plans.isEmpty() ? null : plans.get(0).plan();
    KeySpec hashed = keys.forTopic(cluster.config(), keys.spec);
    KeySpec decoded =
        plan == null || plan.keySpec().equals(KeySpec.SERIALIZED_KEY) ? hashed : plan.keySpec();
    try (Deserializers deserializers =
        new Deserializers(
            keys.toRead(
                cluster, name, decoded, plan == null ? null : plan.subKey(), plan, console))) {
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

  /** The plan to follow, and then earlier ones. */
  private List<NamedPlan> plansOf(String name) {
    List<NamedPlan> plans = new ArrayList<>();
    if (planFile != null) {
      plans.add(
          new NamedPlan("plan-file", "the plan in " + planFile, UserFiles.readPlan(planFile)));
    }
    List<PlanVersion> versions =
        cluster.newestVersions(name, VERSIONS_TRIED, console::note).orElse(List.of());
    for (int i = versions.size() - 1; i >= 0; i--) {
      PlanVersion version = versions.get(i);
      if (version.problem().isEmpty()) {
        String which = i == versions.size() - 1 ? "the active plan" : "an earlier plan";
        plans.add(
            new NamedPlan(
                "plan-v" + version.version(),
                which + ", version " + version.version(),
                version.plan()));
      } else {
        console.note(
            "Left out version %d: %s".formatted(version.version(), version.problem().get()));
      }
    }
    return plans;
  }
}
