package io.evenkeel.sample.internals.sketch;

import java.util.ArrayList;
import java.util.List;

/**
 * Any number of runs in bounded space. They are merged as a binary counter carries, so a record is
 * pruned only logarithmically often, and each pruning shifts a rank by at most one step.
 */
public final class RunLevels {
  /** A run, or a tally, that holds this many bytes of keys is pruned however few they are. */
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
