package io.evenkeel.streams.sampling;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;

/**
 * Samples what each interval adds to a topic. Every partition is read up to offsets taken at one
 * moment, so all are weighed over the same stretch of time, however fetches arrive.
 */
final class Follower {
  /** Of more records than this only the latest are read, so that a follower never falls behind. */
  private static final long MAX_RECORDS = 2_000_000;

  private final Settings settings;
  private final TopicKeys keys;
  private final Replanner replanner;
  private List<OffsetRange> seen = List.of();
  private Sample pending;

  private Follower(Settings settings, TopicKeys keys, Outlet outlet) {
    this.settings = settings;
    this.keys = keys;
    this.replanner = new Replanner(settings, outlet);
    this.pending = new Sample(settings.strategy);
  }

  static void run(Settings settings, Map<?, ?> config, String topic) {
    try (Outlet outlet = Outlet.open(settings, config);
        TopicKeys keys = new TopicKeys(config, topic, settings.decoding)) {
      try {
        if (settings.target != null) {
          keys.requireRoom(settings.target, settings.strategy);
        }
        Settings fitted = outlet.active().map(plan -> fitted(settings, plan)).orElse(settings);
        new Follower(fitted, keys, outlet).follow(topic);
      } catch (InterruptedException | InterruptException e) {
        // Kafka's clients do not close cleanly on an interrupted thread.
        Thread.interrupted();
      }
    }
    Thread.currentThread().interrupt();
  }

  /** Counts keys as the active plan reads and hashes them, where the strategy leaves that open. */
  private static Settings fitted(Settings settings, Plan active) {
    try {
      Settings fitted = settings.copy();
      fitted.strategy = settings.strategy.from(active);
      fitted.strategy.plan();
      return fitted;
    } catch (PlanException e) {
      return settings;
    }
  }

  private void follow(String topic) throws InterruptedException {
    seen = keys.held();
    Sample history = keys.inOrder(settings.strategy, latest(seen), settings.listener);
    SamplingJob.requireFit(history);
    if (history.records() >= settings.minRecords) {
      replanner.begin(history, Instant.now());
    } else if (topic.equals(settings.target) && !settings.strategy.isRange()) {
      // The topic's producers may be waiting for a plan, and then no records would ever come.
      replanner.begin(new Sample(settings.strategy), Instant.now());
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
          pending = new Sample(settings.strategy);
        }
      }
    }
  }

  private void step() {
    List<OffsetRange> held = keys.held();
    List<OffsetRange> added = new ArrayList<>();
    for (OffsetRange now : held) {
      int partition = now.partition();
      long last = partition < seen.size() ? seen.get(partition).until() : 0;
      // Offsets go back only when the topic has been made anew.
      long from = last > now.until() ? now.from() : Math.max(last, now.from());
      added.add(new OffsetRange(partition, from, now.until()));
    }
    Sample sample = keys.atOnce(settings.strategy, latest(added));
    seen = held;
    pending.merge(sample);
    if (Replanner.isReady(settings, pending)) {
      replanner.observe(pending, Instant.now());
      pending = new Sample(settings.strategy);
    }
  }

  /** The same part of each range's end, so that the partitions keep their weights. */
  private static List<OffsetRange> latest(List<OffsetRange> ranges) {
    double part = (double) MAX_RECORDS / ranges.stream().mapToLong(OffsetRange::size).sum();
    return part >= 1
        ? ranges
        : ranges.stream()
            .map(
                r ->
                    new OffsetRange(
                        r.partition(), r.until() - Math.round(part * (double) r.size()), r.until()))
            .toList();
  }
}
