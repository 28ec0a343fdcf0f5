package io.evenkeel.plan.internals;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;

/**
 * Weighted dealing by a low-discrepancy (golden-ratio) sequence. The partitions lie end to end on a
 * circle of 2^32 points, each as long as its weight, and each turn advances by 0.618 of the circle.
 *
 * <p>Such a sequence follows any weights within a few records, which random choice does not; and so
 * does every second or third element of it, which round-robin does not. The start is random, so
 * short-lived producers even out too.
 */
public final class Spread {
  private static final int GOLDEN_RATIO = 0x9E3779B9;

  private final List<Integer> partitions;
  private final int[] targets;
  private final int[] ends;
  private final long total;
  private final AtomicInteger turn = new AtomicInteger(ThreadLocalRandom.current().nextInt());

  public Spread(List<Integer> partitions, List<Integer> weights) {
    this.partitions = partitions;
    this.targets = partitions.stream().mapToInt(Integer::intValue).toArray();
    this.ends = weights.stream().mapToInt(Integer::intValue).toArray();
    for (int i = 1; i < ends.length; i++) {
      ends[i] += ends[i - 1];
    }
    this.total = ends[ends.length - 1];
  }

  public static Spread even(List<Integer> partitions) {
    return new Spread(partitions, Collections.nCopies(partitions.size(), 1));
  }

  public List<Integer> partitions() {
    return partitions;
  }

  public int next() {
    return at(turn.getAndAdd(GOLDEN_RATIO));
  }

  /** The partition at this point of the circle. */
  public int at(int point) {
    int unit = (int) ((Integer.toUnsignedLong(point) * total) >>> Integer.SIZE);
    if (total == targets.length) {
      return targets[unit];
    }
    int found = Arrays.binarySearch(ends, unit);
    return targets[found < 0 ? ~found : found + 1];
  }

  /** Visits the positions of each two arcs that overlap, one from each list of weights. */
  static void overlaps(
      List<Integer> first, List<Integer> second, BiConsumer<Integer, Integer> pair) {
    long firstTotal = first.stream().mapToLong(Integer::longValue).sum();
    long secondTotal = second.stream().mapToLong(Integer::longValue).sum();
    long firstStart = 0;
    long secondStart = 0;
    for (int i = 0, j = 0; i < first.size(); ) {
      pair.accept(i, j);
      int order =
          Long.compare(
              (firstStart + first.get(i)) * secondTotal,
              (secondStart + second.get(j)) * firstTotal);
      firstStart += order <= 0 ? first.get(i++) : 0;
      secondStart += order >= 0 ? second.get(j++) : 0;
    }
  }
}
