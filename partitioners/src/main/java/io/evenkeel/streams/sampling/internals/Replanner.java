package io.evenkeel.streams.sampling.internals;

import io.evenkeel.internals.Skew;
import io.evenkeel.key.KeyException;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.streams.sampling.SampledPlan;
import io.evenkeel.streams.sampling.internals.TrafficHistory.Stretches;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Decides when traffic calls for a new plan. Not thread-safe.
 *
 * <p>Any plan looks good on the records that it was made from, and thin traffic looks skewed under
 * any plan. So replanning is cross-validated, in a trial: a plan made from one stretch of traffic
 * must beat the plan in force on the <em>next</em> stretch, by more than chance explains, and that
 * twice running. Noise, a short burst and a key too heavy for any plan all fail the trial. The plan
 * that is published comes from the last two of the three stretches, since the first may be older
 * than the change.
 */
public final class Replanner {
  /** The part of the skew that a plan must remove to be worth moving keys for. */
  private static final double MIN_GAIN = 0.02;

  /** Standard deviations that tell a difference from chance. */
  private static final double SIGNIFICANT = 2;

  /** How seldom even traffic may be taken for skewed when a first plan is made. */
  private static final double FALSE_ALARMS = 0.01;

  private final SamplerSettings settings;
  private final Strategy strategy;
  private final PlanDestination destination;
  private final TrafficHistory history;
  private Optional<Plan> active = Optional.empty();
  private List<Plan> checked = List.of();
  private Instant published = Instant.MIN;

  public Replanner(SamplerSettings settings, PlanDestination destination) {
    this.settings = settings;
    this.strategy = settings.strategy;
    this.destination = destination;
    this.history = new TrafficHistory(strategy);
  }

  /** Whether a sample has records enough to be looked at. */
  public static boolean isReady(SamplerSettings settings, KeySample sample) {
    return sample.records() >= settings.minRecords || !sample.isMostlyReadable();
  }

  /** Whether the sample itself is at fault, so that offering it again would not help. */
  public static boolean isHopeless(RuntimeException failure) {
    return failure instanceof PlanException || failure instanceof KeyException;
  }

  /** Publishes a first plan from past traffic, if one is needed. */
  void begin(KeySample history, Instant now) {
    history.describeUnreadable().ifPresent(settings::warn);
    if (standingPlans(history.summary()).isEmpty()) {
      publish(firstPlan(history.summary()), history.summary(), history.unreadableKeys(), now);
    }
  }

  /** Takes the traffic of the interval that has just ended. */
  public void observe(KeySample interval, Instant now) {
    interval.describeUnreadable().ifPresent(settings::warn);
    if (!interval.isMostlyReadable()) {
      return;
    }
    List<Plan> standing = standingPlans(interval.summary());
    if (standing.isEmpty()) {
      if (hasCooledDown(now) || active.isEmpty()) {
        publish(firstPlan(interval.summary()), interval.summary(), interval.unreadableKeys(), now);
      }
      return;
    }
    try {
      tryToImprove(standing, interval, now);
    } catch (RuntimeException e) {
      // The caller offers this traffic again, and it must not count twice.
      history.forget();
      throw e;
    }
  }

  private void tryToImprove(List<Plan> standing, KeySample interval, Instant now) {
    for (Stretches traffic : history.add(interval.summary())) {
      if (improves(standing, traffic.second(), traffic.third())
          && improves(standing, traffic.first(), traffic.second())
          && hasCooledDown(now)) {
        KeySummary recent = strategy.newSummary();
        recent.merge(traffic.second());
        recent.merge(traffic.third());
        publish(replan(standing.get(0), recent), recent, interval.unreadableKeys(), now);
        return;
      }
    }
  }

  /** The active plan and then the proposal, as far as they are plans of this strategy. */
  private List<Plan> standingPlans(KeySummary traffic) {
    Optional<Plan> before = active;
    active = destination.active();
    if (!active.equals(before)) {
      history.forget();
    }
    checked =
        Stream.concat(active.stream(), destination.proposal().stream())
            .filter(plan -> checked.contains(plan) || canStartFrom(plan, traffic))
            .toList();
    return checked;
  }

  private boolean canStartFrom(Plan plan, KeySummary traffic) {
    try {
      replan(plan, traffic);
      skew(plan, traffic);
      return true;
    } catch (PlanException | KeyException e) {
      return false;
    }
  }

  /** Skew within sampling noise leaves the hash alone: balancing it would overfit the sample. */
  private Plan firstPlan(KeySummary traffic) {
    if (!strategy.isRange()) {
      Plan plain = strategy.plan();
      if (skew(plain, traffic) <= skewByChance(traffic)) {
        return plain;
      }
    }
    return strategy.plan(traffic);
  }

  /** Whether a plan for the earlier traffic would have served the later better than all these. */
  private boolean improves(List<Plan> standing, KeySummary earlier, KeySummary later) {
    double skew = standing.stream().mapToDouble(plan -> skew(plan, later)).min().orElseThrow();
    double chance = SIGNIFICANT * deviation(skew, later);
    return skew - chance > settings.threshold
        && skew - skew(replan(standing.get(0), earlier), later) > Math.max(chance, MIN_GAIN * skew);
  }

  private Plan replan(Plan from, KeySummary traffic) {
    return strategy.from(from).plan(traffic);
  }

  /** Skew over all the strategy's partitions, those that the plan leaves unused included. */
  private double skew(Plan plan, KeySummary traffic) {
    return Skew.of(traffic.loads(plan, strategy.weight()), strategy.partitions());
  }

  /** The skew that even traffic may show on so few records, by Bernstein's inequality. */
  private double skewByChance(KeySummary traffic) {
    double variance = Math.pow(deviation(1, traffic), 2);
    double tail = Math.log(strategy.partitions() / FALSE_ALARMS) * variance;
    return 1 + Math.sqrt(2 * tail) + 2 * tail / 3;
  }

  /** The standard deviation of a skew measured on this many independent records. */
  private double deviation(double skew, KeySummary traffic) {
    return Math.sqrt(skew * strategy.partitions() / (double) traffic.total(Weight.RECORDS));
  }

  private boolean hasCooledDown(Instant now) {
    Instant since = now.minus(settings.coolDown);
    return !published.isAfter(since)
        && !destination.activeSince().orElse(Instant.MIN).isAfter(since);
  }

  private void publish(Plan plan, KeySummary traffic, long unreadableKeys, Instant now) {
    SampledPlan sampled =
        new SampledPlan(plan, traffic, unreadableKeys, active, destination.publish(plan));
    published = now;
    history.forget();
    settings.announce(sampled);
  }
}
