package io.evenkeel.sample;

import java.util.ArrayList;
import java.util.List;

/**
 * Any number of runs in bounded space. They are merged as a binary counter carries, so a record is
 * pruned only logarithmically often, and each pruning shifts a rank by at most one step.
 */
final class Runs {
  /** A run, or a tally, that holds this many bytes of keys is pruned however few they are. */
  static final int MAX_KEY_BYTES = 12 << 20;

  private static final int PRUNED_KEY_BYTES = MAX_KEY_BYTES / 3;

  private final int resolution;
  private final List<Run> levels = new ArrayList<>();

  /** The resolution is how many steps a pruned run has. */
  Runs(int resolution) {
    this.resolution = resolution;
  }

  void add(Run run) {
    Run carry = bounded(run, 3 * resolution);
    for (int level = 0; level < levels.size(); level++) {
      Run held = levels.get(level);
      if (held.size() == 0) {
        levels.set(level, carry);
        return;
      }
      carry = bounded(Run.merge(held, carry), 3 * resolution);
      levels.set(level, Run.EMPTY);
    }
    levels.add(carry);
  }

  /** All the runs and one more as a single run. */
  Run with(Run latest) {
    Run all = latest;
    for (Run level : levels) {
      all = Run.merge(level, bounded(all, 8 * resolution));
    }
    return all;
  }

  /** The run, pruned if it has that many keys or too many bytes of them. */
  Run bounded(Run run, int limit) {
    return run.size() < limit && run.keyBytes() < MAX_KEY_BYTES
        ? run
        : run.prune(steps(run.size(), run.keyBytes()));
  }

  /** How many steps we can afford when pruning that many keys, of that many bytes in all. */
  int steps(int keys, int keyBytes) {
    return (int) Math.min(resolution, (long) PRUNED_KEY_BYTES * keys / keyBytes);
  }
}
