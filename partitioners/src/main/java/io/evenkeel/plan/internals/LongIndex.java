package io.evenkeel.plan.internals;

import java.util.List;

/**
 * Finds a number's outcome among sorted, distinct cuts. Outcomes are given by position: {@code 2i}
 * is just below cut i, {@code 2i + 1} on it, and the last above them all.
 *
 * <p>A table on the leading bits of the span between the first and the last cut says where to
 * start. From there a binary search takes the same few steps for every number, as many as the
 * fullest entry of the table needs. No branch depends on the number, because a processor could not
 * predict it.
 */
public class LongIndex {
  private static final int ENTRIES_PER_CUT = 16;
  private static final int MAX_ENTRIES = 1 << 14;

  // Each cut is followed by its two outcomes in one long, so that they share a cache line.
  private final long[] cuts;
  private final int[] starts;
  private final long min;
  private final long max;
  private final int shift;
  private final int firstStep;

  public LongIndex(long[] sorted, List<Integer> outcomes) {
    int count = sorted.length;
    min = count == 0 ? 0 : sorted[0];
    max = count == 0 ? 0 : sorted[count - 1];
    int entries = Integer.highestOneBit(Math.min(MAX_ENTRIES, ENTRIES_PER_CUT * (count + 1)));
    int spanBits = Long.SIZE - Long.numberOfLeadingZeros(max - min);
    shift = Math.max(0, spanBits - Integer.numberOfTrailingZeros(entries));

    starts = new int[(int) ((max - min) >>> shift) + 2];
    int fullest = 0;
    for (long cut : sorted) {
      int next = (int) ((cut - min) >>> shift) + 1;
      starts[next] += 2;
      fullest = Math.max(fullest, starts[next]);
    }
    for (int i = 1; i < starts.length; i++) {
      starts[i] += starts[i - 1];
    }
    firstStep = Integer.highestOneBit(fullest);

    // Padding with the largest long lets the search run past the end without a check.
    cuts = new long[2 * (count + firstStep + 1)];
    for (int at = 0; at < cuts.length; at += 2) {
      int below = outcomes.get(Math.min(at, 2 * count));
      int on = outcomes.get(Math.min(at + 1, 2 * count));
      cuts[at] = at < 2 * count ? sorted[at / 2] : Long.MAX_VALUE;
      cuts[at + 1] = (long) on << Integer.SIZE | Integer.toUnsignedLong(below);
    }
  }

  public final int find(long number) {
    long[] cuts = this.cuts;
    long clamped = number < min ? min : Math.min(number, max);
    int at = starts[(int) ((clamped - min) >>> shift)];
    for (int step = firstStep; step > 1; step >>= 1) {
      at += step & below(cuts[at + step - 2], number);
    }
    long difference = cuts[at] ^ number;
    int equal = (int) ((~difference & (difference - 1)) >>> 63);
    return (int) (cuts[at + 1] >> (equal * Integer.SIZE));
  }

  /** All ones if {@code a < b}, else zero: the sign of their difference halved, which fits. */
  private static int below(long a, long b) {
    return (int) ((((a ^ b) >> 1) - (~a & b)) >> 63);
  }
}
