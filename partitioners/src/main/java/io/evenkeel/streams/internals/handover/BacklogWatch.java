package io.evenkeel.streams.internals.handover;

import io.evenkeel.internals.Skew;
import io.evenkeel.key.KeyException;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import io.evenkeel.streams.sampling.internals.Replanner;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Calls for a new plan when a skewed backlog waits in the repartition topic.
 *
 * <p>A {@link Replanner} waits for skew to last, since it plans for traffic that is yet to come.
 * But senders can write a whole backlog in a moment. Those records are known, so a plan that is
 * fitted to them needs no trial.
 */
final class BacklogWatch {
  /**
   * A partition is behind if it has this many records to go, and would need this many intervals.
   */
  private static final long FEWEST_RECORDS = 1000;

  private static final int INTERVALS_TO_DRAIN = 5;

  /**
   * A thread reads its partitions in turn, so each is judged by its pace over this many intervals.
   */
  private static final int INTERVALS_WATCHED = 3;

  /** The part of the skew that a plan must remove. */
  private static final double MIN_GAIN = 0.1;

  private static final int MAX_SUMMARIES = 8;

  /** How far a task has committed its partition, and where that ends. */
  record Queue(long position, long end) {
    long lag() {
      return end - position;
    }
  }

  private final Strategy strategy;

  /** The traffic that may still wait, the oldest first. */
  private final Deque<KeySummary> waiting = new ArrayDeque<>();

  /** The queues in the latest intervals since the plan last changed. */
  private final Deque<List<Queue>> watched = new ArrayDeque<>();

  private @Nullable Plan plan;

  BacklogWatch(Strategy strategy) {
    this.strategy = strategy;
  }

  /** Takes an interval's traffic, and returns the plan to publish, if any. */
  Optional<Plan> observe(KeySummary interval, Plan active, Supplier<List<Queue>> queues) {
    if (!active.equals(plan)) {
      watched.clear();
      plan = active;
    }
    if (interval.total(Weight.RECORDS) > 0) {
      if (waiting.size() == MAX_SUMMARIES) {
        waiting.addFirst(merged(List.of(waiting.remove(), waiting.remove())));
      }
      waiting.add(interval);
    } else if (waiting.isEmpty()) {
      watched.clear();
      return Optional.empty();
    }
    List<Queue> now = queues.get();
    forgetWhatWasRead(now.stream().mapToLong(Queue::lag).sum());
    watched.add(now);
    if (watched.size() <= INTERVALS_WATCHED) {
      return Optional.empty();
    }
    List<Queue> before = watched.remove();
    boolean behind =
        IntStream.range(0, before.size()).anyMatch(p -> isBehind(before.get(p), now.get(p)));
    return behind && !waiting.isEmpty() ? relief(active, merged(waiting)) : Optional.empty();
  }

  private void forgetWhatWasRead(long lag) {
    long records = waiting.stream().mapToLong(traffic -> traffic.total(Weight.RECORDS)).sum();
    while (!waiting.isEmpty()
        && (lag < FEWEST_RECORDS || records - waiting.getFirst().total(Weight.RECORDS) >= lag)) {
      records -= waiting.remove().total(Weight.RECORDS);
    }
  }

  private static boolean isBehind(Queue before, Queue now) {
    long pace = (now.position() - before.position()) / INTERVALS_WATCHED;
    return before.lag() > FEWEST_RECORDS
        && now.lag() > Math.max(FEWEST_RECORDS, INTERVALS_TO_DRAIN * pace);
  }

  private Optional<Plan> relief(Plan active, KeySummary traffic) {
    try {
      double skew = Skew.of(traffic.loads(active, strategy.weight()), strategy.partitions());
      if (skew
          <= Math.max(
              Skew.EVEN, Skew.byChance(strategy.partitions(), traffic.total(Weight.RECORDS)))) {
        return Optional.empty();
      }
      return Optional.of(strategy.from(active).plan(traffic))
          .filter(next -> traffic.skew(next, strategy.weight()) < (1 - MIN_GAIN) * skew);
    } catch (PlanException | KeyException ofAnotherStrategy) {
      return Optional.of(strategy.plan(traffic));
    }
  }

  private KeySummary merged(Collection<KeySummary> parts) {
    KeySummary all = strategy.newSummary();
    parts.forEach(all::merge);
    return all;
  }
}
