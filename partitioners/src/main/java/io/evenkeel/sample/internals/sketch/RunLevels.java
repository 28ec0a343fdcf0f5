package io.evenkeel.sample.internals.sketch;

import java.util.ArrayList;
import java.util.List;

/**
 * A deterministic, mergeable sketch of weighted quantiles and heavy hitters: the merge-and-prune
 * summary of Greenwald and Khanna, "Power-conserving computation of order-statistics over sensor
 * networks" (2004), kept in levels. This is the design note for the whole package.
 *
 * <h2>Layout</h2>
 *
 * <p>{@link RecentKeys} counts a batch of keys exactly. When it is full, {@link KeySort} orders it
 * and {@link Pruner} thins it to a {@link SortedRun}: the keys at which another step of weight has
 * gone by, each with its own weight and that of the keys dropped just below it. A step is 1/R of
 * the run's weight, where R is the resolution. Runs are then merged as a binary counter carries:
 * level i holds one run of 2^i batches, or none. Planners read the merge of all levels, through
 * {@link WeightedKeys}. Records and bytes are two weights in the same runs.
 *
 * <h2>Error bound</h2>
 *
 * <p>A merge adds up the errors of its runs. A pruning adds at most one step, both to a rank and to
 * a key's own weight, since it keeps every key that is a step by itself. The runs that are pruned
 * at one level hold different records, so a level adds at most W/R in all, where W is the total
 * weight. Of b batches, a record is pruned at most L = 2 log2(b) + 2 times: once in its batch, once
 * for each carry, and once for each level when the levels are read. So:
 *
 * <ul>
 *   <li>the weight up to any key is off by at most L * W / R;
 *   <li>a key's own weight is never too high, and is too low by at most as much, so every heavier
 *       key is held. {@link SortedRun#error} is the bound that this input really reached.
 * </ul>
 *
 * <p>For example, 256 partitions have R = 32,768 and batches of 131,072 keys. Two million distinct
 * keys give L = 10, so a range bound is off by at most 0.03% of the traffic. That is the worst
 * case; docs/performance.md has the measured balance. A summary that is stored, or merged into
 * another, is pruned once more and then counts as a batch there. Long keys lower R, so that a run
 * stays under {@link #MAX_KEY_BYTES}. Space is O(R log b) keys.
 */
public final class RunLevels {
  /** A run, or a batch, that holds this many bytes of keys is pruned however few they are. */
  public static final int MAX_KEY_BYTES = 12 << 20;

  private static final int PRUNED_KEY_BYTES = MAX_KEY_BYTES / 3;

  private final int resolution;
  private final List<SortedRun> levels = new ArrayList<>();

  /** The resolution is how many steps a pruned run has. */
  public RunLevels(int resolution) {
    this.resolution = resolution;
  }

  public void add(SortedRun run) {
    SortedRun carry = bounded(run, 3 * resolution);
    for (int level = 0; level < levels.size(); level++) {
      SortedRun held = levels.get(level);
      if (held.size() == 0) {
        levels.set(level, carry);
        return;
      }
      carry = bounded(SortedRun.merge(held, carry), 3 * resolution);
      levels.set(level, SortedRun.EMPTY);
    }
    levels.add(carry);
  }

  /** All the runs and one more as a single run. */
  public SortedRun with(SortedRun latest) {
    SortedRun all = latest;
    for (SortedRun level : levels) {
      all = SortedRun.merge(level, bounded(all, 8 * resolution));
    }
    return all;
  }

  /** The run, pruned if it has that many keys or too many bytes of them. */
  public SortedRun bounded(SortedRun run, int limit) {
    return run.size() < limit && run.keyBytes() < MAX_KEY_BYTES
        ? run
        : run.prune(steps(run.size(), run.keyBytes()));
  }

  /** How many steps we can afford when pruning that many keys, of that many bytes in all. */
  public int steps(int keys, int keyBytes) {
    return (int) Math.min(resolution, (long) PRUNED_KEY_BYTES * keys / keyBytes);
  }
}
