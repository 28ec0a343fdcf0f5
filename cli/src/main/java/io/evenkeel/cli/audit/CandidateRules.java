package io.evenkeel.cli.audit;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.RecordView;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/** The rules that may have written a topic, the likeliest first. */
public final class CandidateRules {
  private static final int EARLIER_PLANS = 8;
  private static final List<Guess> GUESSES =
      List.of(
          new Guess("string", 0),
          new Guess("int", 4),
          new Guess("bigint", 8),
          new Guess("binary", 0));

  /** What a serialized key may hold where nobody has said, and in how many bytes; 0 for any. */
  private record Guess(String type, int length) {}

  private final int partitions;
  private final Decoding decoding;
  private final List<PlacementRule> plans = new ArrayList<>();
  private final List<PlacementRule> hashes = new ArrayList<>();
  private boolean readsValue;
  private @Nullable String activePlanProblem;

  /**
   * Lines them up.
   *
   * @param key how Spark's hashes would read the key; for the serialized key, each scalar type is
   *     tried
   * @param versions the topic's plans by version
   */
  public CandidateRules(
      int partitions, KeySpec key, Decoding decoding, NavigableMap<Integer, Plan> versions) {
    this.partitions = partitions;
    this.decoding = decoding;
    versions.descendingMap().entrySet().stream()
        .limit(1 + EARLIER_PLANS)
        .forEach(version -> addPlan(version.getKey(), version.getValue()));
    Arrays.stream(ClientHash.values()).forEach(hash -> hashes.add(writer(hash, partitions)));
    for (KeyHash hash : KeyHash.values()) {
      if (!key.equals(KeySpec.SERIALIZED_KEY)) {
        addHash(hash, key, decoding, key.toString(), 0);
      } else if (hash != KeyHash.KAFKA) {
        for (Guess guess : GUESSES) {
          addHash(
              hash, KeySpec.parse("key " + guess.type), Decoding.NONE, guess.type, guess.length);
        }
      }
    }
  }

  static PlacementRule writer(ClientHash hash, int partitions) {
    return new PlacementRule(
        hash.id,
        hash.description,
        partitions,
        null,
        (record, count) ->
            record.key() != null && hash.partition(record.key(), count) == record.partition());
  }

  List<PlacementRule> all() {
    return Stream.concat(plans.stream(), hashes.stream()).toList();
  }

  /** The few rules that are likely enough to be named on little evidence. */
  List<PlacementRule> usual() {
    return Stream.concat(plans.stream().limit(1), hashes.stream().limit(3)).toList();
  }

  /** All rules, and then each hash over each smaller partition count. */
  List<PlacementRule> withEarlierCounts() {
    List<PlacementRule> writers = new ArrayList<>(all());
    for (PlacementRule hash : hashes) {
      for (int fewer = partitions - 1; fewer > 1; fewer--) {
        writers.add(hash.over(fewer));
      }
    }
    return writers;
  }

  @Nullable PlacementRule activePlan() {
    return plans.isEmpty() ? null : plans.get(0);
  }

  /** Why the active plan could not read a record, if that happened. */
  @Nullable String activePlanProblem() {
    return activePlanProblem;
  }

  /** Whether some rule looks at the value, so that records with no key have a place too. */
  public boolean placesByValue() {
    return readsValue;
  }

  private void addPlan(int version, Plan plan) {
    boolean active = plans.isEmpty();
    KeyReader reader = KeyReader.of(plan.keySpec(), decoding);
    Router router = plan.router(decoding);
    readsValue |= plan.readsValue();
    PlacementRule.Placement placement =
        (record, count) -> {
          try {
            for (int partition : router.partitionsOf(reader.read(RecordView.of(record)))) {
              if (partition == record.partition()) {
                return true;
              }
            }
          } catch (KeyException | SerializationException e) {
            if (active && activePlanProblem == null) {
              activePlanProblem = e.getMessage();
            }
          }
          return false;
        };
    String description = (active ? "the active plan" : "an earlier plan") + ", version " + version;
    plans.add(
        new PlacementRule("plan-v" + version, description, plan.partitions(), plan, placement));
  }

  private void addHash(KeyHash hash, KeySpec spec, Decoding how, String what, int length) {
    KeyReader reader = KeyReader.of(spec, how);
    readsValue |= spec.readsValue();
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
    String owner = hash == KeyHash.KAFKA ? "Kafka's murmur2" : "Spark's " + hash + " hash";
    hashes.add(
        new PlacementRule(
            hash + "(" + what + ")", owner + " of " + what, partitions, null, placement));
  }
}
