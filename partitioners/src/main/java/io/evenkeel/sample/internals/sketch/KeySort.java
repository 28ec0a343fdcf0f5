package io.evenkeel.sample.internals.sketch;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/**
 * Sorts a {@link RecentKeys}'s keys as numbers, which is several times faster than comparing them.
 *
 * <p>Past what a range of keys has in common, the next four bytes of each go above its index in one
 * long. Those longs are sorted, and the keys that tie become a range of their own. No key may be
 * the start of another.
 */
final class KeySort {
  private static final int RADIX_FROM = 256;
  private static final int DIGIT_BITS = 8;
  private static final int DIGITS = 1 << DIGIT_BITS;
  private static final int INDEX_BITS = 24;
  private static final int INDEX_MASK = (1 << INDEX_BITS) - 1;

  private record Range(int from, int to, int depth) {}

  private final byte[] keys;
  private final int[] ends;
  private final long[] items;
  private final long[] spare;

  private KeySort(byte[] keys, int[] ends, int size) {
    this.keys = keys;
    this.ends = ends;
    this.items = new long[size];
    this.spare = new long[size];
    Arrays.setAll(items, i -> i);
  }

  /**
   * The keys' indexes in the keys' order, complemented where a key equals the one before. Key i
   * runs from {@code ends[i]} to the next end.
   */
  static int[] order(byte[] keys, int[] ends, int size) {
    KeySort sort = new KeySort(keys, ends, size);
    Deque<Range> ranges = new ArrayDeque<>();
    if (size > 1) {
      ranges.push(new Range(0, size, 0));
    }
    while (!ranges.isEmpty()) {
      sort.refine(ranges.pop(), ranges);
    }
    int[] order = new int[size];
    Arrays.setAll(order, i -> sort.items[i] < 0 ? ~sort.index(i) : sort.index(i));
    return order;
  }

  private void refine(Range range, Deque<Range> ties) {
    int depth = firstDifference(range);
    if (depth < 0) {
      for (int i = range.from + 1; i < range.to; i++) {
        items[i] |= Long.MIN_VALUE;
      }
      return;
    }
    for (int i = range.from; i < range.to; i++) {
      items[i] = word(i, depth) >>> Integer.SIZE << INDEX_BITS | index(i);
    }
    if (range.to - range.from < RADIX_FROM) {
      Arrays.sort(items, range.from, range.to);
    } else {
      for (int shift = INDEX_BITS; shift < INDEX_BITS + Integer.SIZE; shift += 2 * DIGIT_BITS) {
        distribute(items, spare, range, shift);
        distribute(spare, items, range, shift + DIGIT_BITS);
      }
    }
    int start = range.from;
    for (int i = start + 1; i <= range.to; i++) {
      if (i == range.to || (items[i] ^ items[start]) >>> INDEX_BITS != 0) {
        if (i - start > 1) {
          ties.push(new Range(start, i, depth + Integer.BYTES));
        }
        start = i;
      }
    }
  }

  /** The first byte in which the keys differ; -1 if they are all one key. */
  private int firstDifference(Range range) {
    int length = ends[index(range.from) + 1] - ends[index(range.from)];
    for (int depth = range.depth; depth < length; depth += Long.BYTES) {
      long first = word(range.from, depth);
      long differing = 0;
      for (int i = range.from + 1; i < range.to; i++) {
        differing |= first ^ word(i, depth);
      }
      if (differing != 0) {
        return depth + Long.numberOfLeadingZeros(differing) / Byte.SIZE;
      }
    }
    return -1;
  }

  private static void distribute(long[] from, long[] to, Range range, int shift) {
    int[] next = new int[DIGITS + 1];
    for (int i = range.from; i < range.to; i++) {
      next[((int) (from[i] >>> shift) & (DIGITS - 1)) + 1]++;
    }
    next[0] = range.from;
    for (int digit = 1; digit < DIGITS; digit++) {
      next[digit] += next[digit - 1];
    }
    for (int i = range.from; i < range.to; i++) {
      to[next[(int) (from[i] >>> shift) & (DIGITS - 1)]++] = from[i];
    }
  }

  private long word(int item, int depth) {
    int index = index(item);
    return RecentKeys.word(keys, ends[index] + depth, ends[index + 1]);
  }

  private int index(int item) {
    return (int) items[item] & INDEX_MASK;
  }
}
