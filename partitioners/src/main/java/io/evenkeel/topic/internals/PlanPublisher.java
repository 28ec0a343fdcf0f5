package io.evenkeel.topic.internals;

import io.evenkeel.key.Decoding;
import io.evenkeel.key.internals.Rekey;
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
    Optional<Provenance> followed = store.read().flatMap(plans -> plans.log().followed(target));
    if (active.isPresent() && followed.isPresent()) {
      return steer(active.get(), plan, moves, followed.get());
    }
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
    return won(
        store.publish(
            target,
            active.map(PlanVersion::version).orElse(0) + 1,
            new PlanJson.Stored(plan, ends),
            provenance),
        plan);
  }

  /** A balanced shuffle keeps order and state through any move, so either consent will do. */
  private PlanVersion steer(PlanVersion active, Plan plan, Moves moves, Provenance followed) {
    Footprint footprint =
        Footprint.of(followed)
            .orElseThrow(
                () ->
                    new PlanTopicException(
                        "Plan %s belongs to a sort, which chooses each window's version itself."
                            .formatted(target)));
    if (active.plan().equals(plan)) {
      return active;
    }
    rehearseSteering(active.plan(), plan);
    plan.requireFits(target, footprint.partitions());
    if (moves == Moves.REFUSE && !plan.placesAlike(active.plan())) {
      throw new PlanTopicException(
          "The plan moves keys of %s. They keep their order and their state; to go ahead, use --keep-order (in Java, Moves.KEEP_ORDER)."
              .formatted(target));
    }
    return won(
        store.publish(target, active.version() + 1, plan, footprint.toProvenance(false)), plan);
  }

  /**
   * A plan that cannot read a key would stop the application, and its topic may hold none to try.
   */
  private void rehearseSteering(Plan before, Plan after) {
    Footprint.requireFollowable(after);
    boolean readsAlike =
        Rekey.fillsIn(after.keySpec(), before.keySpec())
            && before.formats().equals(after.formats());
    if (!readsAlike
        && !store.read().stream()
            .flatMap(plans -> plans.versions(target, Integer.MAX_VALUE).stream())
            .anyMatch(old -> old.problem().isEmpty() && old.plan().equals(after))) {
      throw new PlanTopicException(
          "The application behind %s reads its keys as \"%s\". To read them otherwise, change its strategy."
              .formatted(target, before.keySpec()));
    }
  }

  private static PlanVersion won(PlanVersion winner, Plan plan) {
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
    if (store.footprint(target).isPresent()) {
      rehearseSteering(before, after);
    } else {
      new GovernedTopic(target, after, decoding, store).checkChange(before, "now", moves);
    }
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
