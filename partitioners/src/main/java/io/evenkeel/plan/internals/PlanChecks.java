package io.evenkeel.plan.internals;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.SortableBytes;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.plan.Rule;
import java.util.BitSet;
import java.util.List;

/** What makes a plan valid. */
public final class PlanChecks {
  private PlanChecks() {}

  public static void checkCount(int partitions) {
    if (partitions < 1 || partitions > Plan.MAX_PARTITIONS) {
      throw new PlanException(
          "A plan needs 1 to %d partitions, but got %d."
              .formatted(Plan.MAX_PARTITIONS, partitions));
    }
  }

  /** The rules must be sorted by key. */
  public static void check(KeySpec spec, int partitions, Base base, List<Rule> rules) {
    checkCount(partitions);
    BitSet used = new BitSet();
    if (base instanceof Base.Hash hashed) {
      checkHashable(spec, hashed.hash());
      hashed.slots().forEach(partition -> used.set(inRange(partition, partitions, "A slot")));
    } else {
      checkRange(spec, partitions, ((Base.Range) base).bounds());
    }
    for (int i = 0; i < rules.size(); i++) {
      Rule rule = rules.get(i);
      checkKey(spec, rule.key());
      if (i > 0 && rule.key().equals(rules.get(i - 1).key())) {
        throw new PlanException("The key " + rule.key() + " has two rules; keep one.");
      }
      for (int partition : rule.partitions()) {
        inRange(partition, partitions, "A rule");
        used.set(partition, used.get(partition) || rule.kind() != Rule.Kind.ISOLATE);
      }
    }
    checkIsolation(partitions, rules, used);
  }

  private static void checkIsolation(int partitions, List<Rule> rules, BitSet used) {
    int isolated = 0;
    for (Rule rule : rules) {
      if (rule.kind() == Rule.Kind.ISOLATE) {
        int partition = rule.partitions().get(0);
        if (used.get(partition)) {
          throw new PlanException(
              ("The key %s is isolated on partition %d, which other keys use too. Choose an unused"
                      + " partition, or let a strategy clear one.")
                  .formatted(rule.key(), partition));
        }
        used.set(partition);
        isolated++;
      }
    }
    if (isolated == partitions) {
      throw new PlanException("Isolated keys leave no partition for the others; add one.");
    }
  }

  private static void checkHashable(KeySpec spec, KeyHash hash) {
    if ((Hashes.isOfBytes(hash) || hash == KeyHash.ICEBERG)
        && (spec.columns().size() > 1 || isNested(spec.columns().get(0)))) {
      throw new PlanException(
          "The %s hash takes one scalar column, but \"%s\" holds more. Use the sql hash."
              .formatted(hash, spec));
    }
  }

  private static void checkRange(KeySpec spec, int partitions, List<Key> bounds) {
    requireTyped(spec);
    if (spec.columns().stream().anyMatch(PlanChecks::isNested)) {
      throw new PlanException(
          "Structs and arrays have no range order, and \"%s\" holds one. Name its fields as columns."
              .formatted(spec));
    }
    if (bounds.size() >= partitions) {
      throw new PlanException(
          "%d bounds need %d partitions, but the plan has %d."
              .formatted(bounds.size(), bounds.size() + 1, partitions));
    }
    bounds.forEach(bound -> checkKey(spec, bound));
  }

  private static void checkKey(KeySpec spec, Key key) {
    requireTyped(spec);
    if (!key.spec().equals(spec)) {
      throw new PlanException(
          "A key of the spec \"%s\" cannot be in a plan for \"%s\".".formatted(key.spec(), spec));
    }
    int length = SortableBytes.of(key).length;
    if (length > Plan.MAX_KEY_BYTES) {
      throw new PlanException(
          "A key takes %d bytes, but a plan holds keys of up to %d. Key by shorter columns."
              .formatted(length, Plan.MAX_KEY_BYTES));
    }
  }

  static void requireTyped(KeySpec spec) {
    if (!spec.isTyped()) {
      throw new PlanException(
          "A plan with bounds or rules needs a type for each column of \"%s\", as in \"%s\"."
              .formatted(spec, spec.untypedAsString()));
    }
  }

  private static boolean isNested(Column column) {
    DataType type = column.type();
    return type != null && type.isNested();
  }

  private static int inRange(int partition, int partitions, String user) {
    if (partition < 0 || partition >= partitions) {
      throw new PlanException(
          "%s names partition %d, but the plan has partitions 0 to %d."
              .formatted(user, partition, partitions - 1));
    }
    return partition;
  }
}
