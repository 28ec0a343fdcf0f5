package io.evenkeel.sample.internals.planner;

import io.evenkeel.key.Key;
import io.evenkeel.plan.PlanException;
import io.evenkeel.plan.Rule;
import io.evenkeel.sample.internals.sketch.WeightedKeys;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToIntFunction;

/**
 * The rules that are settled before anything is balanced: those made by hand, and isolated keys.
 * They take spare partitions first, which hold no other key, so that none has to move.
 */
final class Reservations {
  private final PlanningInput input;
  private final ToIntFunction<Key> home;
  private final BitSet spare = new BitSet();
  private final BitSet open = new BitSet();
  private final BitSet named = new BitSet();
  private final double[] preload;
  private final List<Rule> rules = new ArrayList<>();
  private double heaviestOnSpare;

  /** {@code used} marks the partitions that the base uses, and {@code home} says for which key. */
  Reservations(PlanningInput input, BitSet used, ToIntFunction<Key> home) {
    this.input = input;
    this.home = home;
    this.preload = new double[input.partitions()];
    open.set(0, input.partitions());
    spare.set(0, input.partitions());
    spare.andNot(used);
    input.previousRules().values().forEach(rule -> rule.partitions().forEach(spare::clear));
  }

  /** Settles the kept rules and the requests, and then isolates as many of these keys as can be. */
  void reserve(List<Key> hotKeys) {
    input.keptRules().forEach(this::add);
    for (KeyRequest<Key> pin : requests(Rule.Kind.PIN)) {
      if (!open.get(pin.number())) {
        throw new PlanException(
            "Cannot pin %s to partition %d, which another key has to itself. Choose another."
                .formatted(pin.key(), pin.number()));
      }
      add(Rule.pin(pin.key(), pin.number()));
    }
    for (KeyRequest<Key> request : requests(Rule.Kind.ISOLATE)) {
      if (!isolate(request.key(), true)) {
        throw new PlanException(
            "No partition is left to isolate %s on; add partitions.".formatted(request.key()));
      }
    }
    // Keys that were isolated before choose first, so that they stay.
    hotKeys.stream()
        .sorted(Comparator.comparing(key -> previousIsolation(key) < 0))
        .forEach(key -> isolate(key, false));
    requests(Rule.Kind.SPREAD).forEach(this::spread);
  }

  List<Rule> rules() {
    return rules;
  }

  /** The partitions that no key has to itself. */
  BitSet open() {
    return open;
  }

  /** What the rules put on each partition. */
  double[] preload() {
    return preload.clone();
  }

  /** The weight of the heaviest key that was newly isolated on a spare partition. */
  double heaviestOnSpare() {
    return heaviestOnSpare;
  }

  private List<KeyRequest<Key>> requests(Rule.Kind kind) {
    return input.requests().values().stream().filter(r -> r.kind() == kind).toList();
  }

  private boolean isolate(Key key, boolean byHand) {
    int partition = previousIsolation(key);
    if (partition < 0 && !spare.isEmpty()) {
      partition = spare.nextSetBit(0);
      heaviestOnSpare = Math.max(heaviestOnSpare, input.traffic().own(key));
    } else if (partition < 0) {
      partition = home.applyAsInt(key);
    }
    if (partition >= input.partitions() || named.get(partition)) {
      partition = named.previousClearBit(input.partitions() - 1);
    }
    if (partition < 0 || open.cardinality() == 1) {
      return false;
    }
    add(PlanningInput.isolation(key, partition, byHand));
    return true;
  }

  /** The partition that the previous plan gives the key to itself, or -1. */
  private int previousIsolation(Key key) {
    Rule rule = input.previousRules().get(key);
    return rule != null && rule.kind() == Rule.Kind.ISOLATE ? rule.partitions().get(0) : -1;
  }

  private void spread(KeyRequest<Key> request) {
    if (request.number() > open.cardinality()) {
      throw new PlanException(
          "Cannot spread %s over %d partitions: isolated keys leave only %d."
              .formatted(request.key(), request.number(), open.cardinality()));
    }
    int start = home.applyAsInt(request.key());
    Comparator<Integer> preference =
        Comparator.<Integer, Boolean>comparing(partition -> !spare.get(partition))
            .thenComparing(partition -> preload[partition])
            .thenComparing(partition -> named.get(partition))
            .thenComparing(partition -> Math.floorMod(partition - start, input.partitions()));
    List<Integer> chosen =
        open.stream().boxed().sorted(preference).limit(request.number()).sorted().toList();
    add(Rule.spread(request.key(), chosen));
  }

  private void add(Rule rule) {
    rules.add(rule);
    WeightedKeys.addShares(preload, rule, input.traffic().own(rule.key()));
    for (int partition : rule.partitions()) {
      named.set(partition);
      spare.clear(partition);
      open.set(partition, open.get(partition) && rule.kind() != Rule.Kind.ISOLATE);
    }
  }
}
