package io.evenkeel.streams.sampling;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.streams.sampling.internals.PinnedPlans;
import io.evenkeel.streams.sampling.internals.SamplerSettings;
import io.evenkeel.streams.sampling.internals.SamplingJob;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanTopicException;
import io.evenkeel.topic.PlanVersion;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.streams.StreamsConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a Streams application a plan that never changes under it, because state does not follow a
 * key that moves.
 *
 * <pre>{@code
 * Plan plan = Pinning.pin(props, "flights", Strategy.range(12).withKey("origin string"));
 * }</pre>
 *
 * <p>The first call stores a copy in the plan topic, under the {@code application.id} of the
 * configuration. Every instance and every restart gets that copy, even instances that race.
 */
public final class Pinning {
  private static final Logger LOG = LoggerFactory.getLogger(Pinning.class);

  private Pinning() {}

  /**
   * The plan that was active for a topic when this application first asked.
   *
   * @throws PlanException if the topic has no active plan
   */
  public static Plan pin(Map<?, ?> config, String target) {
    String application = applicationId(config);
    try (PlanTopic plans = PlanTopic.open(config)) {
      return plans
          .pinned(application, target)
          .or(() -> active(plans, target).map(plan -> plans.pin(application, target, plan)))
          .orElseThrow(
              () ->
                  new PlanException(
                      ("Topic %s has no active plan to pin. Apply one, or name a source topic and a strategy"
                              + " to sample one.")
                          .formatted(target)));
    }
  }

  /**
   * A plan for what the source topic held when this application first asked. It governs no topic.
   * The source is read as bytes, so the strategy's key spec must give types.
   *
   * <p>Hot keys cannot be found in an empty topic. A strategy that asks for them then gets a plan
   * with none, which is not pinned: the next start samples again.
   *
   * @throws PlanException if ranges are asked of an empty topic, or the pinned copy is of another
   *     kind or key than the strategy
   */
  public static Plan pin(Map<?, ?> config, String source, Strategy strategy) {
    return pin(config, source, Sampler.of(strategy));
  }

  /**
   * As {@link #pin(Map, String, Strategy)}, with a sampler's other options. If the sampler has a
   * target, the plan is that topic's active one; only if there is none is the source sampled, and
   * the result made active.
   *
   * @throws PlanException if a first plan would move keys in the target, and may not
   */
  public static Plan pin(Map<?, ?> config, String source, Sampler sampler) {
    String target = sampler.settings().target;
    return pin(config, source, sampler, target == null ? source + ":sampled" : target);
  }

  /** As {@link #pin(Map, String, Sampler)}, under a name that tells it from other pinned plans. */
  public static Plan pin(Map<?, ?> config, String source, Sampler sampler, String name) {
    SamplerSettings settings = sampler.settings();
    String target = settings.target;
    String application = applicationId(config);
    try (PlanTopic plans = PlanTopic.open(config)) {
      Optional<Plan> pinned = plans.pinned(application, name);
      if (pinned.isPresent()) {
        if (target == null) {
          PinnedPlans.requireOfStrategy(pinned.get(), settings.strategy, name);
        }
        return pinned.get();
      }
      Optional<Plan> active = Optional.ofNullable(target).flatMap(topic -> active(plans, topic));
      if (active.isPresent()) {
        return plans.pin(application, name, active.get());
      }
      KeySample sample = SamplingJob.read(settings, config, source, Optional.empty());
      Plan plan = SamplingJob.plan(settings, source, sample);
      if (sample.records() == 0 && settings.strategy.hotKeys() != HotKeys.WHOLE) {
        LOG.warn(
            "{} has no records to find hot keys in, so {} is not pinned yet. The next start samples it again.",
            source,
            name);
        return plan;
      }
      Plan first = plans.pin(application, name, publish(plan, sample, settings, plans));
      if (target == null) {
        PinnedPlans.requireOfStrategy(first, settings.strategy, name);
      }
      return first;
    }
  }

  private static Plan publish(
      Plan plan, KeySample sample, SamplerSettings settings, PlanTopic plans) {
    Optional<PlanVersion> version =
        Optional.ofNullable(settings.target).map(t -> activate(plans, t, plan, settings));
    Plan chosen = version.map(PlanVersion::plan).orElse(plan);
    settings.announce(
        new SampledPlan(
            chosen, sample.summary(), sample.unreadableKeys(), Optional.empty(), version));
    return chosen;
  }

  /** Gives a target its first version, unless another instance has while this one was sampling. */
  private static PlanVersion activate(
      PlanTopic plans, String target, Plan plan, SamplerSettings settings) {
    return plans
        .active(target)
        .or(() -> plans.offer(target, plan))
        .or(() -> plans.active(target))
        .orElseGet(
            () -> {
              try {
                return plans.apply(target, plan, settings.moves, settings.decoding);
              } catch (PlanTopicException e) {
                return plans.active(target).orElseThrow(() -> onlyProposed(target, e));
              }
            });
  }

  private static PlanException onlyProposed(String target, PlanTopicException refusal) {
    return new PlanException(
        ("The sampled plan is only the proposal for %s; start again once it is applied (evenkeel"
                + " apply). %s")
            .formatted(target, refusal.getMessage()),
        refusal);
  }

  private static Optional<Plan> active(PlanTopic plans, String target) {
    return plans.active(target).map(PlanVersion::plan);
  }

  private static String applicationId(Map<?, ?> config) {
    String name = StreamsConfig.APPLICATION_ID_CONFIG;
    String id = ClientSettings.from(config).text(name).orElse("");
    if (id.isEmpty()) {
      throw new IllegalArgumentException(
          "A plan is pinned under its application's id; set " + name + " in the configuration.");
    }
    return id;
  }
}
