package io.evenkeel.streams.sampling.internals;

import io.evenkeel.key.Decoding;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Where a sampler's plans go. */
public interface PlanDestination extends AutoCloseable {
  /** The plan topic if the sampler has a target, and otherwise only memory. */
  static PlanDestination open(SamplerSettings settings, Map<?, ?> config) {
    return open(settings, config, () -> false);
  }

  /** As above, for a task, which must publish nothing once it is revoked. */
  static PlanDestination open(SamplerSettings settings, Map<?, ?> config, BooleanSupplier revoked) {
    return settings.target == null
        ? new InMemory()
        : new ToTopic(
            PlanTopic.open(config), settings.target, settings.moves, settings.decoding, revoked);
  }

  /** The plan in force. Throws if it cannot be read: a sampler must not replace it unseen. */
  Optional<Plan> active();

  /** When the plan in force was published, if the plan topic records that. */
  default Optional<Instant> activeSince() {
    return Optional.empty();
  }

  /** The pending proposal, if a new plan would only be proposed too. */
  default Optional<Plan> proposal() {
    return Optional.empty();
  }

  /** Returns the version that holds the plan, if it is now active on a plan topic. */
  Optional<PlanVersion> publish(Plan plan);

  @Override
  default void close() {}

  /**
   * Activates a plan if moves are allowed, and otherwise {@linkplain PlanTopic#offer offers} it.
   */
  record ToTopic(
      PlanTopic plans, String target, Moves moves, Decoding decoding, BooleanSupplier revoked)
      implements PlanDestination {
    @Override
    public Optional<Plan> active() {
      return plans.active(target).map(PlanVersion::plan);
    }

    @Override
    public Optional<Instant> activeSince() {
      return plans.active(target).map(PlanVersion::publishedAt);
    }

    @Override
    public Optional<Plan> proposal() {
      return moves == Moves.ALLOW ? Optional.empty() : plans.proposal(target);
    }

    @Override
    public Optional<PlanVersion> publish(Plan plan) {
      if (revoked.getAsBoolean()) {
        throw new CancellationException("The task was revoked.");
      }
      return moves == Moves.ALLOW
          ? Optional.of(plans.apply(target, plan, moves, decoding))
          : plans.offer(target, plan);
    }

    @Override
    public void close() {
      plans.close();
    }
  }

  /** Takes the latest plan to be in force. */
  final class InMemory implements PlanDestination {
    private @Nullable Plan latest;

    @Override
    public Optional<Plan> active() {
      return Optional.ofNullable(latest);
    }

    @Override
    public Optional<PlanVersion> publish(Plan plan) {
      latest = plan;
      return Optional.empty();
    }
  }
}
