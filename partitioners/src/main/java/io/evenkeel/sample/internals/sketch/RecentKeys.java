package io.evenkeel.sample.internals.sketch;

import io.evenkeel.key.internals.ByteViews;
import java.util.Arrays;

/**
 * Exact weights of the latest keys, fewer than 2^20: a hash table over one array of their bytes.
 *
 * <p>Where keys hardly repeat, looking them up costs more than it saves. The next batch is then
 * only listed, and its repeats are found when it is sorted.
 */
public final class RecentKeys {
  private static final long SCRAMBLE = 0x9E3779B97F4A7C15L;
  private static final int INITIAL_KEYS = 16;
  private static final double MOSTLY_DISTINCT = 0.8;
  private static final int BUCKETS_PER_KEY = 4;
  private static final int INDEX_MASK = (1 << 20) - 1;

  // Always has a word to spare, so that a word can be read at any key's last byte.
  private byte[] keys = new byte[INITIAL_KEYS * Long.BYTES];
  private int[] ends = new int[INITIAL_KEYS + 1];
  private long[] weights = new long[2 * INITIAL_KEYS];
  private int[] slots = new int[INITIAL_KEYS];
  // Each bucket holds the top of a key's hash above its index plus one.
  private int[] buckets = new int[BUCKETS_PER_KEY * INITIAL_KEYS];
  private int size;
  private long added;
  private boolean listing;
  private int missedHash;
  private int missedBucket;

  public int size() {
    return size;
  }

  public int keyBytes() {
    return ends[size];
  }

  /**
   * Adds weight to the key in the first {@code length} bytes, if it is here already. The array must
   * be at least a word long.
   */
  public boolean increase(byte[] key, int length, long records, long bytes) {
    if (size == slots.length) {
      grow();
    }
    added++;
    if (listing) {
      return false;
    }
    int hash = hash(key, 0, length);
    int mask = buckets.length - 1;
    int bucket = hash & mask;
    for (int found = buckets[bucket]; found != 0; found = buckets[bucket]) {
      int index = (found & INDEX_MASK) - 1;
      if (((found ^ hash) & ~INDEX_MASK) == 0 && matches(index, key, length)) {
        weights[2 * index] += records;
        weights[2 * index + 1] += bytes;
        return true;
      }
      bucket = (bucket + 1) & mask;
    }
    missedHash = hash;
    missedBucket = bucket;
    return false;
  }

  /** Adds the key that {@link #increase} has just missed, with its hash slot. */
  public void insert(byte[] key, int length, int slot, long records, long bytes) {
    int end = ends[size] + length;
    if (end + Long.BYTES > keys.length) {
      keys = Arrays.copyOf(keys, (end + Long.BYTES) * 3 / 2);
    }
    System.arraycopy(key, 0, keys, ends[size], length);
    ends[size + 1] = end;
    slots[size] = slot;
    weights[2 * size] = records;
    weights[2 * size + 1] = bytes;
    size++;
    if (!listing) {
      buckets[missedBucket] = (missedHash & ~INDEX_MASK) | size;
    }
  }

  /** Adds each key's records and bytes to its slot's pair. */
  public void addTo(long[] slotWeights) {
    for (int i = 0; i < size; i++) {
      slotWeights[2 * slots[i]] += weights[2 * i];
      slotWeights[2 * slots[i] + 1] += weights[2 * i + 1];
    }
  }

  /** All the keys, in order. */
  public SortedRun toRun() {
    return toRun(KeySort.order(keys, ends, size), Pruner.ALL);
  }

  /** Empties the batch into a run, pruned to that many steps. */
  public SortedRun drain(int steps) {
    int[] order = KeySort.order(keys, ends, size);
    SortedRun run = toRun(order, steps);
    long distinct = Arrays.stream(order).filter(index -> index >= 0).count();
    listing = distinct > added * MOSTLY_DISTINCT;
    size = 0;
    added = 0;
    if (!listing) {
      Arrays.fill(buckets, 0);
    }
    return run;
  }

  private SortedRun toRun(int[] order, int steps) {
    long totalRecords = 0;
    long totalBytes = 0;
    for (int i = 0; i < size; i++) {
      totalRecords += weights[2 * i];
      totalBytes += weights[2 * i + 1];
    }
    Pruner pruner = new Pruner(steps, totalRecords, totalBytes);
    int at = 0;
    while (at < size) {
      int index = order[at++];
      long records = weights[2 * index];
      long bytes = weights[2 * index + 1];
      for (; at < size && order[at] < 0; at++) {
        records += weights[2 * ~order[at]];
        bytes += weights[2 * ~order[at] + 1];
      }
      pruner.offer(keys, ends, index, records, bytes, at == size);
    }
    return pruner.finish(0, 0);
  }

  /** Up to eight bytes from {@code at}, at the top of a long, with zeros after {@code end}. */
  static long word(byte[] keys, int at, int end) {
    int spare = Math.max(0, Long.BYTES - (end - at)) * Byte.SIZE;
    return at < end ? (long) ByteViews.LONG_BE.get(keys, at) >>> spare << spare : 0;
  }

  private static int hash(byte[] key, int from, int length) {
    long hash = length;
    int at = 0;
    for (; at < length - Long.BYTES; at += Long.BYTES) {
      hash =
          Long.rotateLeft(
              (hash ^ (long) ByteViews.LONG_BE.get(key, from + at)) * SCRAMBLE, Integer.SIZE);
    }
    hash = (hash ^ lastWord(key, from, length)) * SCRAMBLE;
    return (int) (((hash ^ (hash >>> Integer.SIZE)) * SCRAMBLE) >>> Integer.SIZE);
  }

  private boolean matches(int index, byte[] key, int length) {
    int from = ends[index];
    if (ends[index + 1] - from != length) {
      return false;
    }
    long differing = lastWord(keys, from, length) ^ lastWord(key, 0, length);
    for (int at = 0; at < length - Long.BYTES; at += Long.BYTES) {
      differing |=
          (long) ByteViews.LONG_BE.get(keys, from + at) ^ (long) ByteViews.LONG_BE.get(key, at);
    }
    return differing == 0;
  }

  /** A key's last eight bytes, or all of a shorter one. */
  private static long lastWord(byte[] bytes, int from, int length) {
    int spare = Math.max(0, Long.BYTES - length);
    return (long) ByteViews.LONG_BE.get(bytes, from + length + spare - Long.BYTES)
        >>> (spare * Byte.SIZE);
  }

  private void grow() {
    int capacity = 2 * size;
    ends = Arrays.copyOf(ends, capacity + 1);
    weights = Arrays.copyOf(weights, 2 * capacity);
    slots = Arrays.copyOf(slots, capacity);
    buckets = new int[BUCKETS_PER_KEY * capacity];
    int mask = buckets.length - 1;
    for (int i = 0; i < size; i++) {
      int hash = hash(keys, ends[i], ends[i + 1] - ends[i]);
      int bucket = hash & mask;
      while (buckets[bucket] != 0) {
        bucket = (bucket + 1) & mask;
      }
      buckets[bucket] = (hash & ~INDEX_MASK) | (i + 1);
    }
  }
}
