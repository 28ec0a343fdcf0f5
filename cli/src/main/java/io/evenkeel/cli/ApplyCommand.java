package io.evenkeel.cli;

import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.PlanLog;
import io.evenkeel.topic.internals.PlanStore;
import io.evenkeel.topic.internals.Provenance;
import io.evenkeel.topic.internals.RecordKey;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "apply",
    header = "Show what a plan would move, and make it a topic's active plan.",
    customSynopsis = "evenkeel apply --target T [--plan FILE] [--allow-moves | --keep-order]",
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

  @Mixin final Consent consent = new Consent();

  @Mixin final SourceOptions traffic = new SourceOptions();

  @Override
  public void run() {
    Moves moves = consent.applyTo(traffic.cluster);
    String target = this.target.name;
    Optional<Plan> given = Optional.ofNullable(file).map(UserFiles::readPlan);
    int partitions = traffic.cluster.requireTopic(target);
    try (PlanStore store = traffic.cluster.openPlans()) {
      Optional<PlanVersion> active = store.active(target);
      boolean balanced = traffic.cluster.balancedShuffle(store, target).isPresent();
      Plan plan =
          given
              .or(() -> store.version(target, RecordKey.PROPOSAL).map(PlanVersion::plan))
              .orElseThrow(
                  () ->
                      new BadInputException(
                          "There is no proposal for %s. Give --plan FILE, or run evenkeel sample."
                              .formatted(target)));
      plan.requireFits(target, partitions);
      if (active.flatMap(PlanVersion::problem).isEmpty()) {
        Provenance madeFor =
            store
                .read()
                .filter(plans -> given.isEmpty())
                .flatMap(plans -> plans.log().winner(target, RecordKey.PROPOSAL))
                .map(PlanLog.Entry::provenance)
                .orElse(Provenance.NONE);
        new PlanChange(target, active.map(PlanVersion::plan).orElse(null), plan, madeFor)
            .print(traffic, console);
      }
      if (!balanced) {
        consent.printWaits(traffic, target, active, plan, console);
      }
      PlanVersion applied = traffic.publish(store, target, active, plan, moves, console);
      boolean already = active.isPresent() && active.get().version() == applied.version();
      console.say(
          "Version %d of %s is %s active."
              .formatted(applied.version(), target, already ? "already" : "now"));
    }
  }
}
