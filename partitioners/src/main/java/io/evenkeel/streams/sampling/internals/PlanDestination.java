package io.evenkeel.streams.sampling.internals;

import io.evenkeel.plan.Plan;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a sampler's plans go. */
public interface PlanDestination extends AutoCloseable {
  /** The plan topic if the sampler has a target, and otherwise only memory. */
  static PlanDestination open(SamplerSettings settings, Map<?, ?> config) {
    return settings.target == null
        ? new InMemory()
        : new ToTopic(PlanTopic.open(config), settings.target, settings.moves);
  }

  /** The plan in force. Throws if it cannot be read: a sampler must not replace it unseen. */
  Optional<Plan> active();

  /** When the plan in force was published, if that outlives this outlet. */
  default Optional<Instant> activeSince() {
    return Optional.empty();
  }

  /** The plan that waits for a user to apply it, where a new one could do no more than that. */
  default Optional<Plan> proposal() {
    return Optional.empty();
  }

  /** Returns the version that holds the plan, if it is now active on a plan topic. */
  Optional<PlanVersion> publish(Plan plan);

  @Override
  default void close() {}

  /** Publishes by the rule for samplers. */
  record ToTopic(PlanTopic plans, String target, Moves moves) implements PlanDestination {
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
      return moves == Moves.ALLOW
          ? Optional.of(plans.apply(target, plan, moves))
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
