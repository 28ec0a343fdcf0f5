package io.evenkeel.internals.order;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * What each partition's next records depend on, as far as no record there is known to say so yet. A
 * consumer reads a partition in order, so one stamp that has been written covers all that follow
 * it. Thread-safe; finding a stamp takes no lock.
 */
public final class Dependencies {
  private volatile Map<Integer, Stamp> due = Map.of();
  private boolean frozen;

  /** The stamp that a record for this partition must carry, if any. */
  public @Nullable Stamp of(int partition) {
    Map<Integer, Stamp> stamps = due;
    return stamps.isEmpty() ? null : stamps.get(partition);
  }

  /**
   * While frozen, no stamp counts as written. Freeze this from before the ends are read until they
   * are added: a stamp that lands beyond those ends does not cover what comes to depend on them.
   */
  public synchronized void setFrozen(boolean frozen) {
    this.frozen = frozen;
  }

  /**
   * Notes a change of plan. A partition comes to depend on each one that gives it keys, and on all
   * that this one still depended on, since a key may pass through without a record.
   *
   * @param sources the partitions that give keys to a partition
   * @param ends for each partition, an offset beyond every record that earlier plans put there
   */
  public synchronized void add(Uuid topicId, IntFunction<Set<Integer>> sources, long[] ends) {
    Map<Integer, Stamp> before = new HashMap<>(due);
    before.values().removeIf(stamp -> !stamp.topicId().equals(topicId));
    Map<Integer, Stamp> after = new HashMap<>(before);
    for (int partition = 0; partition < ends.length; partition++) {
      SortedMap<Integer, Long> offsets = new TreeMap<>();
      for (int source : sources.apply(partition)) {
        offsets.merge(source, source < ends.length ? ends[source] : 0, Math::max);
        inherit(before.get(source), offsets);
      }
      offsets.remove(partition);

      if (!offsets.isEmpty()) {
        inherit(before.get(partition), offsets);
        after.put(partition, new Stamp(topicId, offsets));
      }
    }
    due = after;
  }

  /** Notes that a record with this stamp is in the partition for good. */
  public synchronized void written(int partition, Stamp stamp) {
    if (!frozen && stamp.equals(due.get(partition))) {
      Map<Integer, Stamp> rest = new HashMap<>(due);
      rest.remove(partition);
      due = rest;
    }
  }

  private static void inherit(@Nullable Stamp from, SortedMap<Integer, Long> offsets) {
    if (from != null) {
      from.offsets().forEach((partition, offset) -> offsets.merge(partition, offset, Math::max));
    }
  }
}
