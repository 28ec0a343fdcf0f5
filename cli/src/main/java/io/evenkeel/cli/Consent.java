package io.evenkeel.cli;

import io.evenkeel.cli.analysis.Waits;
import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.cli.source.Span;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Option;

/** What the user allows a change of plan to do. */
final class Consent {
  static final String ALLOW = "--allow-moves";
  static final String KEEP = "--keep-order";

  @Option(
      names = ALLOW,
      description =
          "Go ahead although keys move. A key that moves leaves its order and its state behind.")
  boolean allowMoves;

  @Option(
      names = KEEP,
      description =
          "Go ahead, and keep moved keys in order. That takes PlannedProducer and OrderedConsumer. State stays behind.")
  boolean keepOrder;

  @Option(
      names = "--unordered-group",
      paramLabel = "GROUP",
      description = "With --keep-order, a consumer group that needs no order.")
  List<String> unorderedGroups = new ArrayList<>();

  /** Checks the options, and adds to the cluster's settings what a publisher must know of them. */
  Moves applyTo(ClusterOptions cluster) {
    if (allowMoves && keepOrder) {
      throw new BadInputException("Give --allow-moves or --keep-order, not both.");
    } else if (!unorderedGroups.isEmpty()) {
      cluster.more.put(PlanTopic.UNORDERED_GROUPS_CONFIG, String.join(",", unorderedGroups));
    }
    return keepOrder ? Moves.KEEP_ORDER : allowMoves ? Moves.ALLOW : Moves.REFUSE;
  }

  /** Says which partitions will wait, if order is to be kept. */
  void printWaits(
      SourceOptions source,
      String target,
      Optional<PlanVersion> active,
      Plan after,
      Console console) {
    if (keepOrder && active.isPresent() && active.get().problem().isEmpty()) {
      new Waits(source.openTopic(target, Span.ALL, Plan.kafkaDefault(1), console))
          .describe(active.get().plan(), after)
          .forEach(console::say);
    }
  }
}
