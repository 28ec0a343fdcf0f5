package io.evenkeel.topic.internals;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Progress;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.internals.TopicScan;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.RecordView;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopicException;
import io.evenkeel.topic.PlanVersion;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;

/** A topic that a plan is to govern, and the rules for which plans it may be given. */
public final class GovernedTopic {
  private final String name;
  private final int partitions;
  private final boolean compacted;
  private final TopicInspector inspector;

  private GovernedTopic(String name, TopicInspector inspector) {
    this.name = name;
    this.partitions = inspector.partitionCount(name);
    this.compacted = inspector.isCompacted(name);
    this.inspector = inspector;
  }

  /** The topic, having checked that the plan suits it whatever came before. */
  public static GovernedTopic suiting(Plan plan, String name, TopicInspector inspector) {
    GovernedTopic target = new GovernedTopic(name, inspector);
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

  public boolean wasEverWritten() {
    return inspector.wasEverWritten(name);
  }

  /**
   * Records that were written with no plan are taken to be where Kafka's default put them. But a
   * compacted topic still holds every key, so its records can show that this very plan placed them,
   * from a file or from a plan topic that was lost.
   */
  public void checkFirst(Plan plan, Moves moves, ClientSettings settings, Decoding decoding) {
    if (plan.placesAlike(Plan.kafkaDefault(partitions)) || !wasEverWritten()) {
      return;
    }
    if (compacted) {
      Router router = plan.router(decoding);
      // Uncommitted records count, since they may yet be committed.
      try (TopicScan scan = new TopicScan(settings, name, IsolationLevel.READ_UNCOMMITTED, false)) {
        scan.read(scan.held(partitions), Progress.NONE, record -> requirePlaced(record, router));
      }
    } else {
      checkMove("Kafka's default placement of the records already written", moves);
    }
  }

  /** This holds for an empty topic too: producers may be writing by the active version now. */
  public void checkChange(PlanVersion active, Plan plan, Moves moves) {
    if (!plan.placesAlike(active.plan())) {
      checkMove(active.toString(), moves);
    }
  }

  /**
   * The active version cannot be read, so some producers may follow it and others the last one that
   * can. Restoring that one requires {@link Moves#ALLOW}, and is allowed even on a compacted topic.
   */
  public void checkRepair(List<PlanVersion> versions, Plan plan, Moves moves) {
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

  private void requirePlaced(ConsumerRecord<byte[], byte[]> record, Router router) {
    String fault;
    try {
      int planned = router.partition(RecordView.of(record));
      if (planned == record.partition() || router.isKeyless(record.key())) {
        return;
      }
      fault = "belongs on partition " + planned + " by the plan.";
    } catch (KeyException e) {
      fault = "does not fit the plan: " + e.getMessage();
    }
    throw strandsKeys(
        "The key at offset %d of partition %d %s"
            .formatted(record.offset(), record.partition(), fault));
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
