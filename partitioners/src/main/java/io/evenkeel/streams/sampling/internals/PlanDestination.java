package io.evenkeel.streams.sampling.internals;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.PlanPublisher;
import io.evenkeel.topic.internals.PlanStore;
import io.evenkeel.topic.internals.Provenance;
import io.evenkeel.topic.internals.RecordKey;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/** Where a sampler's plans go. */
public interface PlanDestination extends AutoCloseable {
  /** The plan topic if the sampler has a target, and otherwise only memory. */
  static PlanDestination open(
      SamplerSettings settings, Map<?, ?> config, String source, boolean running) {
    return open(settings, config, source, running, () -> false);
  }

  /**
   * As above, for a task, which must publish nothing once it is revoked.
   *
   * @param source the topic that is sampled, if it is one
   * @param running whether the sampler goes on, and so publishes again and again
   */
  static PlanDestination open(
      SamplerSettings settings,
      Map<?, ?> config,
      @Nullable String source,
      boolean running,
      BooleanSupplier revoked) {
    Strategy strategy = settings.strategy;
    if (settings.moves == Moves.KEEP_ORDER
        && strategy.hotKeys() == HotKeys.SPREAD
        && strategy.subKey().isEmpty()) {
      throw new PlanException(
          "Spreading a key in turn gives up its order. Isolate hot keys, or spread them by a sub-key.");
    }
    return settings.target == null
        ? new InMemory()
        : new ToTopic(
            new PlanStore(ClientSettings.from(config)),
            settings.target,
            settings,
            source,
            running,
            revoked);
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

  /** How many partitions the governed topic has now, if there is one. */
  default OptionalInt partitions() {
    return OptionalInt.empty();
  }

  /** Returns the version that holds the plan, if it is now active on a plan topic. */
  Optional<PlanVersion> publish(Plan plan);

  @Override
  default void close() {}

  /**
   * Activates a plan if moves are allowed, and otherwise {@linkplain PlanTopic#offer offers} it.
   */
  record ToTopic(
      PlanStore plans,
      String target,
      SamplerSettings settings,
      @Nullable String source,
      boolean running,
      BooleanSupplier revoked)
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
      return settings.moves != Moves.REFUSE
          ? Optional.empty()
          : plans.version(target, RecordKey.PROPOSAL).map(PlanVersion::plan);
    }

    @Override
    public OptionalInt partitions() {
      return OptionalInt.of(plans.inspector().partitionCount(target));
    }

    @Override
    public Optional<PlanVersion> publish(Plan plan) {
      if (revoked.getAsBoolean()) {
        throw new CancellationException("The task was revoked.");
      }
      Instant since = running ? Instant.now().minus(settings.interval.multipliedBy(2)) : null;
      PlanPublisher publisher =
          new PlanPublisher(
              plans, target, settings.decoding, new Provenance(source, since, running, Map.of()));
      Optional<PlanVersion> version =
          settings.moves != Moves.REFUSE
              ? Optional.of(publisher.apply(plan, settings.moves))
              : publisher.offer(plan);
      try {
        if (running) {
          plans.prune(target::equals, PlanStore.VERSIONS_KEPT, true);
        }
      } catch (InterruptException e) {
        throw e;
      } catch (KafkaException e) {
        settings.warnOfFailure(e);
      }
      return version;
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
