package io.evenkeel.sample;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;

/**
 * Fits weighted items into partitions under a cap, moving few from their homes.
 *
 * <p>Items are settled from the heaviest down. One stays at home if it fits beside what is settled
 * there, so an overfull partition keeps its heavy items and sheds light ones. Otherwise it goes to
 * the emptiest partition, where it may in turn displace lighter ones. If it fits nowhere it goes
 * where least is settled, as in longest-processing-time scheduling, and the cap rises. This is
 * greedy, and can miss the best packing of a few large items.
 */
final class Packing {
  static final int HOMELESS = -1;

  /** Something to place. A brittle item that fits nowhere is left {@link #HOMELESS}. */
  static final class Item {
    final double weight;
    final boolean brittle;
    int partition;

    Item(double weight, int home, boolean brittle) {
      this.weight = weight;
      this.partition = home;
      this.brittle = brittle;
    }
  }

  private final int[] open;
  private final BitSet isOpen;
  private final double[] settled;
  private final double[] expected;
  private double cap;

  /** The preload is what each partition carries already; only open ones take items. */
  Packing(BitSet open, double[] preload, double cap) {
    this.open = open.stream().toArray();
    this.isOpen = open;
    this.settled = preload.clone();
    this.expected = preload.clone();
    this.cap = cap;
  }

  /** Sets each item's partition, and returns the partitions' loads. */
  double[] pack(List<Item> items) {
    List<Item> heaviestFirst = new ArrayList<>(items);
    heaviestFirst.sort(Comparator.comparingDouble(item -> -item.weight));
    for (Item item : heaviestFirst) {
      if (item.partition != HOMELESS && isOpen.get(item.partition)) {
        expected[item.partition] += item.weight;
      } else {
        item.partition = HOMELESS;
      }
    }
    heaviestFirst.forEach(this::settle);
    return settled;
  }

  private void settle(Item item) {
    int home = item.partition;
    if (home != HOMELESS) {
      expected[home] -= item.weight;
    }
    int chosen = home != HOMELESS && fits(item, home) ? home : emptiestThatFits(item);
    if (chosen == HOMELESS && !item.brittle) {
      chosen = leastSettled(home);
      cap = settled[chosen] + item.weight;
    }
    if (chosen != HOMELESS) {
      settled[chosen] += item.weight;
      expected[chosen] += item.weight;
    }
    item.partition = chosen;
  }

  private boolean fits(Item item, int partition) {
    return settled[partition] + item.weight <= cap;
  }

  private int emptiestThatFits(Item item) {
    int best = HOMELESS;
    for (int partition : open) {
      if (fits(item, partition) && (best == HOMELESS || expected[partition] < expected[best])) {
        best = partition;
      }
    }
    return best;
  }

  private int leastSettled(int home) {
    int best = home == HOMELESS ? open[0] : home;
    for (int partition : open) {
      if (settled[partition] < settled[best]) {
        best = partition;
      }
    }
    return best;
  }
}
