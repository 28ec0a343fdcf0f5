package io.evenkeel.streams.sampling;

import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Growth;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.topic.PlanVersion;
import java.util.Optional;

/**
 * A plan, the traffic that it was made for, and what became of it.
 *
 * @param unreadableKeys how many records the summary leaves out because they did not fit the key
 *     spec
 * @param previous the plan that was in force before
 * @param version the target's active version, if that holds this plan; empty if the plan is only
 *     the proposal, or the sampler has no target
 */
public record SampledPlan(
    Plan plan,
    KeySummary summary,
    long unreadableKeys,
    Optional<Plan> previous,
    Optional<PlanVersion> version) {

  /** Present if the plan is one of ranges that new keys will outgrow. */
  public Optional<Growth> growth() {
    return plan.base() instanceof Base.Range ? summary.growth() : Optional.empty();
  }
}
