package io.evenkeel.cli.audit;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps everything until that would pass a size, then a half, then a quarter. An item is chosen by
 * a hash of its lot, so items of one lot stay or go together, and two samples keep the same lots.
 */
final class BoundedSample<K, V> {
  private static final int ENTRY_OVERHEAD_BYTES = 120;

  private record Entry<V>(long rank, int bytes, V value) {}

  private final Map<K, Entry<V>> entries = new HashMap<>();
  private final long maxBytes;
  private long bytes;
  private long highestRank = Long.MAX_VALUE;

  BoundedSample(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  boolean takes(long lot) {
    return rank(lot) <= highestRank;
  }

  /** The item's value, made if it is new, or null if its lot is not in the sample. */
  @Nullable V add(long lot, K key, int size, Supplier<V> value) {
    if (!takes(lot)) {
      return null;
    }
    Entry<V> entry = entries.get(key);
    if (entry == null) {
      entry = new Entry<>(rank(lot), size + ENTRY_OVERHEAD_BYTES, value.get());
      entries.put(key, entry);
      bytes += entry.bytes;
      while (bytes > maxBytes && highestRank > 0) {
        highestRank /= 2;
        entries.values().removeIf(each -> each.rank > highestRank);
        bytes = entries.values().stream().mapToLong(Entry::bytes).sum();
      }
    }
    return entry.value;
  }

  /** One lot in this many is kept. */
  long oneIn() {
    return Long.MAX_VALUE / Math.max(1, highestRank);
  }

  /** The values, in an order as good as random. */
  List<V> values() {
    return entries.values().stream()
        .sorted(Comparator.comparingLong(Entry::rank))
        .map(Entry::value)
        .toList();
  }

  /** Spreads even consecutive lots evenly, by multiplying with the golden ratio and folding. */
  private static long rank(long lot) {
    long mixed = (lot + 1) * 0x9e3779b97f4a7c15L;
    mixed = (mixed ^ (mixed >>> 32)) * 0x9e3779b97f4a7c15L;
    return mixed >>> 1;
  }
}
