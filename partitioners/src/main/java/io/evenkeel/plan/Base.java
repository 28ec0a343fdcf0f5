package io.evenkeel.plan;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import java.util.List;

/** How a {@link Plan} places the keys that have no {@link Rule}. */
public sealed interface Base {
  /** The partition of a key that has no rule. */
  int partition(Key key);

  /**
   * A key goes to the partition in the slot that its hash selects. With the slots {@code 0, 1, ...,
   * n - 1} that is the hash's own placement; a longer table cuts each partition finer.
   */
  record Hash(KeyHash hash, List<Integer> slots) implements Base {
    /** Keeps one period of a table that repeats itself, so that equal placements are equal. */
    public Hash {
      if (slots.isEmpty() || slots.size() > Plan.MAX_SLOTS) {
        throw new PlanException(
            "A hash plan needs 1 to %d slots, but has %d.".formatted(Plan.MAX_SLOTS, slots.size()));
      }
      slots = List.copyOf(slots.subList(0, period(slots)));
    }

    @Override
    public int partition(Key key) {
      return slots.get(hash.partition(key, slots.size()));
    }

    @Override
    public String toString() {
      return hash + " hash";
    }

    private static int period(List<Integer> slots) {
      int size = slots.size();
      int period = 1;
      while (size % period != 0
          || !slots.subList(0, size - period).equals(slots.subList(period, size))) {
        period++;
      }
      return period;
    }
  }

  /**
   * A key goes to the partition of the first bound that is not below it, and past the last bound to
   * the one after. A bound may repeat: the partitions between are for that key's {@link Rule}.
   */
  record Range(List<Key> bounds) implements Base {
    public Range {
      bounds = List.copyOf(bounds);
      for (int i = 1; i < bounds.size(); i++) {
        if (bounds.get(i - 1).compareTo(bounds.get(i)) > 0) {
          throw new PlanException(
              "Bound %d sorts before bound %d; put the bounds in the key spec's order."
                  .formatted(i, i - 1));
        }
      }
    }

    @Override
    public int partition(Key key) {
      return firstBound(key, 0);
    }

    /** The last partition that can hold this key with all keys still in order. */
    int lastPartition(Key key) {
      return firstBound(key, 1);
    }

    @Override
    public String toString() {
      return "range";
    }

    private int firstBound(Key key, int leastComparison) {
      int low = 0;
      int high = bounds.size();
      while (low < high) {
        int middle = (low + high) >>> 1;
        if (bounds.get(middle).compareTo(key) < leastComparison) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low;
    }
  }
}
