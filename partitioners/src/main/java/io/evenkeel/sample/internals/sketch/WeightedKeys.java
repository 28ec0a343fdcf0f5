package io.evenkeel.sample.internals.sketch;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Rekey;
import io.evenkeel.key.internals.SortableBytes;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import io.evenkeel.plan.Rule;
import io.evenkeel.sample.Weight;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A summary's keys in order, weighed one way: what a planner reads.
 *
 * @param keyless the weight of records with no key, where they are dealt evenly; else 0
 */
public record WeightedKeys(
    Exact exact, KeySpec spec, SortedRun run, Weight weight, double keyless) {
  /** Fewer records than this say too little of a key that is not hot to split it. */
  private static final int MIN_RECORDS_TO_SPLIT = 32;

  /**
   * What a summary knows exactly. Each array holds pairs of records and bytes.
   *
   * @param declared the spec by which the hash read the keys
   * @param slots the weight in each slot of the hash, if there is one
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Exact(
      KeySpec declared, long[] total, long[] keyless, @Nullable KeyHash hash, long[] slots) {
    /** The weights in fewer slots of the same hash; null if these do not tell them. */
    public long @Nullable [] fold(KeyHash wanted, int count) {
      if (wanted != hash || slots.length % (2 * count) != 0) {
        return null;
      }
      long[] folded = new long[2 * count];
      for (int i = 0; i < slots.length; i++) {
        folded[i % folded.length] += slots[i];
      }
      return folded;
    }
  }

  /** This traffic and that much more under the key whose columns are all null. */
  public WeightedKeys withNulls(long records, long bytes) {
    byte[] key = SortableBytes.of(nullKey());
    return merged(new SortedRun(1, key.length).append(key, 0, key.length, records, bytes));
  }

  /** This traffic with each of these keys held, if only with no weight. */
  public WeightedKeys including(Collection<Key> keys) {
    SortedRun more = new SortedRun(keys.size(), 0);
    for (Key key : new TreeSet<>(keys)) {
      byte[] bytes = SortableBytes.of(key);
      more.append(bytes, 0, bytes.length, 0, 0);
    }
    return merged(more);
  }

  /** This traffic under a spec that differs only in the types of columns that held no value. */
  public WeightedKeys as(KeySpec typed) {
    return new WeightedKeys(exact, typed, run, weight, keyless);
  }

  public int size() {
    return run.size();
  }

  public Key key(int index) {
    byte[] bytes = run.key(index);
    return SortableBytes.read(spec, bytes, 0, bytes.length);
  }

  /** The index of the key, or the complement of where it would be. */
  public int indexOf(Key key) {
    return run.indexOf(SortableBytes.of(key));
  }

  /** The weight of the key itself. */
  public double own(int index) {
    return (double) run.own(index, weight);
  }

  /** The weight of the key itself; 0 if it is not held. */
  public double own(Key key) {
    int index = indexOf(key);
    return index < 0 ? 0 : own(index);
  }

  /** The weight of the keys just below this one that are not held. */
  public double gap(int index) {
    return (double) run.gap(index, weight);
  }

  public boolean isWellKnown(int index) {
    return run.own(index, Weight.RECORDS) >= MIN_RECORDS_TO_SPLIT;
  }

  /** Good and Turing's estimate: new keys will be as common as keys that were seen once. */
  public boolean expectsNewKeys() {
    long once = IntStream.range(0, size()).filter(i -> run.own(i, Weight.RECORDS) == 1).count();
    return once * 100 > exact.total[0];
  }

  public double total() {
    return (double) exact.total[SortedRun.measure(weight)];
  }

  /** The weight in each of that many slots of the hash, with keys read by this spec. */
  public double[] slotWeights(KeyHash hash, int count, KeySpec hashed) {
    double[] weights = new double[count];
    long[] slots = hashesAlike(hash, hashed) ? exact.fold(hash, count) : null;
    if (slots == null) {
      for (int i = 0; i < size(); i++) {
        weights[hash.partition(Rekey.to(hashed, key(i)), count)] += own(i) + gap(i);
      }
    } else {
      int measure = SortedRun.measure(weight);
      Arrays.setAll(weights, slot -> (double) slots[2 * slot + measure]);
      weights[hash.partition(nullKey(), count)] += (double) exact.keyless[measure] - keyless;
    }
    return weights;
  }

  public double[] loads(Plan plan) {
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
  public static void addShares(double[] loads, Rule rule, double weight) {
    double[] shares = rule.shares();
    for (int i = 0; i < shares.length; i++) {
      loads[rule.partitions().get(i)] += weight * shares[i];
    }
  }

  private boolean hashesAlike(KeyHash hash, KeySpec hashed) {
    return hashed.equals(spec)
        || hashed.equals(exact.declared)
        || (Hashes.isOfBytes(hash) && hashed.equals(KeySpec.SERIALIZED_KEY));
  }

  private Key nullKey() {
    return Key.of(spec, new Object[spec.columns().size()]);
  }

  private WeightedKeys merged(SortedRun more) {
    return new WeightedKeys(exact, spec, SortedRun.merge(run, more), weight, keyless);
  }
}
