package io.evenkeel.sample.internals.planner;

import java.util.Arrays;

/**
 * Linear partitioning: cuts a row of weighted atoms into consecutive partitions, each under a cap.
 *
 * <p>An atom above the cap may have a partition to itself. So the least cap that works gives the
 * best possible largest partition, and evens out the others as well: 9 1 1 1 1 in three partitions
 * becomes 9, 2 and 2. Filling from the right shows how early each cut may come, filling from the
 * left how late, and any choice between the two leaves the rest feasible.
 */
final class OrderedSplitter {
  private static final int SEARCH_STEPS = 64;

  /** Picks where a partition that begins at {@code start} ends, from earliest to latest. */
  interface Chooser {
    int choose(int partition, int start, int earliest, int latest);
  }

  private final double[] weights;
  private final double[] sums;
  private final double[] preload;

  /** The preload is what each partition carries besides. */
  OrderedSplitter(double[] weights, double[] preload) {
    this.weights = weights;
    this.preload = preload;
    this.sums = runningSums(weights, Double.MAX_VALUE);
  }

  /** The least cap under which all atoms fit, given one under which they do. */
  double leastCap(double feasible) {
    double low = 0;
    double high = feasible;
    for (int step = 0; step < SEARCH_STEPS; step++) {
      double middle = (low + high) / 2;
      if (fit(middle)) {
        high = middle;
      } else {
        low = middle;
      }
    }
    return high;
  }

  boolean fit(double cap) {
    return earliestStart(0, earliestEnds(cap)[0], cap) == 0;
  }

  /** Where each partition ends. All atoms must fit under the cap. */
  int[] cut(double cap, Chooser chooser) {
    int[] ends = earliestEnds(cap);
    int start = 0;
    for (int partition = 0; partition < ends.length - 1; partition++) {
      int earliest = Math.max(start, ends[partition]);
      int latest = Math.max(earliest, latestEnd(partition, start, cap));
      ends[partition] = chooser.choose(partition, start, earliest, latest);
      start = ends[partition];
    }
    return ends;
  }

  /** Chooses the end that gives each partition an equal part of what is left. */
  Chooser evenly(double cap) {
    double[] capped = runningSums(weights, cap);
    double total = capped[weights.length];
    return (partition, start, earliest, latest) -> {
      double goal = capped[start] + (total - capped[start]) / (preload.length - partition);
      int end = Math.min(weights.length, firstAtLeast(capped, goal));
      if (end > start + 1 && goal - capped[end - 1] < capped[end] - goal) {
        end--;
      }
      return Math.max(earliest, Math.min(latest, end));
    };
  }

  private int[] earliestEnds(double cap) {
    int[] ends = new int[preload.length];
    ends[ends.length - 1] = weights.length;
    for (int partition = ends.length - 1; partition > 0; partition--) {
      ends[partition - 1] = earliestStart(partition, ends[partition], cap);
    }
    return ends;
  }

  private int earliestStart(int partition, int end, double cap) {
    int start = firstAtLeast(sums, sums[end] - (cap - preload[partition]));
    return Math.max(0, Math.min(start, preload[partition] == 0 ? end - 1 : end));
  }

  private int latestEnd(int partition, int start, double cap) {
    int end = firstAtLeast(sums, Math.nextUp(sums[start] + cap - preload[partition])) - 1;
    return Math.min(weights.length, Math.max(end, preload[partition] == 0 ? start + 1 : start));
  }

  private static double[] runningSums(double[] weights, double cap) {
    double[] sums = new double[weights.length + 1];
    for (int i = 0; i < weights.length; i++) {
      sums[i + 1] = sums[i] + Math.min(weights[i], cap);
    }
    return sums;
  }

  private static int firstAtLeast(double[] sorted, double value) {
    int found = Arrays.binarySearch(sorted, value);
    return found < 0 ? ~found : found;
  }
}
