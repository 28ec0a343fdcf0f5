package io.evenkeel.streams.internals.join;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Finds the hot keys of one task, by exact counts over a sliding window of its latest records.
 *
 * <p>A key is hot if it has a third of the window, or a sixteenth and four times the mean key's
 * count. The second rule finds several hot keys on one partition, and spares a partition that has
 * few keys of equal weight. The window counts records and not time, since ten a second are too many
 * for a joiner that takes 200 ms.
 */
final class HotKeyWindow {
  static final int SIZE = 512;

  private final Map<Bytes, Count> counts = new HashMap<>();
  private final @Nullable Count[] window = new Count[SIZE];
  private int next;
  private int filled;

  /** Counts a record, and tells whether its key is now hot. */
  boolean add(byte[] key) {
    Count oldest = window[next];
    if (oldest == null) {
      filled++;
    } else if (--oldest.records == 0) {
      counts.remove(oldest.key);
    }
    Count count = counts.computeIfAbsent(Bytes.wrap(key), Count::new);
    window[next] = count;
    next = (next + 1) % SIZE;
    int records = ++count.records;
    return records >= SIZE / 3 || (records >= SIZE / 16 && records * counts.size() >= 4 * filled);
  }

  private static final class Count {
    final Bytes key;
    int records;

    Count(Bytes key) {
      this.key = key;
    }
  }
}
