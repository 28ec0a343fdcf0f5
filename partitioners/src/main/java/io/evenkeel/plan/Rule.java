package io.evenkeel.plan;

import io.evenkeel.key.Key;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;

/**
 * Where one key goes, whatever the plan's {@link Base} says.
 *
 * @param weights each partition's part of the key's records, relative to their sum
 * @param byHand whether a user asked for this rule, so that replanning keeps it
 */
public record Rule(
    Key key, Kind kind, List<Integer> partitions, List<Integer> weights, boolean byHand) {

  private static final long MAX_TOTAL_WEIGHT = 1_000_000_000;

  /** What a rule does. */
  public enum Kind {
    /** The key has one partition, which other keys may share. */
    PIN,
    /** The key has one partition to itself. */
    ISOLATE,
    /** The key's records are dealt over several partitions, in turn or by the plan's sub-key. */
    SPREAD;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public Rule {
    partitions = List.copyOf(partitions);
    weights = List.copyOf(weights);
    if (kind == Kind.SPREAD ? partitions.size() < 2 : partitions.size() != 1) {
      throw new PlanException(
          "A rule to %s a key needs %s, but has %d."
              .formatted(
                  kind,
                  kind == Kind.SPREAD ? "at least two partitions" : "one partition",
                  partitions.size()));
    }
    if (new HashSet<>(partitions).size() < partitions.size()) {
      throw new PlanException("A rule names a partition twice: " + partitions + ".");
    }
    if (weights.size() != partitions.size()
        || Collections.min(weights) < 1
        || weights.stream().mapToLong(Integer::longValue).sum() > MAX_TOTAL_WEIGHT) {
      throw new PlanException(
          "A rule needs one positive weight for each partition, at most %d in all, but has %s."
              .formatted(MAX_TOTAL_WEIGHT, weights));
    }
  }

  /** A rule by hand that sends the key to this partition. */
  public static Rule pin(Key key, int partition) {
    return new Rule(key, Kind.PIN, List.of(partition), List.of(1), true);
  }

  /** A rule by hand that gives the key this partition, which the base must leave unused. */
  public static Rule isolate(Key key, int partition) {
    return new Rule(key, Kind.ISOLATE, List.of(partition), List.of(1), true);
  }

  /** A rule by hand that deals the key evenly over these partitions. */
  public static Rule spread(Key key, List<Integer> partitions) {
    return new Rule(key, Kind.SPREAD, partitions, Collections.nCopies(partitions.size(), 1), true);
  }

  /** The part of the key's records, from 0 to 1, that each of {@link #partitions} gets. */
  public double[] shares() {
    double total = weights.stream().mapToLong(Integer::longValue).sum();
    return weights.stream().mapToDouble(weight -> weight / total).toArray();
  }
}
