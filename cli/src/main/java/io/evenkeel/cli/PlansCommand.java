package io.evenkeel.cli;

import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.cli.terminal.Table;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "plans",
    header = "List, show, compare and roll back published plans.",
    synopsisSubcommandLabel = "ACTION",
    description = "Each action has a --help with examples.",
    footer = "  evenkeel plans list --bootstrap-server broker:9092")
final class PlansCommand extends Subcommand {
  private static final String NAME_HELP = "A plan's name: the topic that it governs.";
  private static final String VERSION_HELP = "A version's number, or " + PlanHistory.PROPOSAL + ".";

  @Command(
      name = "list",
      header = "List every name's active plan, or one name's versions.",
      customSynopsis = "evenkeel plans list [NAME]",
      footer = "  evenkeel plans list orders --bootstrap-server broker:9092")
  void list(
      @Parameters(arity = "0..1", paramLabel = "NAME", description = NAME_HELP)
          @Nullable String name,
      @Mixin OnCluster on) {
    if (on.cluster.partitionsOf(on.cluster.planTopic()) == 0 && name == null) {
      console.note(
          "There are no plans: topic %s does not exist yet.".formatted(on.cluster.planTopic()));
      return;
    }
    Table table = new Table("lllll").row("name", "version", "", "published", "plan");
    try (PlanTopic plans = on.cluster.openPlans()) {
      for (String each : name == null ? plans.names() : List.of(name)) {
        PlanHistory history = PlanHistory.read(plans, each);
        for (PlanVersion version : name == null ? history.newest(1) : history.versions()) {
          table.row(
              Text.safe(each),
              Integer.toString(version.version()),
              version.equals(history.active()) ? "active" : "",
              version.publishedAt().truncatedTo(ChronoUnit.SECONDS).toString(),
              version.problem().map(Text::safe).orElseGet(() -> PlanText.describe(version.plan())));
        }
        history
            .pendingProposal()
            .ifPresent(
                plan ->
                    table.row(
                        Text.safe(each), PlanHistory.PROPOSAL, "", "", PlanText.describe(plan)));
      }
    }
    console.print(table.lines());
  }

  @Command(
      name = "show",
      header = "Print a plan's JSON; by default the active plan's.",
      customSynopsis = "evenkeel plans show NAME [VERSION]",
      footer = "  evenkeel plans show orders --bootstrap-server broker:9092 > plan.json")
  void show(
      @Parameters(paramLabel = "NAME", description = NAME_HELP) String name,
      @Parameters(arity = "0..1", paramLabel = "VERSION", description = VERSION_HELP)
          @Nullable String version,
      @Mixin OnCluster on) {
    console.out().print(history(on.cluster, name).plan(version).toJson());
  }

  @Command(
      name = "diff",
      header = "Show what would move from one version to another.",
      customSynopsis = "evenkeel plans diff NAME [FROM [TO]]",
      description =
          "With no version, it goes from the active plan to the proposal, or else shows what the last version changed. "
              + PlanChange.HELP,
      footer = "  evenkeel plans diff orders 3 4 --bootstrap-server broker:9092")
  void diff(
      @Parameters(paramLabel = "NAME", description = NAME_HELP) String name,
      @Parameters(arity = "0..1", paramLabel = "FROM", description = VERSION_HELP)
          @Nullable String from,
      @Parameters(
              arity = "0..1",
              paramLabel = "TO",
              description = "Likewise. Default: the active one.")
          @Nullable String to,
      @Mixin SourceOptions traffic) {
    PlanHistory history = history(traffic.cluster, name);
    List<Plan> plans = new ArrayList<>();
    if (from != null) {
      plans.addAll(List.of(history.plan(from), history.plan(to)));
    } else {
      history
          .newest(history.pendingProposal().isPresent() ? 1 : 2)
          .forEach(version -> plans.add(version.plan()));
      history.pendingProposal().ifPresent(plans::add);
    }
    if (plans.size() == 1) {
      plans.add(0, Plan.kafkaDefault(traffic.cluster.requireTopic(name)));
    }
    new PlanChange(name, plans.get(0), plans.get(1)).print(traffic, console);
  }

  @Command(
      name = "rollback",
      header = "Publish an old version anew.",
      customSynopsis = "evenkeel plans rollback NAME [VERSION] [--allow-moves]",
      description = PlanChange.HELP,
      footer = "  evenkeel plans rollback orders 3 --allow-moves --bootstrap-server broker:9092")
  void rollback(
      @Parameters(paramLabel = "NAME", description = NAME_HELP) String name,
      @Parameters(
              arity = "0..1",
              paramLabel = "VERSION",
              description = "Its number. Default: the last but one.")
          @Nullable String version,
      @Mixin Mixins.Consent consent,
      @Mixin SourceOptions traffic) {
    PlanHistory history = history(traffic.cluster, name);
    PlanVersion active = history.active();
    PlanVersion old = version == null ? history.newest(2).get(0) : history.version(version);
    if (old.equals(active)) {
      throw new BadInputException(
          "Version %d of %s is the active one; there is nothing to roll back."
              .formatted(old.version(), name));
    }
    if (active.problem().isEmpty()) {
      new PlanChange(name, active.plan(), old.plan()).print(traffic, console);
    }
    try (PlanTopic plans = traffic.cluster.openPlans()) {
      PlanVersion now = plans.rollback(name, old.version(), consent.moves());
      console.say(
          "Version %d of %s is active, with the plan of version %d."
              .formatted(now.version(), name, old.version()));
    }
  }

  private static PlanHistory history(ClusterOptions cluster, String name) {
    cluster.ask(TopicInspector::clusterId);
    try (PlanTopic plans = cluster.openPlans()) {
      return PlanHistory.read(plans, name);
    }
  }

  /** A method's parameter cannot be a group of options, but it can be a mixin that holds one. */
  static final class OnCluster {
    @ArgGroup(validate = false, heading = ClusterOptions.HEADING)
    ClusterOptions cluster = new ClusterOptions();
  }
}
