package io.evenkeel.streams.sampling.internals;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.evenkeel.internals.Offsets;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.sample.internals.KeySample;
import java.time.Instant;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;

/**
 * Samples what each interval adds to a topic. Every partition is read up to offsets taken at one
 * moment, so all are weighed over the same stretch of time, however fetches arrive.
 */
public final class ContinuousSampler {
  /** Of more records than this only the latest are read, so that a follower never falls behind. */
  private static final long MAX_RECORDS = 2_000_000;

  private final SamplerSettings settings;
  private final SampledTopic source;
  private final Replanner replanner;
  private long[] seenUntil = {};
  private KeySample pending;

  private ContinuousSampler(
      SamplerSettings settings, SampledTopic source, PlanDestination destination) {
    this.settings = settings;
    this.source = source;
    this.replanner = new Replanner(settings, destination);
    this.pending = new KeySample(settings.strategy.newSummary());
  }

  public static void run(SamplerSettings settings, Map<?, ?> config, String topic) {
    try (PlanDestination destination = PlanDestination.open(settings, config, topic, true)) {
      try {
        SamplerSettings fitted =
            destination.active().map(plan -> fitted(settings, plan)).orElse(settings);
        try (SampledTopic source = new SampledTopic(fitted, config, topic)) {
          try {
            new ContinuousSampler(fitted, source, destination).follow(topic);
          } finally {
            // Kafka's clients do not close cleanly on an interrupted thread.
            Thread.interrupted();
          }
        }
      } catch (InterruptedException | InterruptException e) {
        Thread.interrupted();
      }
    }
    Thread.currentThread().interrupt();
  }

  /** Counts keys as the active plan reads and hashes them, where the strategy leaves that open. */
  private static SamplerSettings fitted(SamplerSettings settings, Plan active) {
    try {
      SamplerSettings fitted = settings.copy();
      fitted.strategy = settings.strategy.from(active);
      fitted.strategy.plan();
      return fitted;
    } catch (PlanException e) {
      return settings;
    }
  }

  private void follow(String topic) throws InterruptedException {
    Offsets held = source.held();
    seenUntil = held.until();
    KeySample history = source.history(latest(held));
    if (history.records() >= settings.minRecords) {
      replanner.begin(history, Instant.now());
    } else if (topic.equals(settings.target) && !settings.strategy.isRange()) {
      // The topic's producers may be waiting for a plan, and then no records would ever come.
      replanner.begin(new KeySample(settings.strategy.newSummary()), Instant.now());
    } else {
      pending = history;
    }
    long started = System.nanoTime();
    while (!Thread.interrupted()) {
      NANOSECONDS.sleep(started + settings.interval.toNanos() - System.nanoTime());
      started = System.nanoTime();
      try {
        step();
      } catch (InterruptException e) {
        throw e;
      } catch (KafkaException | IllegalArgumentException e) {
        settings.warnOfFailure(e);
        if (Replanner.isHopeless(e)) {
          pending = new KeySample(settings.strategy.newSummary());
        }
      }
    }
  }

  private void step() {
    Offsets held = source.held();
    // Offsets go back only when the topic has been made anew.
    Offsets added =
        held.startingAt(
            p -> p < seenUntil.length && seenUntil[p] <= held.until()[p] ? seenUntil[p] : 0);
    KeySample sample = source.interval(latest(added));
    seenUntil = held.until();
    pending.merge(sample);
    if (Replanner.isReady(settings, pending)) {
      replanner.observe(pending, Instant.now());
      pending = new KeySample(settings.strategy.newSummary());
    }
  }

  /** The same part of each range's end, so that the partitions keep their weights. */
  private static Offsets latest(Offsets offsets) {
    double part = Math.min(1, (double) MAX_RECORDS / offsets.size());
    return offsets.startingAt(
        p -> offsets.until()[p] - Math.round(part * (double) offsets.size(p)));
  }
}
