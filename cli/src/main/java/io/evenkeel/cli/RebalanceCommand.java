package io.evenkeel.cli;

import io.evenkeel.cli.analysis.Amendments;
import io.evenkeel.cli.analysis.Standing;
import io.evenkeel.cli.analysis.Waits;
import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.cli.source.Span;
import io.evenkeel.cli.source.TopicSource;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Rekey;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Weight;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopicException;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.Footprint;
import io.evenkeel.topic.internals.PlanStore;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "rebalance",
    header = "Cure a hot key, or restore a topic's balance, with the fewest moves.",
    customSynopsis = {
      "evenkeel rebalance --target T [--spread KEY[=K]] [--isolate KEY]",
      "         [--pin KEY=P] [--release KEY] [--sub-key SPEC] [--partitions N]",
      "         [--since TIME] [--allow-moves | --keep-order]"
    },
    description =
        "Starts from the active plan, or else from where the records lie, and keeps its sub-key and rules. A key that is named moves alone; with none, as little moves as balance needs."
            + " Without --allow-moves or --keep-order it only previews. With one, it publishes, and then watches new records to confirm. It also steers and grows a balanced shuffle in Streams, whose target is its repartition topic.",
    footer = {
      "  evenkeel rebalance --target orders --spread acme --bootstrap-server b:9092",
      "  evenkeel rebalance --target orders --release acme --allow-moves \\",
      "      --bootstrap-server b:9092"
    })
final class RebalanceCommand extends Subcommand implements Callable<Integer> {

  @Spec @Nullable CommandSpec spec;

  @Mixin final Mixins.Target target = new Mixins.Target();

  @Mixin final RuleOptions rules = new RuleOptions();

