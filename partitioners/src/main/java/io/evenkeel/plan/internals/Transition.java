package io.evenkeel.plan.internals;

import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import io.evenkeel.plan.Rule;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Which partitions give keys to which when one plan replaces another. It is a pure function of the
 * two plans, and never misses a move.
 *
 * <p>Between plans of one key spec and one base it is exact, except that a range counts even if no
 * value of its type lies in it. Going from the bounds {@code [f, p]} to {@code [k, p]} gives the
 * one move 1 to 0. Between other plans any partition in use may give keys to any other. A key that
 * is dealt in turn moves only if its rule changes, and records with no key never do.
 */
public final class Transition {
  /** For each partition, groups of partitions that hold its keys now. Groups are shared. */
  private final Map<Integer, List<Set<Integer>>> sources = new HashMap<>();

  private Transition() {}

  public static Transition between(Plan before, Plan after) {
    Transition transition = new Transition();
    boolean oneSpec =
        before.keySpec().equals(after.keySpec())
            && before
                .formats()
                .usedBy(before.keySpec(), null)
                .equals(after.formats().usedBy(after.keySpec(), null));
    if (oneSpec
        && before.base() instanceof Base.Hash from
        && after.base() instanceof Base.Hash to
        && from.hash() == to.hash()) {
      transition.addSlots(from.slots(), to.slots());
      transition.addRules(before, after);
    } else if (oneSpec
        && before.base() instanceof Base.Range from
        && after.base() instanceof Base.Range to) {
      // The keys between two neighbouring bounds go where the upper one would with no rule.
      Stream.concat(from.bounds().stream(), to.bounds().stream())
          .forEach(
              bound ->
                  transition.add(List.of(from.partition(bound)), List.of(to.partition(bound))));
      transition.add(List.of(from.bounds().size()), List.of(to.bounds().size()));
      transition.addRules(before, after);
    } else {
      transition.add(inUse(before), inUse(after));
    }
    return transition;
  }

  /** The other partitions that give keys to this one. */
  public NavigableSet<Integer> sourcesOf(int partition) {
    NavigableSet<Integer> all = new TreeSet<>();
    sources.getOrDefault(partition, List.of()).forEach(all::addAll);
    all.remove(partition);
    return all;
  }

  private void add(Collection<Integer> from, Collection<Integer> to) {
    Set<Integer> group = Set.copyOf(from);
    Set.copyOf(to).forEach(p -> sources.computeIfAbsent(p, any -> new ArrayList<>()).add(group));
  }

  /**
   * By the Chinese remainder theorem, two slots share hashes if they agree modulo the sizes' gcd.
   */
  private void addSlots(List<Integer> from, List<Integer> to) {
    int gcd = BigInteger.valueOf(from.size()).gcd(BigInteger.valueOf(to.size())).intValue();
    for (int residue = 0; residue < gcd; residue++) {
      add(everyNth(from, residue, gcd), everyNth(to, residue, gcd));
    }
  }

  private void addRules(Plan before, Plan after) {
    Router from = before.router();
    Router to = after.router();
    boolean oneSubKey = Objects.equals(before.subKey(), after.subKey());
    for (Rule rule : Stream.concat(before.rules().stream(), after.rules().stream()).toList()) {
      if (rule.key().isAbsent() && after.dealsKeyless()) {
        continue;
      }
      List<Integer> old = from.partitionsOf(rule.key());
      List<Integer> now = to.partitionsOf(rule.key());
      if (!oneSubKey || old.size() == 1 || now.size() == 1) {
        add(old, now);
        continue;
      }
      List<Integer> oldWeights = from.ruleOf(rule.key()).orElseThrow().weights();
      List<Integer> weights = to.ruleOf(rule.key()).orElseThrow().weights();
      if (after.subKey() != null) {
        Spread.overlaps(
            oldWeights, weights, (i, j) -> add(List.of(old.get(i)), List.of(now.get(j))));
      } else if (!old.equals(now) || !oldWeights.equals(weights)) {
        add(old, now);
      }
    }
  }

  private static List<Integer> everyNth(List<Integer> slots, int first, int n) {
    return IntStream.iterate(first, i -> i < slots.size(), i -> i + n)
        .mapToObj(slots::get)
        .toList();
  }

  /** The partitions that some key can reach. */
  public static Set<Integer> inUse(Plan plan) {
    Set<Integer> used = new HashSet<>();
    if (plan.base() instanceof Base.Range range) {
      range.bounds().forEach(bound -> used.add(range.partition(bound)));
      used.add(range.bounds().size());
    } else {
      used.addAll(((Base.Hash) plan.base()).slots());
    }
    plan.rules().forEach(rule -> used.addAll(rule.partitions()));
    return used;
  }
}
