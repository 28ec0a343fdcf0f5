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
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Calls for a new plan when a skewed backlog waits in the repartition topic.
 *
 * <p>A {@link Replanner} waits for skew to last, since it plans for traffic that is yet to come.
 * But senders can write a whole backlog in a moment. Those records are known, so a plan that is
 * fitted to them needs no trial. It pays only where the steps are slow, since a record that moves
 * is written twice.
 */
final class BacklogWatch {
  /**
   * A partition is behind if it has this many records to go, and would need this many intervals.
   */
  private static final long FEWEST_RECORDS = 1000;

  private static final int INTERVALS_TO_DRAIN = 5;

  /** It is watched for this many intervals first. */
  private static final int INTERVALS_WATCHED = 3;

  /** The part of the skew that a plan must remove. */
  private static final double MIN_GAIN = 0.1;

  private static final int MAX_SUMMARIES = 16;

  private final Strategy strategy;

  /** The traffic that may still wait, the oldest first. */
  private final Deque<KeySummary> waiting = new ArrayDeque<>();

  /** The queues in the latest intervals since the plan last changed. */
  private final Deque<List<Queue>> watched = new ArrayDeque<>();

  private @Nullable Plan plan;

  BacklogWatch(Strategy strategy) {
    this.strategy = strategy;
  }

  /** Whether there is traffic that may still wait. */
  boolean isWatching() {
    return !waiting.isEmpty();
  }

  /**
   * Takes an interval's traffic, and returns the plan to publish, if any.
   *
   * @param heldUp whether a backlog waits before the senders, which share their threads with slow
   *     steps
   */
  Optional<Plan> observe(KeySummary interval, Plan active, List<Queue> now, boolean heldUp) {
    if (!active.equals(plan)) {
      watched.clear();
      plan = active;
    }
    if (interval.total(Weight.RECORDS) > 0) {
      if (waiting.size() == MAX_SUMMARIES) {
        waiting.addFirst(merged(List.of(waiting.remove(), waiting.remove())));
      }
      waiting.add(interval);
    }

    forgetWhatWasRead(active, now, heldUp ? INTERVALS_WATCHED : 0);
    if (waiting.isEmpty()) {
      watched.clear();
    }
    watched.add(now);
    if (watched.size() <= INTERVALS_WATCHED) {
      return Optional.empty();
    }
    List<Queue> before = watched.remove();
    boolean behind = heldUp || isBehind(before, now);
    return behind && !waiting.isEmpty() ? relief(active, merged(waiting)) : Optional.empty();
  }

  /**
   * Keeps the traffic of every partition, back to the oldest record that any of them has yet to
   * read.
   */
  private void forgetWhatWasRead(Plan active, List<Queue> now, int fewest) {
    double[] unread =
        now.stream()
            .mapToDouble(queue -> queue.lag() > FEWEST_RECORDS ? (double) queue.lag() : 0)
            .toArray();
    int kept = 0;
    for (var newest = waiting.descendingIterator();
        newest.hasNext() && Arrays.stream(unread).anyMatch(n -> n > 0);
        kept++) {
      try {
        double[] loads = newest.next().loads(active, Weight.RECORDS);
        Arrays.setAll(unread, p -> unread[p] - (p < loads.length ? loads[p] : 0));
      } catch (KeyException ofAnotherStrategy) {
        return;
      }
    }
    while (waiting.size() > Math.max(kept, fewest)) {
      waiting.remove();
    }
  }

  /** A thread reads its partitions in turn, so the fastest shows what any of them could do. */
  private static boolean isBehind(List<Queue> before, List<Queue> now) {
    long read =
        IntStream.range(0, before.size())
            .mapToLong(p -> now.get(p).position() - before.get(p).position())
            .max()
            .orElse(0);
    long limit = Math.max(FEWEST_RECORDS, INTERVALS_TO_DRAIN * read / INTERVALS_WATCHED);
    return IntStream.range(0, before.size())
        .anyMatch(
            p ->
                now.get(p).slow()
                    && before.get(p).lag() > FEWEST_RECORDS
                    && now.get(p).lag() > limit);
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
