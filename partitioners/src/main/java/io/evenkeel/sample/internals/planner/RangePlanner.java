package io.evenkeel.sample.internals.planner;

import io.evenkeel.key.Key;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.plan.Rule;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.internals.sketch.WeightedKeys;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Chooses range bounds, as a linear partition problem. The keys become a row of weighted atoms for
 * {@link OrderedSplitter}: one for a whole key, and many small ones for a key that may be spread.
 * An isolated key gets an atom heavier than any cap, which forces it onto a partition of its own; a
 * key that is spread by hand gets one such atom for each of its partitions.
 */
public final class RangePlanner {
  /** How far above the best cap we go to keep a key whole, or a bound where it was. */
  private static final double SLACK = 1.02;

  private static final int ATOMS_PER_SHARE = 200;
  private static final double MIN_SPLIT_SHARE = 0.02;

  /**
   * Part of the key at this index of the traffic.
   *
   * @param gap whether it stands only for the unsampled keys just below that key
   * @param alone whether it must have a partition to itself
   */
  private record Atom(int index, double weight, boolean gap, boolean alone) {}

  private final PlanningInput input;
  private final WeightedKeys traffic;
  private final List<Key> previousBounds;
  private final NavigableMap<Integer, KeyRequest<Key>> requests = new TreeMap<>();
  private final double[] preload;
  private final double trace;

  private RangePlanner(PlanningInput input) {
    this.input = input;
    Plan previous = input.previous();
    previousBounds = previous == null ? List.of() : ((Base.Range) previous.base()).bounds();
    Map<Key, KeyRequest<Key>> byHand = new TreeMap<>(input.requests());
    for (Rule rule : input.keptRules()) {
      List<Integer> partitions = rule.partitions();
      int number = rule.kind() == Rule.Kind.PIN ? partitions.get(0) : partitions.size();
      byHand.put(rule.key(), new KeyRequest<>(rule.key(), rule.kind(), number));
    }
    traffic = input.traffic().including(byHand.keySet());
    // Gives every atom some weight, so that none slips in beside one that must be alone.
    trace = traffic.total() * 1e-9;
    preload = new double[input.partitions()];
    for (KeyRequest<Key> request : byHand.values()) {
      requests.put(traffic.indexOf(request.key()), request);
      if (request.kind() == Rule.Kind.PIN) {
        preload[request.number()] += traffic.own(request.key()) + trace;
      }
    }
  }

  public static Plan plan(PlanningInput input) {
    WeightedKeys traffic = input.traffic();
    Plan previous = input.previous();
    if (!input.hasData() && previous != null) {
      if (input.requests().isEmpty() && input.partitions() > previous.partitions()) {
        throw new PlanException(
            "Added partitions need new bounds, and those come from the keys; give a sample.");
      }
      return amend(input, (Base.Range) previous.base());
    } else if (!input.hasData()) {
      throw new PlanException(
          "Range bounds come from a sample of the keys, and there are no records in it. Sample a"
              + " source that has some, or plan by hash.");
    } else if (traffic.size() == 1 && traffic.key(0).cells().stream().allMatch(c -> c == null)) {
      throw new PlanException(
          "Every key in the sample is null, so ranges would put all records on one partition. Check"
              + " the key spec, or plan by hash.");
    }
    return new RangePlanner(input).solve();
  }

  /** With no data the bounds stay, and keys that are asked for leave the order. */
  private static Plan amend(PlanningInput input, Base.Range base) {
    if (base.bounds().size() >= input.partitions()) {
      throw new PlanException(
          "The previous ranges need %d partitions. To choose them anew for %d, give a sample."
              .formatted(base.bounds().size() + 1, input.partitions()));
    }
    BitSet used = new BitSet();
    used.set(0, base.bounds().size() + 1);
    Reservations reserved = new Reservations(input, used, base::partition);
    reserved.reserve(List.of());
    for (Rule rule : reserved.rules()) {
      if (rule.kind() == Rule.Kind.ISOLATE
          && input.requests().containsKey(rule.key())
          && used.get(rule.partitions().get(0))) {
        throw new PlanException(
            "The ranges use every partition. To isolate %s, add a partition or give a sample."
                .formatted(rule.key()));
      }
    }
    return new Plan(input.traffic().spec(), input.partitions(), base, reserved.rules(), null);
  }

