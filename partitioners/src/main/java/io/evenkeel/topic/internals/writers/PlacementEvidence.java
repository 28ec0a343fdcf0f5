package io.evenkeel.topic.internals.writers;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.internals.Skew;
import io.evenkeel.internals.TopicScan;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/**
 * What some records of a topic show about a plan: whether it can read them, and whether it put them
 * there.
 */
public final class PlacementEvidence implements TopicScan.Sink {
  /** How many of a topic's newest offsets stand for its writers. */
  public static final long NEWEST = 100_000;

  /** A key with this many records that are dealt in turn would have reached a second partition. */
  private static final int ENOUGH_TO_DEAL = 20;

  private static final int PLACEMENTS_KEPT = 2000;
  private static final int KEYS_COUNTED = 64;

  /** What is known of the records of a key that has a rule. */
  private static final class Ruled {
    final BitSet partitions = new BitSet();
    long fitting;
  }

  private final Plan plan;
  private final int partitions;
  private final Decoding decoding;
  private final PlanCheck check;
  private final @Nullable PlanCheck inForce;
  private final Map<Key, Ruled> ruled = new TreeMap<>();
  private final Map<List<Object>, ConsumerRecord<byte[], byte[]>> placements =
      new LinkedHashMap<>();
  private final Set<Key> distinct = new HashSet<>();
  private final int[] placementsKept;
  private final long[] loads;
  private long keyed;
  private long misplaced;
  private long illegible;
  private boolean subKeyWasRead;
  private @Nullable String subKeyFault;
  private @Nullable String fault;
  private @Nullable String example;

  /**
   * Starts with no records.
   *
   * @param inForce a plan whose own faults are not to be held against this one
   */
  public PlacementEvidence(Plan plan, @Nullable Plan inForce, int partitions, Decoding decoding) {
    this.plan = plan;
    this.partitions = partitions;
    this.decoding = decoding;
    this.check = new PlanCheck(plan, decoding);
    this.inForce = inForce == null ? null : new PlanCheck(inForce, decoding);
    this.placementsKept = new int[partitions];
    this.loads = new long[partitions];
  }

  /** Whether the records must come with their values. */
  public static boolean needsValues(Plan plan) {
    return plan.keySpec().readsValue() || (plan.subKey() != null && plan.subKey().readsValue());
  }

  public int partitions() {
    return partitions;
  }

  @Override
  public void accept(ConsumerRecord<byte[], byte[]> record) {
    loads[record.partition()]++;
    if (check.router().isKeyless(record.key())) {
      return;
    }
    boolean hasPlace = record.key() != null || !plan.keySpec().readsKeyOnly();
    if (record.key() != null
        && record.key().length == 0
        && plan.base() instanceof Base.Hash base
        && base.hash() == KeyHash.CRC32) {
      // librdkafka deals these at random.
      return;
    }
    keep(record);
    try {
      List<Integer> planned = check.partitionsOf(record);
      trySubKey(record);
      if (hasPlace) {
        tally(record, planned);
      }
    } catch (KeyException | SerializationException e) {
      illegible++;
      String message = where(record) + " does not fit the plan: " + e.getMessage();
      example = example == null ? message : example;
      if (fault == null && check.isLegible(plan.keySpec(), record) && !failsInForceToo(record)) {
        fault = message;
      }
    }
  }

  /** Why a producer's {@code send} would throw under this plan. */
  public Optional<String> fault() {
    return Optional.ofNullable(fault != null || subKeyWasRead ? fault : subKeyFault);
  }

  /** All records, with or without a key. */
  public long records() {
    return Arrays.stream(loads).sum();
  }

  /** The records that have a place by the plan, and that it could read. */
  public long keyed() {
    return keyed;
  }

  /** How many different keys the plan has read, as far as that is evidence. */
  public int distinctKeys() {
    return distinct.size();
  }

  /** The records that it could not read. */
  public long unreadable() {
    return illegible;
  }

  public double skew() {
    return Skew.of(loads);
  }

  /** The share of the keyed records that lie elsewhere than the plan would put them. */
  public double misplacedShare() {
    double undealt = 0;
    for (Map.Entry<Key, Ruled> key : ruled.entrySet()) {
      if (isUndealt(key.getKey(), key.getValue())) {
        undealt +=
            key.getValue().fitting * (1 - 1.0 / check.router().partitionsOf(key.getKey()).size());
      }
    }
    return keyed == 0 ? 0 : (misplaced + undealt) / keyed;
  }

  /** The first record that is misplaced or unreadable. */
  public Optional<String> example() {
    return Optional.ofNullable(example);
  }

