package io.evenkeel.sample.internals.sketch;

import io.evenkeel.sample.Weight;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;

/**
 * Distinct keys in order, as sortable bytes, with their weights. It is not changed once built.
 *
 * <p>A key has its own weight, and a gap: the weight of keys just below it that were dropped. So
 * one structure gives both ranks and heavy keys. Pruning a:1 b:1 c:9 d:1 e:1 to a step of 3 keeps
 * a:1, c:9 with a gap of 1, and e:1 with a gap of 1. {@link RunLevels} has the design note.
 */
public final class SortedRun {
  static final SortedRun EMPTY = new SortedRun(0, 0);

  // A key's four weights lie together: its own records and bytes, then its gap's.
  private static final int MEASURES = 2;
  private static final int STRIDE = 2 * MEASURES;

  private byte[] keys;
  private int[] ends;
  private long[] weights;
  private final long[] errors = new long[MEASURES];
  private int size;

  /** An empty run with room for that many keys and key bytes; it grows if need be. */
  SortedRun(int capacity, int keyBytes) {
    keys = new byte[keyBytes];
    ends = new int[capacity + 1];
    weights = new long[capacity * STRIDE];
  }

  public int size() {
    return size;
  }

  int keyBytes() {
    return ends[size];
  }

  byte[] key(int index) {
    return Arrays.copyOfRange(keys, ends[index], ends[index + 1]);
  }

  public long own(int index, Weight weight) {
    return weights[index * STRIDE + measure(weight)];
  }

  long gap(int index, Weight weight) {
    return weights[index * STRIDE + MEASURES + measure(weight)];
  }

  /** The most by which any key's own weight falls short of the truth. */
  public long error(Weight weight) {
    return errors[measure(weight)];
  }

