package io.evenkeel.producer;

import io.evenkeel.internals.Skew;
import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.ObjIntConsumer;

/**
 * How many records a producer has placed on each partition of one topic, and their recent skew.
 *
 * <p>Senders only add to counters. Skew is worked out when it is read, from what they have gained
 * since the older of two snapshots, which a read renews once the newer is half a minute old.
 */
final class PartitionCounters {
  private static final long WINDOW_MS = 30_000;

  private final ObjIntConsumer<LongAdder> onNewCounter;
  private LongAdder[] counters = {};
  private int partitions;
  private long[] older = {};
  private long[] newer = {};
  private long newerMs;

  PartitionCounters(ObjIntConsumer<LongAdder> onNewCounter) {
    this.onNewCounter = onNewCounter;
  }

  /** Measures skew afresh, over this many partitions, and returns their counters. */
  LongAdder[] restart(int count, long nowMs) {
    LongAdder[] all;
    int known;
    synchronized (this) {
      known = counters.length;
      all = Arrays.copyOf(counters, Math.max(known, count));
      for (int partition = known; partition < count; partition++) {
        all[partition] = new LongAdder();
      }
      counters = all;
      partitions = count;
      older = totals();
      newer = older;
      newerMs = nowMs;
    }
    // Outside the lock, since a reporter may hold its own while it reads the skew.
    for (int partition = known; partition < count; partition++) {
      onNewCounter.accept(all[partition], partition);
    }
    return all;
  }

  synchronized long total() {
    return Arrays.stream(counters).mapToLong(LongAdder::sum).sum();
  }

  synchronized double skew(long nowMs) {
    long[] totals = totals();
    if (nowMs - newerMs >= WINDOW_MS) {
      older = newer;
      newer = totals;
      newerMs = nowMs;
    }
    long[] gained = older.clone();
    Arrays.setAll(gained, partition -> totals[partition] - gained[partition]);
    return Arrays.equals(totals, older) ? Double.NaN : Skew.of(gained);
  }

  private long[] totals() {
    return Arrays.stream(counters, 0, partitions).mapToLong(LongAdder::sum).toArray();
  }
}
