package io.evenkeel.topic.internals;

import io.evenkeel.internals.Offsets;
import io.evenkeel.internals.Progress;
import io.evenkeel.internals.TopicScan;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopicException;
import io.evenkeel.topic.internals.writers.PlacementEvidence;
import java.util.Locale;
import java.util.Optional;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jspecify.annotations.Nullable;

/** A topic that a plan is to govern, and the rules for which plans it may be given. */
final class GovernedTopic {
  private static final String CONSENT = "use --allow-moves (in Java, Moves.ALLOW).";

  private final String name;
  private final int partitions;
  private final boolean compacted;
  private final PlanStore store;
  private final Plan plan;
  private final Decoding decoding;
  private boolean readAll;

  /** Checks that the plan suits the topic's compaction, whatever came before. */
  GovernedTopic(String name, Plan plan, Decoding decoding, PlanStore store) {
    this.name = name;
    this.partitions = store.inspector().partitionCount(name);
    this.compacted = store.inspector().isCompacted(name);
    this.store = store;
    this.plan = plan;
    this.decoding = decoding;
    try {
      if (compacted) {
        Compaction.requireSafe(plan, name);
      }
    } catch (IllegalArgumentException e) {
      throw new PlanTopicException(String.valueOf(e.getMessage()), e);
    }
  }

  GovernedTopic requireRoom() {
    try {
      plan.requireFits(name, partitions);
      return this;
    } catch (PlanException e) {
      throw new PlanTopicException(String.valueOf(e.getMessage()), e);
    }
  }

  boolean wasEverWritten() {
    return store.inspector().wasEverWritten(name);
  }

  /** With no plan in force, only the records can say where keys have been going. */
  void checkFirst(Moves moves) {
    if (moves == Moves.KEEP_ORDER) {
      OrderedChange.requireOrderable(plan);
    }
    if (!wasEverWritten()) {
      return;
    }
    PlacementEvidence seen;
    try {
      seen = read(null, compacted);
    } catch (KafkaException e) {
      if (compacted || moves != Moves.ALLOW || !isForbidden(e)) {
        throw e;
      }
      return;
    }
    String example = seen.example().orElse("");
    if (seen.misplacedShare() > 0) {
      checkMove(
          String.format(
              Locale.ROOT,
              "Of the %,d records read, %.1f%% lie elsewhere than it puts them. %s %s",
              seen.keyed(),
              100 * seen.misplacedShare(),
              example,
              seen.describeWriter()),
          moves);
    } else if (seen.unreadable() > 0) {
      checkDoubt(example + " If they need a deserializer, name it.", moves);
    } else if (seen.hasUnprovenRule(readAll)) {
      checkMove("The records do not show that its rules are followed already.", moves);
    } else if (seen.records() == 0 && !compacted) {
      checkDoubt("Its records have been deleted.", moves);
    }
  }

  /** This holds for an empty topic too: producers may be writing by the active version now. */
  void checkChange(Plan inForce, String itsName, Moves moves) {
    requireReadable(inForce);
    if (!plan.placesAlike(inForce)) {
      checkMove(
          "It places them unlike " + itsName + ".",
          moves == Moves.KEEP_ORDER ? Moves.ALLOW : moves);
      if (moves == Moves.KEEP_ORDER) {
        OrderedChange.requireOrderable(plan);
        OrderedChange.requireGates(name, store);
      }
    } else if (!plan.formats().equals(inForce.formats())) {
      // Only the records can show whether another reading gives the same keys.
      checkFirst(moves);
    }
  }

  /**
   * The active version cannot be read, so some producers may follow it and others the last one that
   * can. Restoring that one requires {@link Moves#ALLOW}, and is allowed even on a compacted topic.
   */
  void checkRepair(Optional<Plan> lastReadable, Moves moves) {

    if (lastReadable.isEmpty()) {
      checkFirst(moves);
    } else {
      checkChange(lastReadable.get(), "the last version that can be read", moves);
    }
    if (moves != Moves.ALLOW) {
      throw new PlanTopicException(
          "The active version of plan %s cannot be read, so replacing it may move keys. If no newer Evenkeel follows it, %s"
              .formatted(name, CONSENT));
    }
  }

  /** Someone who may not read the topic may still change its plan. */
  private void requireReadable(Plan inForce) {
    boolean readsAnything = !plan.keySpec().equals(KeySpec.SERIALIZED_KEY) || plan.subKey() != null;
    try {
      if (readsAnything) {
        read(inForce, false);
      }
    } catch (KafkaException e) {
      if (!isForbidden(e)) {
        throw e;
      }
    }
  }

  /**
   * Refuses a plan that cannot read the records. Uncommitted ones count, as they may yet commit.
   */
  private PlacementEvidence read(@Nullable Plan inForce, boolean whole) {
    PlacementEvidence seen = new PlacementEvidence(plan, inForce, partitions, decoding);
    boolean readsValues =
        PlacementEvidence.needsValues(plan)
            || (inForce != null && PlacementEvidence.needsValues(inForce));
    try (TopicScan scan =
        new TopicScan(store.settings(), name, IsolationLevel.READ_UNCOMMITTED, readsValues)) {
      Offsets held = scan.held(partitions);
      Offsets wanted = whole ? held : scan.newest(PlacementEvidence.NEWEST, held);
      readAll = wanted.size() == held.size();
      scan.read(wanted, Progress.NONE, seen);
    }
    seen.fault()
        .ifPresent(
            fault -> {
              throw new PlanTopicException(
                  "Under this plan, sends to %s would fail. %s".formatted(name, fault));
            });
    return seen;
  }

  private static boolean isForbidden(KafkaException e) {
    return e.getCause() instanceof AuthorizationException;
  }

  private void checkMove(String evidence, Moves moves) {
    check("The plan moves keys of topic %s. %s".formatted(name, evidence), moves);
  }

  private void checkDoubt(String reason, Moves moves) {
    check(
        "It cannot be told whether the plan moves keys of topic %s. %s".formatted(name, reason),
        moves);
  }

  private void check(String finding, Moves moves) {
    if (compacted && wasEverWritten()) {
      throw new PlanTopicException(
          finding
              + " The topic is compacted, so a moved key's old value would never be replaced or deleted. To move keys, apply the plan to a new topic and copy the records there.");
    } else if (moves == Moves.REFUSE) {
      throw new PlanTopicException(
          finding
              + " A moved key loses its order. If the readers can take that, "
              + CONSENT
              + " If not, see --keep-order.");
    } else if (moves == Moves.KEEP_ORDER) {
      throw new PlanTopicException(
          finding
              + " Order is kept only from a plan that the writers follow. First apply one that places keys as they lie, and give every writer PlannedProducer.");
    }
  }
}
