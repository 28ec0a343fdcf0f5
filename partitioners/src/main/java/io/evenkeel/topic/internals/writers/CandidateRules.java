package io.evenkeel.topic.internals.writers;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.key.Column;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Format;
import io.evenkeel.key.Formats;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.RecordView;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/** The rules that may have written a topic, the likeliest first. */
public final class CandidateRules {
  /** How seldom a rule may be named that fits by chance. */
  private static final double FALSE_ALARM_RATE = 0.001;

  private static final List<Guess> GUESSES =
      List.of(
          new Guess("string", 0),
          new Guess("int", 4),
          new Guess("bigint", 8),
          new Guess("binary", 0));

  /** What a serialized key may hold where nobody has said, and in how many bytes; 0 for any. */
  private record Guess(String type, int length) {}

  /** A plan to try, with its name for scripts and for people. */
  public record NamedPlan(String id, String description, Plan plan) {}

  private final int partitions;
  private final Decoding decoding;
  private final List<PlacementRule> plans = new ArrayList<>();
  private final List<PlacementRule> hashes = new ArrayList<>();
  private boolean readsValue;
  private @Nullable String firstPlanProblem;

  /**
   * Lines them up.
   *
   * @param key how Spark's hashes would read the key; for the serialized key, each scalar type is
   *     tried
   * @param named the plan that the topic should follow, and then any others
   */
  public CandidateRules(int partitions, KeySpec key, Decoding decoding, List<NamedPlan> named) {
    this.partitions = partitions;
    this.decoding = decoding;
    named.forEach(this::addPlan);
    Arrays.stream(ClientHash.values()).forEach(this::addClient);
    for (KeyHash hash : KeyHash.values()) {
      if (!key.equals(KeySpec.SERIALIZED_KEY)) {
        addHash(hash, key, decoding, key.toString(), 0);
      } else if (!Hashes.isOfBytes(hash)) {
        for (Guess guess : GUESSES) {
          addHash(
              hash,
              KeySpec.parse("key " + guess.type),
              guess.length == 0
                  ? Decoding.NONE
                  : Decoding.NONE.withFormats(Formats.ofKey(Format.KAFKA)),
              guess.type,
              guess.length);
        }
      }
    }
  }

  /**
   * Whether a rule explains so many distinct placements that it is no chance, by Chernoff's bound.
   * The less likely it was beforehand, that is the higher its rank, the more evidence it needs.
   */
  public static boolean isBeyondChance(int hits, int trials, int partitions, int rank) {
    double chance = 1.0 / partitions;
    double rate = (double) hits / trials;
    if (trials == 0 || rate <= chance) {
      return false;
    }
    double misses = hits == trials ? 0 : (trials - hits) * Math.log((1 - rate) / (1 - chance));
    return Math.exp(-hits * Math.log(rate / chance) - misses) * (rank + 1) < FALSE_ALARM_RATE;
  }

  public List<PlacementRule> all() {
    return Stream.concat(plans.stream(), hashes.stream()).toList();
  }

  /** The few rules that are the likeliest. */
  public List<PlacementRule> usual() {
    return Stream.concat(plans.stream().limit(1), hashes.stream().limit(3)).toList();
  }

  /** All rules, and then each hash over each smaller partition count. */
  public List<PlacementRule> withFewerPartitions() {
    List<PlacementRule> writers = new ArrayList<>(all());
    for (PlacementRule hash : hashes) {
      for (int fewer = partitions - 1; fewer > 1; fewer--) {
        writers.add(hash.over(fewer));
      }
    }
    return writers;
  }

  /** The plan that the topic should follow. */
  public @Nullable PlacementRule firstPlan() {
    return plans.isEmpty() ? null : plans.get(0);
  }

  /** Why that plan could not read a record, if that happened. */
  public @Nullable String firstPlanProblem() {
    return firstPlanProblem;
  }

  /**
   * Whether some rule looks at the value or a header, so that records with no key have a place too.
   */
  public boolean placesByValue() {
    return readsValue;
  }

  private void addPlan(NamedPlan named) {
    boolean first = plans.isEmpty();
    Plan plan = named.plan();
    PlanCheck check = new PlanCheck(plan, decoding);
    readsValue |= plan.readsValue() || plan.reads(Column.Source.HEADER);
    PlacementRule.Placement placement =
        (record, count) -> {
          try {
            return check.partitionsOf(record).contains(record.partition());
          } catch (KeyException | SerializationException e) {
            if (first && firstPlanProblem == null) {
              firstPlanProblem = e.getMessage();
            }
            return false;
          }
        };
    plans.add(
        new PlacementRule(
            named.id(), named.description(), plan.partitions(), plan, null, placement));
  }

  private void addClient(ClientHash hash) {
    hashes.add(
        new PlacementRule(
            hash.id,
            hash.description,
            partitions,
            null,
            hash.planHash == null
                ? null
                : Plan.hash(hash.planHash, KeySpec.SERIALIZED_KEY, partitions),
            (record, count) ->
                record.key() != null && hash.allows(record.key(), record.partition(), count)));
  }

  private void addHash(KeyHash hash, KeySpec spec, Decoding how, String what, int length) {
    Plan adoption;
    try {
      adoption = Plan.hash(hash, spec, partitions).withFormats(how.formats().usedBy(spec, null));
    } catch (PlanException notForThisSpec) {
      return;
    }
    KeyReader reader = KeyReader.of(spec, how);
    readsValue |= !spec.readsKeyOnly();
    PlacementRule.Placement placement =
        (record, count) -> {
          if (length > 0 && (record.key() == null || record.key().length != length)) {
            return false;
          }
          try {
            return hash.partition(reader.read(RecordView.of(record)), count) == record.partition();
          } catch (KeyException notOfThisType) {
            return false;
          }
        };

    hashes.add(
        new PlacementRule(
            hash + "(" + what + ")",
            Hashes.describe(hash) + " of " + what,
            partitions,
            null,
            adoption,
            placement));
  }
}