  @Option(
      names = "--sub-key",
      paramLabel = "SPEC",
      description = "Deal spread keys by these columns, which keeps order per sub-key.")
  @Nullable KeySpec subKey;

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description =
          "How many partitions the plan may use; the topic is grown if it has fewer. Default: the topic's.")
  @Nullable Integer partitions;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description =
          "Judge by the traffic from this time, or this long ago, such as 15m. Default: since the balance last changed.")
  @Nullable Instant since;

  @Option(
      names = "--weigh",
      paramLabel = "WHAT",
      description = "What to balance: ${COMPLETION-CANDIDATES}. Default: records.")
  Weight weight = Weight.RECORDS;

  @Option(
      names = "--hold-busy",
      description =
          "With --keep-order, go ahead although partitions with keys of their own will wait behind a long backlog.")
  boolean holdBusy;

  @Mixin final Consent consent = new Consent();

  @ArgGroup(validate = false, heading = KeyOptions.HEADING)
  KeyOptions keys = new KeyOptions();

  @ArgGroup(validate = false, heading = ClusterOptions.HEADING)
  ClusterOptions cluster = new ClusterOptions();

  @Override
  public Integer call() {
    Moves moves = consent.applyTo(cluster);
    SourceOptions source = new SourceOptions();
    source.keys = keys;
    source.cluster = cluster;
    int existing = cluster.requireTopic(target.name);
    try (PlanStore store = cluster.openPlans()) {
      List<PlanVersion> versions =
          store.read().map(plans -> plans.versions(target.name, 2)).orElse(List.of());
      Optional<PlanVersion> active = versions.stream().reduce((older, newer) -> newer);
      Footprint balanced = cluster.balancedShuffle(store, target.name).orElse(null);
      if (balanced != null && partitions != null) {
        BalanceGrowth growth = BalanceGrowth.of(store, target.name, balanced, partitions);
        if (partitions != existing || !growth.topics().isEmpty()) {
          return grow(growth, moves);
        } else if (!rules.namesKey()) {
          console.say(
              "%s and its changelogs have %d partitions.".formatted(target.name, partitions));
          return ExitStatus.DONE;
        }
      }
      Standing standing =
          balanced != null
              ? new Standing(
                  active.orElseThrow(),
                  active.orElseThrow().plan(),
                  Standing.Writers.FOLLOW,
                  "",
                  null)
              : Standing.of(
                  source.openTopic(
                      target.name, Span.ALL, active.map(PlanVersion::plan).orElse(null), console),
                  versions);
      Plan before = startOf(standing);
      int allowed = Objects.requireNonNullElse(partitions, existing);
      requireRoom(before, allowed, existing, standing);

      Plan typed = withGivenTypes(subKey == null ? before : before.withSubKey(subKey));
      Span span =
          since == null ? RecentTraffic.NEWEST : new Span(since, null, RecentTraffic.NEWEST.last());
      TopicSource topic =
          source.openTopic(target.name, span, typed.keySpec(), typed.subKey(), before, console);
      Plan start =
          typed.withFormats(
              keys.toState(cluster, topic.formats(), before)
                  .usedBy(typed.keySpec(), typed.subKey())
                  .or(before.formats()));
      RecentTraffic traffic = RecentTraffic.read(topic, Amendments.from(start, allowed), console);
      Plan earlier =
          versions.size() > 1 && versions.get(0).problem().isEmpty()
              ? versions.get(0).plan()
              : null;
      Waits waits =
          moves == Moves.ALLOW || active.isEmpty() || balanced != null ? null : new Waits(topic);
      // A preview is of the change that the topic's readers need.
      boolean needsOrder =
          waits != null
              && (consent.keepOrder
                  || active.orElseThrow().keepsOrder()
                  || waits.hasOrderedReaders());
      Plan after =
          (balanced != null || needsOrder) && !rules.namesKey()
              ? Amendments.balancedInOrder(
                  start, allowed, traffic.keys(), weight, waits == null || waits.hasLongBacklog())
              : rules.amend(
                  start,
                  subKey == null ? earlier : null,
                  allowed,
                  partitions,
                  weight,
                  traffic.keys(),
                  row ->
                      NamedKeys.of(
                          row,
                          keys.spec,
                          () -> source.openTopic(target.name, span, null, console),
                          start,
                          traffic.keys()));
      if (after.equals(before)) {
        console.say(
            "There is nothing to change: the skew is %s, and %s."
                .formatted(
                    Text.ratio(traffic.keys().skew(before, weight)),
                    rules.namesKey()
                        ? "the plan does that already"
                        : "moving keys would not clearly lower it"));
        return ExitStatus.DONE;
      }
      console.print(PlanText.fromAndTo(before, after));
      traffic.print(before, after, console);
      boolean inOrder =
          consent.keepOrder || balanced != null || (needsOrder && !after.dealsInTurn());
      if (waits != null && inOrder) {
        waits.describe(before, after).forEach(console::say);
        requireNoBystanders(waits.busyBehindBacklog(before, after), existing);
      }
      source.withPublisher(
          store,
          target.name,
          after,
          console,
          publisher -> {
            publisher.rehearse(before, after, consent.keepOrder ? moves : Moves.ALLOW);
            return after;
          });
      if (after.partitions() > existing) {
        console.say(
            "The topic grows to %d partitions, which cannot be undone, and which moves the keys of any writer that does not follow the plan."
                .formatted(after.partitions()));
      }
      if (moves == Moves.REFUSE) {
        String fixed = traffic.since() == null ? "" : " --since " + traffic.since();
        return offer(fixed + " " + (inOrder ? Consent.KEEP : Consent.ALLOW));
      }
      if (after.partitions() > existing) {
        store.inspector().grow(List.of(target.name), after.partitions());
      }
      PlanVersion version = source.publish(store, target.name, active, after, moves, console);
      console.say("Version %d of %s is now active.".formatted(version.version(), target.name));
      undoCommand(active).ifPresent(undo -> console.say("To undo: " + undo));
      if (balanced != null) {
        console.say(
            "The application moves the keys and their state. Rules for named keys stay until they are released.");
        return ExitStatus.DONE;
      } else if (active.isEmpty()) {
        console.say(
            "Producers follow it once they have partitioner.class=io.evenkeel.producer.PlanPartitioner and evenkeel.topics=%s."
                .formatted(target.name));
        return ExitStatus.DONE;
      }
      return Confirmation.watch(
              source.openTopic(target.name, Span.ALL, after, console), version, console)
          ? ExitStatus.DONE
          : ExitStatus.FAILED;
    }
  }

  private int grow(BalanceGrowth growth, Moves moves) {
    if (rules.namesKey()) {
      throw new BadInputException(
          "Grow a balanced shuffle first, and name keys once it runs on the new partitions.");
    }
    return growth.run(moves, console) ? ExitStatus.DONE : offer(" " + growth.consent());
  }

  /** Ends a preview with the command that goes ahead. */
  private int offer(String options) {
    console.say("Nothing has changed. To go ahead:");
    console.say("  evenkeel rebalance" + GivenOptions.of(spec, any -> true) + options);
    return ExitStatus.DONE;
  }

  private Plan startOf(Standing standing) {
    Plan start = standing.placement();
    if (start == null) {
      throw new PlanTopicException(
          "Topic %s has no plan to start from, and any plan would move its keys. %s"
              .formatted(target.name, standing.finding()));
    } else if (standing.writers() == Standing.Writers.BYPASS) {
      console.note(
          "The active plan is bypassed, so a new one may change nothing. " + standing.finding());
    }
    return start;
  }

  private void requireNoBystanders(List<Integer> busy, int existing) {
    if (busy.isEmpty() || holdBusy) {
      return;
    }
    String problem =
        "%s would hold other keys until a long backlog is read. To spare them, give the hot key an added partition with --partitions %d, and name no other move. To go ahead all the same, add --hold-busy."
            .formatted(Waits.named(busy), existing + 1);
    if (consent.keepOrder) {
      throw new PlanTopicException(problem);
    }
    console.note(problem);
  }

  private void requireRoom(Plan before, int allowed, int existing, Standing standing) {
    if (allowed < before.partitions() && rules.namesKey()) {
      throw new BadInputException(
          "The plan has %d partitions, so %d would move other keys too. Name no key for that."
              .formatted(before.partitions(), allowed));
    } else if (allowed > existing
        && (standing.active() == null || standing.writers() == Standing.Writers.BYPASS)) {
      throw new PlanTopicException(
          "Growing %s would move the keys of writers that follow no plan. Put them all under one first."
              .formatted(target.name));
    }
  }

  /** {@code --key} gives the types that a plan leaves open. */
  private Plan withGivenTypes(Plan plan) {
    KeySpec given = keys.spec;
    if (given == null
        || plan.keySpec().isTyped()
        || given.columns().size() != plan.keySpec().columns().size()) {
      return plan;
    }
    return new Plan(
        Rekey.fillTypes(plan.keySpec(), i -> given.columns().get(i).type()),
        plan.partitions(),
        plan.base(),
        plan.rules(),
        plan.subKey(),
        plan.formats());
  }

  private Optional<String> undoCommand(Optional<PlanVersion> replaced) {
    String connection = GivenOptions.of(spec, GivenOptions.CONNECTION::contains);
    if (replaced.isPresent()) {
      return Optional.of(
          "evenkeel plans rollback %s %d%s %s"
              .formatted(
                  target.name,
                  replaced.get().version(),
                  connection + GivenOptions.of(spec, "--unordered-group"::equals),
                  consent.keepOrder ? Consent.KEEP : Consent.ALLOW));
    }

    String release = rules.toRelease();
    return release.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "evenkeel rebalance"
                + GivenOptions.of(spec, Set.of("--target", "--key")::contains)
                + connection
                + release
                + " --allow-moves");
  }
}
