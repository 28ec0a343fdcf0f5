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
import java.util.ArrayList;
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
 * that is published leaves out the first stretch, which may be older than the change.
 */
public final class Replanner {
  /** The part of the skew that a plan must remove to be worth moving keys for. */
  private static final double MIN_GAIN = 0.02;

  /** With this many records a partition, a plan that is fitted to them is off by a few percent. */
  private static final long RECORDS_TO_FIT = 3000;

  /** With fewer, a plan that does more than spread hot keys waits for this many intervals. */
  private static final int STREAK = 5;

  /** Standard deviations that tell a difference from chance. */
  private static final double SIGNIFICANT = 2;

  private final SamplerSettings settings;
  private final Strategy strategy;
  private final PlanDestination destination;
  private final TrafficHistory history;
  private final CoolingKeys cooling;
  private final List<KeySummary> streak = new ArrayList<>();
  private Optional<Plan> active = Optional.empty();
  private List<Plan> checked = List.of();
  private Instant published = Instant.MIN;
  private Instant now = Instant.EPOCH;
  private int topicPartitions = Integer.MAX_VALUE;

  public Replanner(SamplerSettings settings, PlanDestination destination) {
    this.settings = settings;
    this.strategy = settings.strategy;
    this.destination = destination;
    this.history = new TrafficHistory(strategy);
    this.cooling = new CoolingKeys(strategy);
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
    this.now = now;
    reportGrowth();
    List<Plan> standing = standingPlans(interval.summary());
    if (standing.isEmpty()) {
      if (hasCooledDown(now) || active.isEmpty()) {
        publish(firstPlan(interval.summary()), interval.summary(), interval.unreadableKeys(), now);
      }
      return;
    }
    cooling.observe(standing.get(0), interval.summary(), now);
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
      boolean passes =
          improves(standing, traffic.second(), traffic.third())
              && improves(standing, traffic.first(), traffic.second());
      List<KeySummary> evidence =
          traffic.brief()
              ? extendStreak(passes, traffic)
              : List.of(traffic.second(), traffic.third());
      if (passes && hasCooledDown(now)) {
        KeySummary recent = strategy.newSummary();
        evidence.forEach(recent::merge);
        Plan plan = replan(standing.get(0), recent);
        boolean fitsClosely =
            recent.total(Weight.RECORDS) >= RECORDS_TO_FIT * strategy.partitions();
        if (fitsClosely
            || !traffic.brief()
            || evidence.size() == STREAK
            || onlySpreads(standing.get(0), plan)) {
          publish(plan, recent, interval.unreadableKeys(), now);
          return;
        }
      }
    }
  }

  /** The latest intervals for which the trial has passed without a break. */
  private List<KeySummary> extendStreak(boolean passes, Stretches traffic) {
    if (!passes || streak.isEmpty() || !streak.get(streak.size() - 1).equals(traffic.second())) {
      streak.clear();
      streak.add(traffic.second());
    }
    streak.add(traffic.third());
    streak.subList(0, Math.max(0, streak.size() - STREAK)).clear();
    return List.copyOf(streak);
  }

  /** Such a change is not fitted to the traffic, so more records would not improve it. */
  private static boolean onlySpreads(Plan before, Plan after) {
    return before.base().equals(after.base())
        && after.rules().stream()
            .allMatch(
                rule ->
                    before.rules().contains(rule)
                        || rule.partitions().equals(after.sharedPartitions()));
  }

  private void reportGrowth() {
    int count = destination.partitions().orElse(0);
    if (count > topicPartitions && count > strategy.partitions()) {
      settings.warn(
          "Topic %s has grown to %d partitions, but this sampler plans for %d. Start it again with the new count to use them."
              .formatted(settings.target, count, strategy.partitions()));
    }
    topicPartitions = count;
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
      strategy.from(plan).plan(traffic);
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
    // Short of the threshold, so that the result is not on the verge of the next plan.
    double evenEnough = Math.max(1 + 0.8 * (settings.threshold - 1), skewByChance(traffic));
    return cooling.replan(from, traffic, evenEnough, now);
  }

  /** Skew over all the strategy's partitions, those that the plan leaves unused included. */
  private double skew(Plan plan, KeySummary traffic) {
    return Skew.of(traffic.loads(plan, strategy.weight()), strategy.partitions());
  }

  private double skewByChance(KeySummary traffic) {
    return Skew.byChance(strategy.partitions(), traffic.total(Weight.RECORDS));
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
    cooling.observe(plan, traffic, now);
    history.forget();
    settings.announce(sampled);
  }
}
