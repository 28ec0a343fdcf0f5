package io.evenkeel.plan;

import java.util.Arrays;
import java.util.List;

/**
 * Finds a number's position among sorted, distinct cuts: {@code 2i} just below cut i, {@code 2i +
 * 1} on it.
 *
 * <p>A table on the leading bits of the span between the first and the last cut says where to
 * start. From there a binary search takes the same few steps for every number, as many as the
 * fullest entry of the table needs. No branch depends on the number, because a processor could not
 * predict it.
 */
final class LongIndex {
  private static final int ENTRIES_PER_CUT = 16;
  private static final int MAX_ENTRIES = 1 << 15;

  private final long[] cuts;
  private final int[] starts;
  private final long min;
  private final long max;
  private final int shift;
  private final int firstStep;

  LongIndex(long[] sorted) {
    int count = sorted.length;
    min = count == 0 ? 0 : sorted[0];
    max = count == 0 ? 0 : sorted[count - 1];
    int entries = Integer.highestOneBit(Math.min(MAX_ENTRIES, ENTRIES_PER_CUT * (count + 1)));
    int spanBits = Long.SIZE - Long.numberOfLeadingZeros(max - min);
    shift = Math.max(0, spanBits - Integer.numberOfTrailingZeros(entries));

    starts = new int[entry(max) + 2];
    int fullest = 0;
    for (long cut : sorted) {
      fullest = Math.max(fullest, ++starts[entry(cut) + 1]);
    }
    for (int i = 1; i < starts.length; i++) {
      starts[i] += starts[i - 1];
    }
    firstStep = Integer.highestOneBit(fullest);

    // The padding lets the search run past the end without a check.
    cuts = Arrays.copyOf(sorted, count + 2 * firstStep + 1);
    Arrays.fill(cuts, count, cuts.length, Long.MAX_VALUE);
  }

  /** One value per position, as an array that {@link #position} can index. */
  static int[] table(List<Integer> byPosition) {
    // The largest long equals the padding, and so is "on" a cut after the last.
    int[] table = new int[byPosition.size() + 1];
    Arrays.setAll(table, i -> byPosition.get(Math.min(i, byPosition.size() - 1)));
    return table;
  }

  int position(long number) {
    long[] cuts = this.cuts;
    int at = starts[entry(number < min ? min : Math.min(number, max))];
    for (int step = firstStep; step > 0; step >>= 1) {
      at += step & below(cuts[at + step - 1], number);
    }
    long difference = cuts[at] ^ number;
    return 2 * at + (int) ((~difference & (difference - 1)) >>> 63);
  }

  private int entry(long number) {
    return (int) ((number - min) >>> shift);
  }

  /** All ones if {@code a < b}, else zero: the sign of their difference halved, which fits. */
  private static int below(long a, long b) {
    return (int) ((((a ^ b) >> 1) - (~a & b)) >> 63);
  }
}