  /** The index of the key, or the complement of where it would be. */
  int indexOf(byte[] key) {
    int low = 0;
    int high = size;
    while (low < high) {
      int middle = (low + high) >>> 1;
      int order = Arrays.compareUnsigned(keys, ends[middle], ends[middle + 1], key, 0, key.length);
      if (order == 0) {
        return middle;
      } else if (order < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return ~low;
  }

  /** Adds a key above all others, while the run is being built. */
  SortedRun append(byte[] source, int from, int to, long records, long bytes) {
    if (size + 1 == ends.length) {
      ends = Arrays.copyOf(ends, 2 * size + 2);
      weights = Arrays.copyOf(weights, (2 * size + 1) * STRIDE);
    }
    int end = ends[size] + to - from;
    if (end > keys.length) {
      keys = Arrays.copyOf(keys, end + end / 2);
    }
    System.arraycopy(source, from, keys, ends[size], to - from);
    weights[size * STRIDE] = records;
    weights[size * STRIDE + 1] = bytes;
    ends[++size] = end;
    return this;
  }

  /**
   * The keys of both runs. Where several keys of one fall into a gap of the other, they share that
   * gap evenly; leaving it whole at its upper end would push every rank the same way.
   */
  static SortedRun merge(SortedRun a, SortedRun b) {
    if (a.size == 0 || b.size == 0) {
      return a.size == 0 ? b : a;
    }
    SortedRun merged = new SortedRun(a.size + b.size, a.keyBytes() + b.keyBytes());
    Arrays.setAll(merged.errors, m -> a.errors[m] + b.errors[m]);
    Cursor low = new Cursor(a);
    Cursor high = new Cursor(b);
    int order = low.compare(low.at, high);
    while (low.hasKey() || high.hasKey()) {
      if (order == 0) {
        merged.take(low);
        merged.add(high.run, high.at);
        merged.settle(high);
        order = low.compare(low.at, high);
        continue;
      }
      if (order > 0) {
        Cursor swapped = low;
        low = high;
        high = swapped;
      }
      int end = low.at;
      do {
        order = low.compare(++end, high);
      } while (order < 0);
      merged.takeUpTo(end, low, high);
    }
    return merged;
  }

  /** At most about twice that many keys. */
  SortedRun prune(int target) {
    long[] totals = new long[MEASURES];
    for (int i = 0; i < size * STRIDE; i++) {
      totals[i % MEASURES] += weights[i];
    }
    Pruner pruner = new Pruner(target, totals[0], totals[1]);
    for (int i = 0, at = 0; i < size; i++, at += STRIDE) {
      pruner.pass(weights[at + MEASURES], weights[at + MEASURES + 1]);
      pruner.offer(keys, ends, i, weights[at], weights[at + 1], i == size - 1);
    }
    return pruner.finish(errors[0], errors[1]);
  }

  /** Sets the gap of the last key, while the run is being built. */
  void setGap(long records, long bytes) {
    weights[lastGap(0)] = records;
    weights[lastGap(1)] = bytes;
  }

  /** Sets the errors, which ends building the run. */
  SortedRun withErrors(long records, long bytes) {
    errors[0] = records;
    errors[1] = bytes;
    return this;
  }

  public void write(DataOutput out) throws IOException {
    out.writeInt(size);
    for (long error : errors) {
      out.writeLong(error);
    }
    for (int i = 0; i < size; i++) {
      out.writeShort(ends[i + 1] - ends[i]);
      out.write(keys, ends[i], ends[i + 1] - ends[i]);
    }
    for (int i = 0; i < size * STRIDE; i++) {
      out.writeLong(weights[i]);
    }
  }

  public static SortedRun read(DataInput in) throws IOException {
    SortedRun run = new SortedRun(0, 0);
    int size = in.readInt();
    for (int m = 0; m < MEASURES; m++) {
      run.errors[m] = in.readLong();
    }
    for (int i = 0; i < size; i++) {
      byte[] key = new byte[in.readUnsignedShort()];
      in.readFully(key);
      run.append(key, 0, key.length, 0, 0);
    }
    for (int i = 0; i < size * STRIDE; i++) {
      run.weights[i] = in.readLong();
    }
    return run;
  }

  public static int measure(Weight weight) {
    return weight == Weight.RECORDS ? 0 : 1;
  }

  private void takeUpTo(int end, Cursor from, Cursor around) {
    int pieces = end - from.at + 1;
    for (; from.at < end; pieces--) {
      take(from);
      for (int m = 0; around.hasKey() && m < MEASURES; m++) {
        long share = around.gapLeft(m) / pieces;
        weights[lastGap(m)] += share;
        around.lent[m] += share;
      }
    }
  }

  private void take(Cursor from) {
    copy(from.run, from.at);
    settle(from);
  }

  /** Takes what the cursor's key has lent from the last gap, and moves the cursor on. */
  private void settle(Cursor from) {
    for (int m = 0; m < MEASURES; m++) {
      weights[lastGap(m)] -= from.lent[m];
      from.lent[m] = 0;
    }
    from.at++;
  }

  private void copy(SortedRun source, int index) {
    append(source.keys, source.ends[index], source.ends[index + 1], 0, 0);
    add(source, index);
  }

  private void add(SortedRun source, int index) {
    for (int i = 0; i < STRIDE; i++) {
      weights[(size - 1) * STRIDE + i] += source.weights[index * STRIDE + i];
    }
  }

  private int lastGap(int measure) {
    return (size - 1) * STRIDE + MEASURES + measure;
  }

  /** The next key of a run in a merge, and how much of its gap earlier keys have taken. */
  private static final class Cursor {
    final SortedRun run;
    final long[] lent = new long[MEASURES];
    int at;

    Cursor(SortedRun run) {
      this.run = run;
    }

    boolean hasKey() {
      return at < run.size;
    }

    long gapLeft(int measure) {
      return run.weights[at * STRIDE + MEASURES + measure] - lent[measure];
    }

    /** Our key at the index against the other's next; the end of a run sorts after every key. */
    int compare(int index, Cursor other) {
      if (index == run.size || !other.hasKey()) {
        return index == run.size ? 1 : -1;
      }
      int[] theirs = other.run.ends;
      return Arrays.compareUnsigned(
          run.keys,
          run.ends[index],
          run.ends[index + 1],
          other.run.keys,
          theirs[other.at],
          theirs[other.at + 1]);
    }
  }
}
