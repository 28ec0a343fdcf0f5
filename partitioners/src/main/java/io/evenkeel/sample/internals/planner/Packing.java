package io.evenkeel.sample.internals.planner;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;

/**
 * Bin packing with few moves: fits weighted items into partitions under a cap, leaving as many as
 * it can in their current partition, their home.
 *
 * <p>Items are settled from the heaviest down. One stays at home if it fits beside what is settled
 * there, so an overfull partition keeps its heavy items and sheds light ones. Otherwise it goes to
 * the emptiest partition, where it may in turn displace lighter ones. If it fits nowhere it goes
 * where least is settled, as in longest-processing-time scheduling, and the cap rises. This is
 * greedy, and can miss the best packing of a few large items.
 */
final class Packing {
  static final int UNASSIGNED = -1;

  /** Something to place. A splittable item that fits nowhere is left {@link #UNASSIGNED}. */
  static final class Item {
    final double weight;
    final boolean splittable;
    int partition;

    Item(double weight, int home, boolean splittable) {
      this.weight = weight;
      this.partition = home;
      this.splittable = splittable;
    }
  }

  private final BitSet open;
  private final TreeSet<Integer> emptiestFirst;
  private final double[] settled;
  private final double[] expected;
  private double cap;

  /** The preload is what each partition carries already; only open ones take items. */
  Packing(BitSet open, double[] preload, double cap) {
    double[] expected = preload.clone();
    this.open = open;
    this.emptiestFirst =
        new TreeSet<>(
            Comparator.<Integer>comparingDouble(p -> expected[p]).thenComparingInt(p -> p));
    this.settled = preload.clone();
    this.expected = expected;
    this.cap = cap;
  }

  /** Sets each item's partition, and returns the partitions' loads. */
  double[] pack(List<Item> items) {
    List<Item> heaviestFirst = new ArrayList<>(items);
    heaviestFirst.sort(Comparator.comparingDouble(item -> -item.weight));
    for (Item item : heaviestFirst) {
      if (item.partition != UNASSIGNED && open.get(item.partition)) {
        expected[item.partition] += item.weight;
      } else {
        item.partition = UNASSIGNED;
      }
    }
    open.stream().forEach(emptiestFirst::add);
    heaviestFirst.forEach(this::settle);
    return settled;
  }

  private void settle(Item item) {
    int home = item.partition;
    if (home == UNASSIGNED || !fits(item, home)) {
      expect(home, -item.weight);
      item.partition = emptiestThatFits(item);
      if (item.partition == UNASSIGNED && !item.splittable) {
        item.partition = leastSettled(home);
        cap = settled[item.partition] + item.weight;
      }
      expect(item.partition, item.weight);
    }
    if (item.partition != UNASSIGNED) {
      settled[item.partition] += item.weight;
    }
  }

  private void expect(int partition, double weight) {
    if (partition != UNASSIGNED) {
      emptiestFirst.remove(partition);
      expected[partition] += weight;
      emptiestFirst.add(partition);
    }
  }

  private boolean fits(Item item, int partition) {
    return settled[partition] + item.weight <= cap;
  }

  private int emptiestThatFits(Item item) {
    for (int partition : emptiestFirst) {
      if (fits(item, partition)) {
        return partition;
      }
    }
    return UNASSIGNED;
  }

  private int leastSettled(int home) {
    int best = home == UNASSIGNED ? emptiestFirst.first() : home;
    for (int partition : emptiestFirst) {
      if (settled[partition] < settled[best]) {
        best = partition;
      }
    }
    return best;
  }
}