  private Plan solve() {
    List<Atom> atoms = atomsWithRoom();
    OrderedSplitter cuts = cuts(atoms);
    boolean slack = input.hotKeys() == HotKeys.SPREAD || input.previous() != null;
    double best = cuts.leastCap(loosestCap());
    double cap = slack ? best * SLACK : best;
    OrderedSplitter.Chooser evenly = cuts.evenly(best);
    int[] ends =
        cuts.cut(
            cap,
            (partition, start, earliest, latest) -> {
              int end =
                  partition < previousBounds.size()
                      ? position(atoms, previousBounds.get(partition))
                      : evenly.choose(partition, start, earliest, latest);
              int lowest = Math.min(latest, Math.max(earliest, start + 1));
              return offKey(atoms, Math.max(earliest, Math.min(latest, end)), lowest, latest);
            });
    Base.Range base = new Base.Range(bounds(atoms, ends));
    return new Plan(traffic.spec(), input.partitions(), base, rules(atoms, ends, base), null);
  }

  /** Isolates hot keys, the heaviest first, as long as the keys between them have partitions. */
  private List<Atom> atomsWithRoom() {
    if (!cuts(atoms(List.of())).fit(loosestCap())) {
      throw new PlanException(
          ("%d partitions are too few for the keys that are isolated or spread by hand and the"
                  + " ranges between them. Add partitions.")
              .formatted(input.partitions()));
    }
    List<Integer> hot = new ArrayList<>();
    if (input.hotKeys() == HotKeys.ISOLATE) {
      input.freeKeysAbove(input.fairShare()).stream()
          .map(index -> traffic.indexOf(input.traffic().key(index)))
          .forEach(hot::add);
    }
    int fitting = 0;
    int tooMany = hot.size() + 1;
    while (tooMany - fitting > 1) {
      int middle = (fitting + tooMany) / 2;
      if (cuts(atoms(hot.subList(0, middle))).fit(loosestCap())) {
        fitting = middle;
      } else {
        tooMany = middle;
      }
    }
    return atoms(hot.subList(0, fitting));
  }

  private List<Atom> atoms(List<Integer> hot) {
    BitSet isolated = new BitSet();
    hot.forEach(isolated::set);
    List<Atom> atoms = new ArrayList<>();
    for (int index = 0; index < traffic.size(); index++) {
      KeyRequest<Key> request = requests.get(index);
      double own = traffic.own(index);
      double gap = traffic.gap(index);
      boolean pinned = request != null && request.kind() == Rule.Kind.PIN;
      boolean alone = !pinned && (request != null || isolated.get(index));
      int pieces = request != null && alone ? request.number() : pieces(index);
      if (pinned || (!alone && pieces == 1)) {
        atoms.add(new Atom(index, gap + (pinned ? 0 : own) + trace, pinned, false));
        continue;
      }
      if (gap > 0) {
        atoms.add(new Atom(index, gap + trace, true, false));
      }
      for (int piece = 0; piece < pieces; piece++) {
        atoms.add(new Atom(index, alone ? 2 * loosestCap() : own / pieces, false, alone));
      }
    }
    // Keys that were not sampled may come after the last, and need a partition that is shared.
    if (atoms.stream().allMatch(Atom::alone)) {
      atoms.add(new Atom(traffic.size() - 1, trace, true, false));
    }
    return atoms;
  }

  private int pieces(int index) {
    double shares = traffic.own(index) / input.fairShare();
    boolean split = shares > 1 || (shares > MIN_SPLIT_SHARE && traffic.isWellKnown(index));
    return input.hotKeys() == HotKeys.SPREAD && split
        ? (int) Math.ceil(shares * ATOMS_PER_SHARE)
        : 1;
  }

  private OrderedSplitter cuts(List<Atom> atoms) {
    return new OrderedSplitter(atoms.stream().mapToDouble(Atom::weight).toArray(), preload);
  }

  private double loosestCap() {
    return 1.5 * traffic.total();
  }

