package io.evenkeel.streams.sampling;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.streams.sampling.internals.SamplerSettings;
import io.evenkeel.streams.sampling.internals.SamplingJob;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanTopicException;
import io.evenkeel.topic.PlanVersion;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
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
    return pinOnce(
        config,
        target,
        plans ->
            active(plans, target)
                .orElseThrow(
                    () ->
                        new PlanException(
                            ("Topic %s has no active plan to pin. Apply one, or name a source"
                                    + " topic and a strategy to sample one.")
                                .formatted(target))));
  }

  /**
   * A plan for what the source topic held when this application first asked. It governs no topic.
   * The source is read as bytes, so the strategy's key spec must give types.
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
    if (target != null) {
      return pinOnce(
          config,
          name,
          plans -> active(plans, target).orElseGet(() -> sample(settings, config, source, plans)));
    }
    Plan plan = pinOnce(config, name, plans -> sample(settings, config, source, plans));
    requireOfStrategy(plan, settings.strategy, name);
    return plan;
  }

  private static Plan pinOnce(Map<?, ?> config, String name, Function<PlanTopic, Plan> first) {
    String application = applicationId(config);
    try (PlanTopic plans = PlanTopic.open(config)) {
      return plans
          .pinned(application, name)
          .orElseGet(() -> plans.pin(application, name, first.apply(plans)));
    }
  }

  private static Plan sample(
      SamplerSettings settings, Map<?, ?> config, String source, PlanTopic plans) {
    KeySample sample = SamplingJob.read(settings, config, source, Optional.empty());
    Plan plan = SamplingJob.plan(settings, source, sample);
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

  /** Two uses of one name, or a changed strategy, must not pass for what the code now says. */
  private static void requireOfStrategy(Plan plan, Strategy strategy, String name) {
    if (plan.base() instanceof Base.Range != strategy.isRange()
        || !shape(plan.keySpec()).equals(shape(strategy.keySpec()))) {
      throw new PlanException(
          ("This application has pinned a %s as %s, but now asks for a %s. Pin that under another"
                  + " name, and give any state that the old plan placed new names too.")
              .formatted(plan, name, strategy));
    } else if (plan.partitions() != strategy.partitions()) {
      LOG.warn("Keeping the {} pinned as {}, though a {} is now asked for.", plan, name, strategy);
    }
  }

  /** The columns without their types, which sampling may have filled in. */
  private static List<?> shape(KeySpec spec) {
    return spec.columns().stream()
        .map(c -> List.of(c.source(), c.path(), c.descending(), c.nullsFirst()))
        .toList();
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
