package io.evenkeel.sample.internals.planner;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.internals.planner.Packing.Item;
import io.evenkeel.sample.internals.sketch.WeightedKeys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToDoubleFunction;

/**
 * Balances a hash plan. Heavy keys are packed one by one, and all others by the slot; each starts
 * where the previous plan, or else the hash itself, puts it.
 *
 * <p>The cap is the mean load, or the heaviest key that stays whole if that is more: moving other
 * keys then would not lower the largest partition. A hot key that is spread is first tried in equal
 * pieces. If those pack badly, it is poured: split in unequal parts that fill the emptiest
 * partitions up to the cap (water-filling).
 */
public final class HashPlanner {
  private static final double TOLERANCE = 0.01;
  private static final double EQUAL_PIECES_TOLERANCE = 0.03;

  /**
   * A key with this part of a fair share is too heavy to move with its slot, so is packed alone.
   */
  private static final double HEAVY = 1.0 / 32;

  /** A key that is packed alone, and the partitions that it was on. */
  private record Heavy(Key key, double weight, List<Integer> homes, boolean splittable) {}

  private record Outcome(List<Integer> slots, List<Rule> rules, double largestLoad) {}

  private final PlanningInput input;
  private final WeightedKeys traffic;
  private final KeyHash hash;
  private final int[] start;
  private final double[] slotWeights;
  private final Reservations reserved;
  private final double[] preload;
  private final List<Heavy> heavy = new ArrayList<>();

  private HashPlanner(PlanningInput input, KeyHash hash, int slotCount) {
    this.input = input;
    this.traffic = input.traffic();
    this.hash = hash;
    Plan previous = input.previous();
    List<Integer> table = previous == null ? null : ((Base.Hash) previous.base()).slots();
    int[] slots = new int[slotCount];
    Arrays.setAll(slots, s -> table == null ? s % input.partitions() : table.get(s % table.size()));
    this.start = slots;
    this.slotWeights = traffic.slotWeights(hash, slotCount, traffic.spec());

    BitSet used = new BitSet();
    Arrays.stream(slots).forEach(used::set);
    this.reserved = new Reservations(input, used, key -> slots[hash.partition(key, slotCount)]);
    List<Integer> isolated =
        input.hotKeys() == HotKeys.ISOLATE ? input.freeKeysAbove(input.fairShare()) : List.of();
    reserved.reserve(isolated.stream().map(traffic::key).toList());
    this.preload = reserved.preload();
  }

  /** A plan that holds no key keeps the sampled spec, and so needs no types. */
  public static Plan plan(PlanningInput input, KeyHash hash, int slotCount, KeySpec sampled) {
    Outcome outcome = new HashPlanner(input, hash, slotCount).solve();
    Base base = new Base.Hash(hash, outcome.slots);
    KeySpec spec = outcome.rules.isEmpty() ? sampled : input.traffic().spec();
    return new Plan(spec, input.partitions(), base, outcome.rules, null);
  }

  private Outcome solve() {
    BitSet open = reserved.open();
    int shared = open.cardinality();
    open.stream().forEach(p -> preload[p] += traffic.keyless() / shared);
    if (!input.hasData()) {
      return withoutData();
    }
    findHeavyKeys();
    double mean =
        (Arrays.stream(slotWeights).sum()
                + heavy.stream().mapToDouble(Heavy::weight).sum()
                + open.stream().mapToDouble(p -> preload[p]).sum())
            / shared;
    double level = Math.max(mean, reserved.heaviestOnSpare());
    level = Math.max(level, open.stream().mapToDouble(p -> preload[p]).max().orElseThrow());
    Outcome inPieces = pack(level, false);
    if (input.hotKeys() != HotKeys.SPREAD
        || inPieces.largestLoad <= level * (1 + EQUAL_PIECES_TOLERANCE)) {
      return inPieces;
    }
    Outcome poured = pack(level, true);
    return poured.largestLoad < inPieces.largestLoad ? poured : inPieces;
  }

  /** Takes keys to be uniform if partitions were only added; otherwise moves only what it must. */
  private Outcome withoutData() {
    Arrays.fill(slotWeights, 1);
    Plan previous = input.previous();
    boolean grown =
        previous != null
            && previous.partitions() < input.partitions()
            && input.requests().isEmpty();
    return pack(
        grown ? (double) start.length / reserved.open().cardinality() : start.length, false);
  }

  /** Takes the weight of each key that has a rule, or may get one, out of its slot. */
  private void findHeavyKeys() {
    TreeSet<Integer> indexes = new TreeSet<>(input.freeKeysAbove(input.fairShare() * HEAVY));
    input.previousRules().keySet().forEach(key -> indexes.add(traffic.indexOf(key)));
    for (Rule rule : reserved.rules()) {
      indexes.remove(traffic.indexOf(rule.key()));
      slotWeights[slot(rule.key())] -= traffic.own(rule.key());
    }
    for (int index : indexes.tailSet(0)) {
      Key key = traffic.key(index);
      Rule rule = input.previousRules().get(key);
      List<Integer> homes = rule == null ? List.of(start[slot(key)]) : rule.partitions();
      heavy.add(new Heavy(key, traffic.own(index), homes, traffic.isWellKnown(index)));
      slotWeights[slot(key)] -= traffic.own(index);
    }
    heavy.sort(Comparator.comparingDouble(key -> -key.weight));
  }