  /** How many atoms are not above this key. */
  private int position(List<Atom> atoms, Key key) {
    int found = traffic.indexOf(key);
    return firstAtom(atoms, found < 0 ? ~found : found + 1);
  }

  /** Moves a cut that would split a key to that key's nearer edge, if that is allowed. */
  private static int offKey(List<Atom> atoms, int end, int earliest, int latest) {
    if (end == atoms.size()) {
      return end;
    }
    int before = firstAtom(atoms, atoms.get(end).index);
    int after = firstAtom(atoms, atoms.get(end).index + 1);
    if (before == end || (before >= earliest && (after > latest || end - before <= after - end))) {
      return before;
    }
    return after <= latest ? after : end;
  }

  private static int firstAtom(List<Atom> atoms, int index) {
    // No atom compares equal, so the search ends at the first whose index is not lower.
    Comparator<Atom> neverEqual = (atom, sought) -> atom.index < sought.index ? -1 : 1;
    return ~Collections.binarySearch(atoms, new Atom(index, 0, false, false), neverEqual);
  }

  /**
   * Turns cuts between atoms into inclusive upper bounds. A partition's bound is its last key,
   * except:
   *
   * <ul>
   *   <li>Before an isolated key, the bound is that key, which its rule then takes away. Unsampled
   *       keys just below it thus stay out of its partition: {@code a b | HOT | x} gives the bounds
   *       {@code [HOT, HOT]}, where partition 1 is an empty range that only the rule reaches.
   *   <li>A previous bound that makes the same cut is kept, so that no unsampled key moves.
   *   <li>The last partition in use is open-ended and has no bound, unless its key is isolated:
   *       then the next partition takes the keys above it.
   * </ul>
   */
  private List<Key> bounds(List<Atom> atoms, int[] ends) {
    List<Key> bounds = new ArrayList<>();
    for (int partition = 0; partition < ends.length - 1; partition++) {
      int end = ends[partition];
      boolean lastInUse = end == atoms.size();
      boolean isolated = end > 0 && atoms.get(end - 1).alone;
      boolean beforeIsolated = !lastInUse && atoms.get(end).alone;
      Key bound = traffic.key(atoms.get(end == 0 || beforeIsolated ? end : end - 1).index);
      if (partition < previousBounds.size()
          && !beforeIsolated
          && !isolated
          && position(atoms, previousBounds.get(partition)) == end) {
        bound = previousBounds.get(partition);
      } else if (lastInUse && !isolated) {
        break;
      }
      boolean rises = bounds.isEmpty() || bound.compareTo(bounds.get(partition - 1)) > 0;
      bounds.add(rises ? bound : bounds.get(partition - 1));
      if (lastInUse && isolated) {
        break;
      }
    }
    return bounds;
  }

  private List<Rule> rules(List<Atom> atoms, int[] ends, Base.Range base) {
    List<Rule> rules = new ArrayList<>();
    requests.values().stream()
        .filter(request -> request.kind() == Rule.Kind.PIN)
        .forEach(pin -> rules.add(Rule.pin(pin.key(), pin.number())));
    SortedMap<Integer, Double> placed = new TreeMap<>();
    boolean alone = false;
    int partition = 0;
    for (int at = 0; at < atoms.size(); at++) {
      while (at >= ends[partition]) {
        partition++;
      }
      Atom atom = atoms.get(at);
      if (!atom.gap) {
        placed.merge(partition, atom.weight, Double::sum);
        alone = atom.alone;
      }
      boolean lastOfKey = at + 1 == atoms.size() || atoms.get(at + 1).index != atom.index;
      if (lastOfKey && !placed.isEmpty()) {
        Key key = traffic.key(atom.index);
        boolean byHand = requests.containsKey(atom.index);
        if (alone && placed.size() == 1) {
          rules.add(PlanningInput.isolation(key, placed.firstKey(), byHand));
        } else if (byHand) {
          rules.add(Rule.spread(key, List.copyOf(placed.keySet())));
        } else if (placed.size() > 1 || placed.firstKey() != base.partition(key)) {
          rules.add(PlanningInput.measuredRule(key, placed));
        }
        placed.clear();
      }
    }
    return rules;
  }
}