  /**
   * Whether a rule may move a key, although no record is misplaced: it spreads a key that lies on
   * one partition, or its key may lie among the records that were not read.
   */
  public boolean hasUnprovenRule(boolean readAll) {
    boolean anyProven = false;
    boolean anyUnseen = false;
    for (Rule rule : plan.rules()) {
      Ruled seen = ruled.get(rule.key());
      boolean differs = !rule.partitions().equals(List.of(plan.base().partition(rule.key())));
      if (seen != null
          && rule.kind() == Rule.Kind.SPREAD
          && seen.partitions.cardinality() == 1
          && seen.partitions.get(plan.base().partition(rule.key()))) {
        return true;
      }
      anyProven |= differs && seen != null;
      anyUnseen |= differs && seen == null;
    }
    return anyUnseen && !anyProven && !readAll;
  }

  /** The one hash that put the keys where they are, if there are enough of them to tell. */
  public Optional<PlacementRule> writer() {
    List<PlacementRule> candidates =
        new CandidateRules(partitions, KeySpec.SERIALIZED_KEY, decoding, List.of())
            .withFewerPartitions();
    int keys = placements.size();
    for (int rank = 0; rank < candidates.size(); rank++) {
      PlacementRule rule = candidates.get(rank);
      if (CandidateRules.isBeyondChance(keys, keys, rule.partitions(), rank)
          && placements.values().stream().allMatch(rule::explains)) {
        return Optional.of(rule);
      }
    }
    return Optional.empty();
  }

  /** A sentence on the writer, and on the plan that would adopt its placement. */
  public String describeWriter() {
    return writer()
        .map(
            rule ->
                "They lie by %s: %s. %s"
                    .formatted(
                        rule.name(partitions),
                        rule.description(),
                        rule.adoptionCommand()
                            .map("This plan adopts that with no move: %s."::formatted)
                            .orElse("No plan places keys so.")))
        .orElse("No one known rule is shown to have placed them; evenkeel audit tells more.");
  }

  private void tally(ConsumerRecord<byte[], byte[]> record, List<Integer> planned) {
    keyed++;
    if (distinct.size() < KEYS_COUNTED) {
      distinct.add(check.key(record));
    }
    boolean fits = planned.contains(record.partition());
    if (!fits && misplaced++ == 0 && example == null) {
      example =
          "%s belongs on partition %s by the plan."
              .formatted(where(record), planned.size() == 1 ? planned.get(0) : planned);
    }
    if (!plan.rules().isEmpty()) {
      check
          .router()
          .ruleOf(check.key(record))
          .ifPresent(
              rule -> {
                Ruled seen = ruled.computeIfAbsent(rule.key(), key -> new Ruled());
                seen.partitions.set(record.partition());
                seen.fitting += fits ? 1 : 0;
              });
    }
  }

  private boolean isUndealt(Key key, Ruled seen) {
    return plan.subKey() == null
        && seen.partitions.cardinality() == 1
        && seen.fitting >= ENOUGH_TO_DEAL
        && check.router().partitionsOf(key).size() > 1;
  }

  /**
   * No spread key may be among the records, so the sub-key must be readable in one of the others.
   */
  private void trySubKey(ConsumerRecord<byte[], byte[]> record) {
    KeySpec subKey = plan.subKey();
    if (subKeyWasRead || subKey == null || (subKey.readsValue() && record.value() == null)) {
      return;
    }
    try {
      check.subKey(record);
      subKeyWasRead = true;
    } catch (KeyException | SerializationException e) {
      if (subKeyFault == null && check.isLegible(subKey, record)) {
        subKeyFault = where(record) + " does not fit the sub-key: " + e.getMessage();
      }
    }
  }

  private boolean failsInForceToo(ConsumerRecord<byte[], byte[]> record) {
    try {
      return inForce != null && inForce.partitionsOf(record).isEmpty();
    } catch (KeyException | SerializationException e) {
      return true;
    }
  }

  /** Keeps some distinct keys of each partition, without their values. */
  private void keep(ConsumerRecord<byte[], byte[]> record) {
    int partition = record.partition();
    if (record.key() != null
        && record.key().length <= Plan.MAX_KEY_BYTES
        && placementsKept[partition] <= PLACEMENTS_KEPT / partitions) {
      placements.computeIfAbsent(
          List.of(ByteBuffer.wrap(record.key()), partition),
          absent -> {
            placementsKept[partition]++;
            return new ConsumerRecord<>(
                record.topic(), partition, record.offset(), record.key(), new byte[0]);
          });
    }
  }

  private static String where(ConsumerRecord<byte[], byte[]> record) {
    return "The record at offset %d of partition %d".formatted(record.offset(), record.partition());
  }
}
