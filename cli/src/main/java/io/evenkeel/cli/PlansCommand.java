package io.evenkeel.cli;

import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.cli.terminal.Table;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.PlanStore;
import io.evenkeel.topic.internals.Provenance;
import io.evenkeel.topic.internals.RecordKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "plans",
    header = "List, show, compare, roll back and prune published plans.",
    synopsisSubcommandLabel = "ACTION",
    description = "Each action has a --help with examples.",
    footer = "  evenkeel plans list --bootstrap-server broker:9092")
final class PlansCommand extends Subcommand {
  private static final String NAME_HELP = "A plan's name: the topic that it governs.";
  private static final String VERSION_HELP = "A version's number, or " + PlanHistory.PROPOSAL + ".";

  @Command(
      name = "list",
      header = "List every name's active plan, or one name's versions.",
      customSynopsis = "evenkeel plans list [NAME] [--last N]",
      description = "Equal plans have equal ids.",
      footer = "  evenkeel plans list orders --bootstrap-server broker:9092")
  void list(
      @Parameters(arity = "0..1", paramLabel = "NAME", description = NAME_HELP)
          @Nullable String name,
      @Option(
              names = "--last",
              paramLabel = "N",
              defaultValue = "20",
              description =
                  "How many of a name's newest versions to list. Default: ${DEFAULT-VALUE}.")
          int last,
      @Mixin OnCluster on) {
    requirePositive("--last", last);
    if (on.cluster.partitionsOf(on.cluster.planTopic()) == 0 && name == null) {
      console.note(
          "There are no plans: topic %s does not exist yet.".formatted(on.cluster.planTopic()));
      return;
    }
    Table table =
        new Table("lllllll")
            .row("name", "version", "", "published", "id", "plan", name == null ? "" : "change");
    try (PlanStore store = on.cluster.openPlans()) {
      if (name == null) {
        store
            .read()
            .ifPresent(
                plans ->
                    plans
                        .names()
                        .forEach(each -> addRows(table, new PlanHistory(each, plans), 1, false)));
      } else {
        PlanHistory history = PlanHistory.read(store, name);
        addRows(table, history, last, true);
        if (history.count() > last) {
          console.note(
              "%s left out; --last lists more, and 'evenkeel plans prune' deletes them."
                  .formatted(Text.count(history.count() - last, "older version")));
        }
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
    try (PlanStore store = open(on.cluster)) {
      console.out().print(PlanHistory.read(store, name).version(version).plan().toJson());
    }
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
    try (PlanStore store = open(traffic.cluster)) {
      PlanHistory history = PlanHistory.read(store, name);
      traffic.cluster.balancedShuffle(store, name);
      List<PlanVersion> versions = new ArrayList<>();
      if (from != null) {
        versions.addAll(List.of(history.version(from), history.version(to)));
      } else {
        versions.addAll(history.newest(history.pendingProposal().isPresent() ? 1 : 2));
        history.pendingProposal().ifPresent(versions::add);
      }
      PlanVersion after = versions.isEmpty() ? history.active() : versions.get(versions.size() - 1);
      new PlanChange(
              name,
              versions.size() > 1 ? versions.get(0).plan() : null,
              after.plan(),
              history.provenance(after))
          .print(traffic, console);
    }
  }

  @Command(
      name = "rollback",
      header = "Publish an old version anew.",
      customSynopsis = "evenkeel plans rollback NAME [VERSION] [--allow-moves | --keep-order]",
      description =
          "What would move is measured on --topic or --file, or else on the target's recent records.",
      footer = "  evenkeel plans rollback orders 3 --allow-moves --bootstrap-server broker:9092")
  void rollback(
      @Parameters(paramLabel = "NAME", description = NAME_HELP) String name,
      @Parameters(
              arity = "0..1",
              paramLabel = "VERSION",
              description = "Its number. Default: the last but one.")
          @Nullable String version,
      @Mixin Consent consent,
      @Mixin SourceOptions traffic) {
    Moves moves = consent.applyTo(traffic.cluster);
    try (PlanStore store = open(traffic.cluster)) {
      PlanHistory history = PlanHistory.read(store, name);
      PlanVersion active = history.active();
      boolean balanced = traffic.cluster.balancedShuffle(store, name).isPresent();
      PlanVersion old = version == null ? history.newest(2).get(0) : history.version(version);
      if (old.version() == RecordKey.PROPOSAL) {
        throw new BadInputException("A proposal is no version; 'evenkeel apply' activates it.");
      } else if (old.equals(active)) {
        throw new BadInputException(
            "Version %d of %s is the active one; there is nothing to roll back."
                .formatted(old.version(), name));
      }
      if (active.problem().isEmpty()) {
        new PlanChange(name, active.plan(), old.plan(), Provenance.NONE).print(traffic, console);
      }
      if (!balanced) {
        consent.printWaits(traffic, name, Optional.of(active), old.plan(), console);
      }
      PlanVersion now =
          traffic.publish(store, name, Optional.of(active), old.plan(), moves, console);
      console.say(
          "Version %d of %s is active, with the plan of version %d."
              .formatted(now.version(), name, old.version()));
    }
  }

  @Command(
      name = "prune",
      header = "Delete old versions, of one name or of all.",
      customSynopsis = "evenkeel plans prune [NAME] [--keep N]",
      description =
          "The active version, the proposal and pinned copies always stay, so no key moves.",
      footer = "  evenkeel plans prune orders --keep 5 --bootstrap-server broker:9092")
  void prune(
      @Parameters(arity = "0..1", paramLabel = "NAME", description = NAME_HELP)
          @Nullable String name,
      @Option(
              names = "--keep",
              paramLabel = "N",
              defaultValue = "" + PlanStore.VERSIONS_KEPT,
              description = "How many of the newest versions stay. Default: ${DEFAULT-VALUE}.")
          int keep,
      @Mixin OnCluster on) {
    requirePositive("--keep", keep);
    try (PlanStore store = open(on.cluster)) {
      Predicate<String> names =
          name == null ? any -> true : PlanHistory.read(store, name).name()::equals;
      if (name != null && store.read().flatMap(plans -> plans.log().followed(name)).isPresent()) {
        console.say(
            "The Streams operator behind %s prunes its own versions, once no task needs them."
                .formatted(name));
        return;
      }
      Map<String, Integer> pruned = store.prune(names, keep, false);
      console.say(
          "Deleted %s of %s."
              .formatted(
                  Text.count(pruned.values().stream().mapToLong(n -> n).sum(), "version"),
                  name == null ? Text.count(pruned.size(), "name") : name));
    }
  }

  private static void addRows(Table table, PlanHistory history, int last, boolean showsChanges) {
    List<PlanVersion> versions =
        new ArrayList<>(history.newest(showsChanges && last < Integer.MAX_VALUE ? last + 1 : last));
    int active = versions.size() - 1;
    int first = Math.max(0, versions.size() - last);
    history.pendingProposal().ifPresent(versions::add);
    for (int i = first; i < versions.size(); i++) {
      PlanVersion version = versions.get(i);
      boolean comparable =
          showsChanges
              && i > 0
              && version.problem().isEmpty()
              && versions.get(i - 1).problem().isEmpty();
      table.row(
          Text.safe(history.name()),
          i > active ? PlanHistory.PROPOSAL : Integer.toString(version.version()),
          i == active ? "active" : "",
          Text.time(version.publishedAt()),
          history.id(version),
          version
              .problem()
              .map(Text::safe)
              .orElseGet(
                  () ->
                      PlanText.describe(version.plan())
                          + (version.keepsOrder() ? " (in order)" : "")),
          comparable
              ? String.join("; ", PlanText.changes(versions.get(i - 1).plan(), version.plan(), 2))
              : "");
    }
  }

  private static void requirePositive(String option, int value) {
    if (value < 1) {
      throw new BadInputException(option + " must be 1 or more, not " + value + ".");
    }
  }

  private static PlanStore open(ClusterOptions cluster) {
    cluster.ask(TopicInspector::clusterId);
    return cluster.openPlans();
  }

  /** A method's parameter cannot be a group of options, but it can be a mixin that holds one. */
  static final class OnCluster {
    @ArgGroup(validate = false, heading = ClusterOptions.HEADING)
    ClusterOptions cluster = new ClusterOptions();
  }
}
