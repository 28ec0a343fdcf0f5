package io.evenkeel.cli;

import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.key.internals.Deserializers;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "apply",
    header = "Show what a plan would move, and make it a topic's active plan.",
    customSynopsis = "evenkeel apply --target T [--plan FILE] [--allow-moves]",
    description = PlanChange.HELP,
    footer = {
      "  evenkeel apply --target orders --plan plan.json --bootstrap-server broker:9092",
      "  evenkeel apply --target orders --allow-moves --bootstrap-server broker:9092"
    })
final class ApplyCommand extends Subcommand implements Runnable {
  @Mixin final Mixins.Target target = new Mixins.Target();

  @Option(
      names = "--plan",
      paramLabel = "FILE",
      description = "The plan file. Default: the target's proposal.")
  @Nullable Path file;

  @Mixin final Mixins.Consent consent = new Mixins.Consent();

  @Mixin final SourceOptions traffic = new SourceOptions();

  @Override
  public void run() {
    String target = this.target.name;
    Optional<Plan> given = Optional.ofNullable(file).map(UserFiles::readPlan);
    int partitions = traffic.cluster.requireTopic(target);
    try (PlanTopic plans = traffic.cluster.openPlans()) {
      Plan plan =
          given
              .or(() -> plans.proposal(target))
              .orElseThrow(
                  () ->
                      new BadInputException(
                          "There is no proposal for %s. Give --plan FILE, or run evenkeel sample."
                              .formatted(target)));
      plan.requireFits(target, partitions);
      Optional<PlanVersion> active = plans.active(target);
      if (active.flatMap(PlanVersion::problem).isEmpty()) {
        Plan before = active.map(PlanVersion::plan).orElseGet(() -> Plan.kafkaDefault(partitions));
        new PlanChange(target, before, plan).print(traffic, console);
      }
      PlanVersion applied = apply(plan, plans);
      boolean already = active.isPresent() && active.get().version() == applied.version();
      console.say(
          "Version %d of %s is %s active."
              .formatted(applied.version(), target, already ? "already" : "now"));
    }
  }

  /** A first plan for a compacted topic is checked against its records, so they must be decoded. */
  private PlanVersion apply(Plan plan, PlanTopic plans) {
    try (Deserializers deserializers =
        new Deserializers(traffic.keys.over(traffic.cluster.config(), plan.keySpec()))) {
      return plans.apply(target.name, plan, consent.moves(), deserializers.decoding());
    }
  }
}
