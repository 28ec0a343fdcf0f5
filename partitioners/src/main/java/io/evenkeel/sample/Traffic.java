package io.evenkeel.sample;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.SortableBytes;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import io.evenkeel.plan.Rule;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** A summary's keys in order, weighed one way: what a planner reads. */
final class Traffic {
  /** Fewer records than this say too little of a key that is not hot to split it. */
  private static final int MIN_RECORDS_TO_SPLIT = 32;

  private final KeySummary summary;
  private final KeySpec spec;
  private final Run run;
  private final Weight weight;
  private final double keyless;

  Traffic(KeySummary summary, KeySpec spec, Run run, Weight weight, double keyless) {
    this.summary = summary;
    this.spec = spec;
    this.run = run;
    this.weight = weight;
    this.keyless = keyless;
  }

  /** This traffic and that much more under the key whose columns are all null. */
  Traffic withNulls(long records, long bytes) {
    byte[] key = SortableBytes.of(nullKey());
    return merged(new Run(1, key.length).append(key, 0, key.length, records, bytes));
  }

  /** This traffic with each of these keys held, if only with no weight. */
  Traffic including(Collection<Key> keys) {
    Run more = new Run(keys.size(), 0);
    for (Key key : new TreeSet<>(keys)) {
      byte[] bytes = SortableBytes.of(key);
      more.append(bytes, 0, bytes.length, 0, 0);
    }
    return merged(more);
  }

  /** This traffic under a spec that differs only in the types of columns that held no value. */
  Traffic as(KeySpec typed) {
    return new Traffic(summary, typed, run, weight, keyless);
  }

  KeySpec spec() {
    return spec;
  }

  int size() {
    return run.size();
  }

  Key key(int index) {
    byte[] bytes = run.key(index);
    return SortableBytes.read(spec, bytes, 0, bytes.length);
  }

  /** The index of the key, or the complement of where it would be. */
  int indexOf(Key key) {
    return run.indexOf(SortableBytes.of(key));
  }

  /** The weight of the key itself. */
  double own(int index) {
    return (double) run.own(index, weight);
  }

  /** The weight of the key itself; 0 if it is not held. */
  double own(Key key) {
    int index = indexOf(key);
    return index < 0 ? 0 : own(index);
  }

  /** The weight of the keys just below this one that are not held. */
  double gap(int index) {
    return (double) run.gap(index, weight);
  }

  boolean isWellKnown(int index) {
    return run.own(index, Weight.RECORDS) >= MIN_RECORDS_TO_SPLIT;
  }

  /** Good and Turing's estimate: new keys will be as common as keys that were seen once. */
  boolean expectsNewKeys() {
    long once = IntStream.range(0, size()).filter(i -> run.own(i, Weight.RECORDS) == 1).count();
    return once * 100 > summary.total(Weight.RECORDS);
  }

  /** The weight of records with no key, where they are dealt evenly; else 0. */
  double keyless() {
    return keyless;
  }

  double total() {
    return (double) summary.total(weight);
  }

  /** The weight in each of that many slots of the hash, with keys read by this spec. */
  double[] slotWeights(KeyHash hash, int count, KeySpec hashed) {
    double[] weights = new double[count];
    long[] exact = hashesAlike(hash, hashed) ? summary.slotWeights(hash, count) : null;
    if (exact == null) {
      for (int i = 0; i < size(); i++) {
        weights[hash.partition(Rekey.to(hashed, key(i)), count)] += own(i) + gap(i);
      }
    } else {
      Arrays.setAll(weights, slot -> (double) exact[2 * slot + Run.measure(weight)]);
      weights[hash.partition(nullKey(), count)] += (double) summary.keyless(weight) - keyless;
    }
    return weights;
  }

  double[] loads(Plan plan) {
    double[] loads = new double[plan.partitions()];
    List<Integer> shared = plan.sharedPartitions();
    shared.forEach(partition -> loads[partition] += keyless / shared.size());
    if (plan.base() instanceof Base.Hash base) {
      double[] slots = slotWeights(base.hash(), base.slots().size(), plan.keySpec());
      for (int slot = 0; slot < slots.length; slot++) {
        loads[base.slots().get(slot)] += slots[slot];
      }
      if (plan.rules().isEmpty()) {
        return loads;
      }
    }
    Router router = plan.router();
    for (int i = 0; i < size(); i++) {
      Key key = Rekey.to(plan.keySpec(), key(i));
      Optional<Rule> rule = router.ruleOf(key);
      if (plan.base() instanceof Base.Range) {
        loads[plan.base().partition(key)] += gap(i) + own(i);
      }
      if (rule.isPresent()) {
        loads[plan.base().partition(key)] -= own(i);
        addShares(loads, rule.get(), own(i));
      }
    }
    return loads;
  }

  /** Adds a key's weight to the partitions of its rule. */
  static void addShares(double[] loads, Rule rule, double weight) {
    double[] shares = rule.shares();
    for (int i = 0; i < shares.length; i++) {
      loads[rule.partitions().get(i)] += weight * shares[i];
    }
  }

  private boolean hashesAlike(KeyHash hash, KeySpec hashed) {
    return hashed.equals(spec)
        || hashed.equals(summary.declared())
        || (hash == KeyHash.KAFKA && hashed.equals(KeySpec.SERIALIZED_KEY));
  }

  private Key nullKey() {
    return Key.of(spec, new Object[spec.columns().size()]);
  }

  private Traffic merged(Run more) {
    return new Traffic(summary, spec, Run.merge(run, more), weight, keyless);
  }
}
