package io.evenkeel.topic.internals;

import io.evenkeel.key.Decoding;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.internals.PlanJson;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanTopicException;
import io.evenkeel.topic.PlanVersion;
import java.util.List;
import java.util.Optional;

/**
 * Publishes plans for a topic, having looked at what they would do. {@link PlanTopic} states the
 * rules.
 */
public record PlanPublisher(
    PlanStore store, String target, Decoding decoding, Provenance provenance) {
  public PlanVersion apply(Plan plan, Moves moves) {
    return replace(store.active(target), plan, moves);
  }

  /** As {@link #apply}, but refused if the active version is no longer this one. */
  public PlanVersion replace(Optional<PlanVersion> active, Plan plan, Moves moves) {
    boolean wasOrdered = active.filter(PlanVersion::keepsOrder).isPresent();
    // Under ALLOW the same plan is published again, for the producers that cannot keep order.
    if (active.isPresent() && holds(active.get(), plan) && !(wasOrdered && moves == Moves.ALLOW)) {
      return active.get();
    }
    GovernedTopic topic = new GovernedTopic(target, plan, decoding, store).requireRoom();
    if (active.isEmpty()) {
      topic.checkFirst(moves);
    } else if (active.get().problem().isEmpty()) {
      topic.checkChange(active.get().plan(), active.get().toString(), moves);
    } else {
      topic.checkRepair(store.read().flatMap(plans -> plans.lastReadable(target)), moves);
    }
    // Producers that kept an older plan must not jump to this one either, if it moves nothing.
    boolean ordered =
        moves != Moves.ALLOW
            && active.isPresent()
            && (wasOrdered || !plan.placesAlike(active.get().plan()));
    List<Long> ends =
        ordered ? OrderedChange.prepare(target, active.orElseThrow(), store) : List.of();
    PlanVersion winner =
        store.publish(
            target,
            active.map(PlanVersion::version).orElse(0) + 1,
            new PlanJson.Stored(plan, ends),
            provenance);
    if (!holds(winner, plan)) {
      throw new PlanTopicException(
          "Another publisher made %s first, so this plan is not active. Compare the two, and apply this one again if it is still wanted."
              .formatted(winner));
    }
    return winner;
  }

  /**
   * Refuses what this consent would not allow, as if the topic had all the partitions that the plan
   * needs.
   */
  public void rehearse(Plan before, Plan after, Moves moves) {
    new GovernedTopic(target, after, decoding, store).checkChange(before, "now", moves);
  }

  public Optional<PlanVersion> offer(Plan plan) {
    GovernedTopic topic = new GovernedTopic(target, plan, decoding, store).requireRoom();
    Optional<PlanVersion> active = store.active(target);
    if (active.isEmpty() && !topic.wasEverWritten()) {
      active = Optional.of(store.publish(target, 1, plan, provenance));
    }
    if (active.isPresent() && holds(active.get(), plan)) {
      return active;
    }
    store.propose(target, plan, provenance);
    return Optional.empty();
  }

  private static boolean holds(PlanVersion version, Plan plan) {
    return version.problem().isEmpty() && version.plan().equals(plan);
  }
}