  private Outcome pack(double level, boolean pour) {
    double cap = level * (1 + Math.max(TOLERANCE, (double) input.partitions() / start.length));
    if (input.hotKeys() != HotKeys.SPREAD && !heavy.isEmpty()) {
      cap = Math.max(cap, heavy.get(0).weight);
    }
    List<List<Item>> pieces = heavy.stream().map(key -> pieces(key, level, pour)).toList();
    Item[] slotItems = new Item[start.length];
    Arrays.setAll(slotItems, slot -> new Item(slotWeights[slot], start[slot], false));
    List<Item> items = new ArrayList<>();
    pieces.forEach(items::addAll);
    Arrays.stream(slotItems).filter(slot -> slot.weight > 0).forEach(items::add);
    double[] loads = new Packing(reserved.open(), preload, cap).pack(items);

    int[] slots = Arrays.stream(slotItems).mapToInt(slot -> slot.partition).toArray();
    if (traffic.expectsNewKeys()) {
      takeEmptySlotsAlong(slots);
    }
    rehouseEmptySlots(slots);
    PriorityQueue<Integer> emptiestFirst = leastFirst(partition -> loads[partition]);
    List<Rule> rules = new ArrayList<>(reserved.rules());
    for (int i = 0; i < heavy.size(); i++) {
      Heavy key = heavy.get(i);
      SortedMap<Integer, Double> placed = new TreeMap<>();
      for (Item piece : pieces.get(i)) {
        placed.merge(piece.partition, piece.weight, Double::sum);
      }
      if (placed.isEmpty() || placed.containsKey(Packing.UNASSIGNED)) {
        placed = pour(key.weight, cap, loads, emptiestFirst);
      }
      if (placed.size() > 1 || placed.firstKey() != slots[slot(key.key)]) {
        rules.add(PlanningInput.measuredRule(key.key, placed));
      }
    }
    return new Outcome(
        Arrays.stream(slots).boxed().toList(),
        rules,
        reserved.open().stream().mapToDouble(p -> loads[p]).max().orElseThrow());
  }

  /** What is packed of a heavy key; nothing, if it is to be poured. */
  private List<Item> pieces(Heavy key, double level, boolean pour) {
    boolean hot = input.hotKeys() == HotKeys.SPREAD && key.weight > level * (1 + TOLERANCE);
    if (!hot) {
      return List.of(new Item(key.weight, key.homes.get(0), pour && key.splittable));
    }
    int count = pour ? 0 : (int) Math.ceil(key.weight / (level * (1 + TOLERANCE)));
    List<Item> pieces = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int home = i < key.homes.size() ? key.homes.get(i) : Packing.UNASSIGNED;
      pieces.add(new Item(key.weight / count, home, false));
    }
    return pieces;
  }

  /** Fills the emptiest partitions up to the cap, so that the key takes as few as can be. */
  private static SortedMap<Integer, Double> pour(
      double weight, double cap, double[] loads, PriorityQueue<Integer> emptiestFirst) {
    SortedMap<Integer, Double> placed = new TreeMap<>();
    for (double left = weight; left > 0; ) {
      int partition = emptiestFirst.remove();
      // The cap leaves room for all weight, but a rounding error must still be placed somewhere.
      double part = loads[partition] < cap ? Math.min(left, cap - loads[partition]) : left;
      placed.merge(partition, part, Double::sum);
      loads[partition] += part;
      left -= part;
      emptiestFirst.add(partition);
    }
    return placed;
  }

  /**
   * A slot that a thin sample missed will have traffic too, so it goes where the slot before it in
   * its partition goes. A partition that sheds its light keys then sheds the unseen ones as well.
   */
  private void takeEmptySlotsAlong(int[] slots) {
    Map<Integer, Integer> lastMove = new HashMap<>();
    for (int slot = 0; slot < slots.length; slot++) {
      if (slotWeights[slot] > 0) {
        lastMove.put(start[slot], slots[slot]);
      } else {
        slots[slot] = lastMove.getOrDefault(start[slot], start[slot]);
      }
    }
  }

  /** Slots where nothing was seen leave closed partitions too, for those with the fewest slots. */
  private void rehouseEmptySlots(int[] slots) {
    BitSet open = reserved.open();
    int[] counts = new int[input.partitions()];
    Arrays.stream(slots).filter(open::get).forEach(partition -> counts[partition]++);
    PriorityQueue<Integer> fewestFirst = leastFirst(partition -> counts[partition]);
    for (int slot = 0; slot < slots.length; slot++) {
      if (!open.get(slots[slot])) {
        slots[slot] = fewestFirst.remove();
        counts[slots[slot]]++;
        fewestFirst.add(slots[slot]);
      }
    }
  }

  /** The open partitions, by a measure that may change only while one is out of the queue. */
  private PriorityQueue<Integer> leastFirst(ToDoubleFunction<Integer> measure) {
    PriorityQueue<Integer> queue =
        new PriorityQueue<>(Comparator.comparingDouble(measure).thenComparingInt(p -> p));
    reserved.open().stream().forEach(queue::add);
    return queue;
  }

  private int slot(Key key) {
    return hash.partition(key, start.length);
  }
}
