package io.evenkeel.streams.internals.handover;

import io.evenkeel.internals.Skew;
import io.evenkeel.key.KeyException;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import io.evenkeel.streams.sampling.internals.Replanner;
import java.util.BitSet;
import java.util.Comparator;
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

  private static final int INTERVALS_TO_DRAIN = 3;

  /** The part of the skew that a plan must remove. */
  private static final double MIN_GAIN = 0.1;

  /** How far a task has committed its partition, and where that ends. */
  record Queue(long position, long end) {}

  private final Strategy strategy;
  private KeySummary waiting;
  private List<Queue> before = List.of();
  private @Nullable Plan expected;

  BacklogWatch(Strategy strategy) {
    this.strategy = strategy;
    this.waiting = strategy.newSummary();
  }

  /** Takes an interval's traffic, and returns the plan to publish, if any. */
  Optional<Plan> observe(KeySummary interval, Plan active, Supplier<List<Queue>> queues) {
    if (!active.equals(expected)) {
      // Someone else has planned, for later traffic than this.
      waiting = strategy.newSummary();
      expected = active;
    }
    waiting.merge(interval);
    if (waiting.total(Weight.RECORDS) == 0) {
      return Optional.empty();
    }
    BitSet behind = behind(queues.get());
    if (behind.isEmpty()) {
      waiting = strategy.newSummary();
      return Optional.empty();
    }
    Optional<Plan> relief = relief(active, behind);
    expected = relief.orElse(active);
    return relief;
  }

  private Optional<Plan> relief(Plan active, BitSet behind) {
    Plan plan;
    double[] loads;
    try {
      loads = waiting.loads(active, strategy.weight());
      plan = strategy.from(active).plan(waiting);
    } catch (PlanException | KeyException ofAnotherStrategy) {
      return Optional.of(strategy.plan(waiting));
    }
    double skew = Skew.of(loads, strategy.partitions());
    int fullest =
        IntStream.range(0, loads.length)
            .boxed()
            .max(Comparator.comparingDouble(p -> loads[p]))
            .orElseThrow();
    boolean helps =
        behind.get(fullest)
            && skew
                > Math.max(
                    Skew.EVEN, Skew.byChance(strategy.partitions(), waiting.total(Weight.RECORDS)))
            && waiting.skew(plan, strategy.weight()) < (1 - MIN_GAIN) * skew;
    return helps ? Optional.of(plan) : Optional.empty();
  }

  private BitSet behind(List<Queue> now) {
    BitSet behind = new BitSet();
    for (int p = 0; p < now.size(); p++) {
      long read = now.get(p).position() - (p < before.size() ? before.get(p).position() : 0);
      long lag = now.get(p).end() - now.get(p).position();
      behind.set(p, lag > Math.max(FEWEST_RECORDS, INTERVALS_TO_DRAIN * read));
    }
    before = now;
    return behind;
  }
}
