package io.evenkeel.streams.internals.handover;

import io.evenkeel.topic.internals.PlanStore;
import java.time.Duration;

/** Deletes the old versions of a balanced shuffle's plan that no task needs any more. */
record Pruning(String topic, PlanStore store, TaskOffsets offsets) {
  /** A sender that does not exist yet will start from a version that was active this recently. */
  private static final Duration GRACE = Versions.FRESH.multipliedBy(3);

  void run(History history) {
    int floor = history.latest() - PlanStore.VERSIONS_KEPT + 1;
    if (floor <= history.floor()) {
      return;
    }
    long agedBy = System.currentTimeMillis() - GRACE.toMillis();
    int limit = Math.min(floor, offsets.settled());
    store.read().stream()
        .flatMap(plans -> plans.log().winners(topic).stream())
        .filter(entry -> entry.key().version() <= limit && entry.timestamp() <= agedBy)
        // A version that no operator vouches for may only stand for the one before it.
        .filter(entry -> !entry.provenance().operator().isEmpty())
        .mapToInt(entry -> entry.key().version())
        .max()
        .ifPresent(first -> store.delete(topic, version -> version < first));
  }
}
