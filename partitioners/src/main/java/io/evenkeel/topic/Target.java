package io.evenkeel.topic;

import io.evenkeel.key.Decoding;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.internals.ClientSettings;
import io.evenkeel.topic.internals.Compaction;
import io.evenkeel.topic.internals.TopicInspector;
import java.util.List;
import java.util.Optional;

/** A topic that a plan is to govern, and the rules for which plans it may be given. */
final class Target {
  private final String name;
  private final int partitions;
  private final boolean compacted;
  private final TopicInspector inspector;

  private Target(String name, TopicInspector inspector) {
    this.name = name;
    this.partitions = inspector.partitionCount(name);
    this.compacted = inspector.isCompacted(name);
    this.inspector = inspector;
  }

  /** The topic, having checked that the plan suits it whatever came before. */
  static Target suiting(Plan plan, String name, TopicInspector inspector) {
    Target target = new Target(name, inspector);
    try {
      plan.requireFits(name, target.partitions);
      if (target.compacted) {
        Compaction.requireSafe(plan, name);
      }
    } catch (IllegalArgumentException e) {
      throw new PlanTopicException(String.valueOf(e.getMessage()), e);
    }
    return target;
  }

  boolean wasEverWritten() {
    return inspector.wasEverWritten(name);
  }

  /**
   * Records that were written with no plan are taken to be where Kafka's default put them. But a
   * compacted topic still holds every key, so its records can show that this very plan placed them,
   * from a file or from a plan topic that was lost.
   */
  void checkFirst(Plan plan, Moves moves, ClientSettings settings, Decoding decoding) {
    if (plan.placesAlike(Plan.kafkaDefault(partitions)) || !wasEverWritten()) {
      return;
    }
    if (compacted) {
      Optional<String> misplaced =
          Misplacement.find(settings, name, partitions, plan.router(decoding));
      if (misplaced.isPresent()) {
        throw strandsKeys(misplaced.get());
      }
    } else {
      checkMove("Kafka's default placement of the records already written", moves);
    }
  }

  /** An empty topic is no excuse here: producers may be writing by the active version now. */
  void checkChange(PlanVersion active, Plan plan, Moves moves) {
    if (!plan.placesAlike(active.plan())) {
      checkMove(active.toString(), moves);
    }
  }

  /**
   * The active version cannot be read, so some producers may follow it and others the last one that
   * can. Going back to that one needs leave, but is open even to a compacted topic.
   */
  void checkRepair(List<PlanVersion> versions, Plan plan, Moves moves) {
    Plan lastReadable = Plan.kafkaDefault(partitions);
    for (PlanVersion version : versions) {
      if (version.problem().isEmpty()) {
        lastReadable = version.plan();
      }
    }
    if (!plan.placesAlike(lastReadable)) {
      checkMove("the last version that can be read", moves);
    } else if (moves == Moves.REFUSE) {
      throw new PlanTopicException(
          ("The active version of plan %s cannot be read, so replacing it may move keys. If no"
                  + " newer Evenkeel follows it, use --allow-moves (in Java, Moves.ALLOW).")
              .formatted(name));
    }
  }

  private void checkMove(String from, Moves moves) {
    if (compacted && wasEverWritten()) {
      throw strandsKeys("It places them unlike " + from + ".");
    }
    if (moves == Moves.REFUSE) {
      throw new PlanTopicException(
          ("The plan moves keys of topic %s from %s, and a moved key loses its order. If its"
                  + " readers can take that, use --allow-moves (in Java, Moves.ALLOW).")
              .formatted(name, from));
    }
  }

  private PlanTopicException strandsKeys(String evidence) {
    return new PlanTopicException(
        ("The plan moves keys, and topic %s is compacted: a moved key's old value would never be"
                + " replaced or deleted. %s Apply the plan to a new topic and copy the records there.")
            .formatted(name, evidence));
  }
}
