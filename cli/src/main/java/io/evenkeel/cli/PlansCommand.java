package io.evenkeel.cli;

import io.evenkeel.cli.source.Broker;
import io.evenkeel.examples.terminal.Table;
import io.evenkeel.examples.terminal.Text;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "plans",
    header = "List, show, compare and roll back published plans.",
    customSynopsis = "evenkeel plans list | show | diff | rollback NAME [VERSION...]",
    description = {
      "list [NAME]              every name's active plan, or one name's versions",
      "show NAME [VERSION]      a plan's JSON; by default the active plan's",
      "diff NAME [FROM [TO]]    what would move from FROM to TO, or to the active",
      "                         plan; with neither, from the active plan to the",
      "                         proposal, or else what the last version changed",
      "rollback NAME [VERSION]  publish an old version anew; by default the last",
      "                         but one",
      "",
      PlanChange.HELP
    },
    footer = {
      "  evenkeel plans list --bootstrap-server broker:9092",
      "  evenkeel plans show orders --bootstrap-server broker:9092 > plan.json",
      "  evenkeel plans rollback orders 3 --allow-moves --bootstrap-server broker:9092"
    })
final class PlansCommand implements Runnable {
  private static final String PROPOSAL = "proposal";

  enum Action {
    LIST(0),
    SHOW(1),
    DIFF(2),
    ROLLBACK(1);

    final int mostVersions;

    Action(int mostVersions) {
      this.mostVersions = mostVersions;
    }
  }

  static final class Actions extends Converters.Words {
    Actions() {
      super(Action.values());
    }
  }

  private final Console console;

  @Parameters(
      index = "0",
      paramLabel = "ACTION",
      completionCandidates = Actions.class,
      description = "One of ${COMPLETION-CANDIDATES}.")
  Action action = Action.LIST;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "NAME",
      description = "A plan's name: the topic that it governs.")
  String name = "";

  @Parameters(
      index = "2..*",
      paramLabel = "VERSION",
      description = "A version's number, or " + PROPOSAL + ".")
  List<String> versions = new ArrayList<>();

  @Option(names = "--allow-moves", description = "Roll back although keys move.")
  boolean allowMoves;

  @Mixin final SourceOptions traffic = new SourceOptions();

  PlansCommand(Console console) {
    this.console = console;
  }

  @Override
  public void run() {
    if (action != Action.LIST && name.isEmpty()) {
      throw new IllegalArgumentException(
          "plans %s needs a plan's name.".formatted(Converters.word(action)));
    }
    if (versions.size() > action.mostVersions) {
      throw new IllegalArgumentException(
          "plans %s takes at most %s."
              .formatted(Converters.word(action), Text.count(action.mostVersions, "version")));
    }
    Broker broker = traffic.cluster.broker();
    if (broker.partitionsOf(traffic.cluster.planTopic()) == 0 && name.isEmpty()) {
      console.note(
          "There are no plans: topic %s does not exist yet."
              .formatted(traffic.cluster.planTopic()));
      return;
    }
    try (PlanTopic plans = traffic.cluster.openPlans()) {
      switch (action) {
        case LIST -> list(plans);
        case SHOW ->
            console
                .out()
                .print(
                    (versions.isEmpty() ? active(plans).plan() : plan(plans, versions.get(0)))
                        .toJson());
        case DIFF -> diff(plans, broker);
        case ROLLBACK -> rollBack(plans);
      }
    }
  }

  private void list(PlanTopic plans) {
    if (!name.isEmpty() && !plans.names().contains(name)) {
      throw noPlan();
    }
    Table table = Table.aligned("lllll").row("name", "version", "", "published", "plan");
    for (String each : name.isEmpty() ? plans.names() : List.of(name)) {
      List<PlanVersion> all = plans.versions(each);
      for (int i = name.isEmpty() ? Math.max(0, all.size() - 1) : 0; i < all.size(); i++) {
        PlanVersion version = all.get(i);
        table.row(
            Text.safe(each),
            Integer.toString(version.version()),
            i == all.size() - 1 ? "active" : "",
            version.publishedAt().truncatedTo(ChronoUnit.SECONDS).toString(),
            version.problem().map(Text::safe).orElseGet(() -> PlanText.describe(version.plan())));
      }
      pendingProposal(plans, each)
          .ifPresent(plan -> table.row(Text.safe(each), PROPOSAL, "", "", PlanText.describe(plan)));
    }
    console.print(table.lines());
  }

  private void diff(PlanTopic plans, Broker broker) {
    Plan before;
    Plan after;
    if (versions.isEmpty()) {
      List<Plan> history = new ArrayList<>();
      List<PlanVersion> all = plans.versions(name);
      Optional<Plan> proposal = pendingProposal(plans, name);
      all.stream()
          .skip(Math.max(0, all.size() - (proposal.isPresent() ? 1 : 2)))
          .map(PlanVersion::plan)
          .forEach(history::add);
      proposal.ifPresent(history::add);
      if (history.isEmpty()) {
        throw noPlan();
      }
      before = history.size() > 1 ? history.get(0) : Plan.kafkaDefault(broker.requireTopic(name));
      after = history.get(history.size() - 1);
    } else {
      before = plan(plans, versions.get(0));
      after = versions.size() > 1 ? plan(plans, versions.get(1)) : active(plans).plan();
    }
    new PlanChange(name, before, after).print(traffic, console);
  }

  private void rollBack(PlanTopic plans) {
    PlanVersion active = active(plans);
    PlanVersion old =
        version(
            plans,
            versions.isEmpty()
                ? Integer.toString(Math.max(1, active.version() - 1))
                : versions.get(0));
    if (old.version() == active.version()) {
      throw new IllegalArgumentException(
          "Version %d of %s is the active one; there is nothing to roll back."
              .formatted(old.version(), name));
    }
    if (active.problem().isEmpty()) {
      new PlanChange(name, active.plan(), old.plan()).print(traffic, console);
    }
    PlanVersion now = plans.rollback(name, old.version(), allowMoves ? Moves.ALLOW : Moves.REFUSE);
    console.say(
        "Version %d of %s is active, with the plan of version %d."
            .formatted(now.version(), name, old.version()));
  }

  /** The proposal, unless it has been applied. */
  private static Optional<Plan> pendingProposal(PlanTopic plans, String name) {
    return plans
        .proposal(name)
        .filter(
            plan ->
                plans.versions(name).stream()
                    .noneMatch(v -> v.problem().isEmpty() && v.plan().equals(plan)));
  }

  private Plan plan(PlanTopic plans, String version) {
    return version.equals(PROPOSAL)
        ? plans
            .proposal(name)
            .orElseThrow(
                () -> new IllegalArgumentException("There is no proposal for " + name + "."))
        : version(plans, version).plan();
  }

  private PlanVersion version(PlanTopic plans, String number) {
    int latest = active(plans).version();
    return plans.versions(name).stream()
        .filter(version -> Integer.toString(version.version()).equals(number))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "%s has no version %s; its latest is %d.".formatted(name, number, latest)));
  }

  private PlanVersion active(PlanTopic plans) {
    return plans.active(name).orElseThrow(this::noPlan);
  }

  private IllegalArgumentException noPlan() {
    return new IllegalArgumentException(
        "No plan is active for %s in %s. 'evenkeel plans list' shows what is there."
            .formatted(name, traffic.cluster.planTopic()));
  }
}
