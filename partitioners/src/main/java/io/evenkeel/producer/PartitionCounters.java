package io.evenkeel.producer;

import io.evenkeel.internals.Skew;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;

/**
 * How many records a producer has placed on each partition of one topic, and their recent skew.
 *
 * <p>Senders only add to counters. Skew is worked out when it is read, from what they have gained
 * since the older of two snapshots, which a read renews once the newer is half a minute old.
 */
final class PartitionCounters {
  private static final long WINDOW_MS = 30_000;

  private final ObjIntConsumer<LongSupplier> onNewCounter;

  /** Ever larger. A sender may still be adding to an earlier one. */
  private final List<StripedCounts> generations = new ArrayList<>();

  private StripedCounts counters = new StripedCounts(0);
  private int partitions;
  private long[] older = {};
  private long[] newer = {};
  private long newerMs;

  PartitionCounters(ObjIntConsumer<LongSupplier> onNewCounter) {
    this.onNewCounter = onNewCounter;
  }

  /** Measures skew afresh, over this many partitions, and returns their counters. */
  StripedCounts restart(int count, long nowMs) {
    StripedCounts all;
    int known;
    synchronized (this) {
      known = counters.partitions();
      if (count > known) {
        counters = new StripedCounts(count);
        generations.add(counters);
      }
      all = counters;
      partitions = count;
      older = totals();
      newer = older;
      newerMs = nowMs;
    }
    // Outside the lock, since a reporter may hold its own while it reads the skew.
    IntStream.range(known, count)
        .forEach(partition -> onNewCounter.accept(() -> total(partition), partition));
    return all;
  }

  synchronized long total() {
    return IntStream.range(0, counters.partitions()).mapToLong(this::total).sum();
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
    return IntStream.range(0, partitions).mapToLong(this::total).toArray();
  }

  private synchronized long total(int partition) {
    return generations.stream()
        .filter(each -> partition < each.partitions())
        .mapToLong(each -> each.get(partition))
        .sum();
  }
}
