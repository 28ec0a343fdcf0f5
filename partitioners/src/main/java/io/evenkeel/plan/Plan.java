package io.evenkeel.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.key.Column;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Formats;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.internals.PlanChecks;
import io.evenkeel.plan.internals.PlanJson;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which partition each record goes to. Immutable; equal plans place every key alike, on every JVM
 * and in every release.
 *
 * @param keySpec the columns that decide placement
 * @param partitions how many partitions the plan may use; a topic may have more
 * @param rules the exceptions to the base, in key order
 * @param subKey the columns by which spread keys are dealt; null to deal them in turn
 * @param formats how keys and values that come as bytes are encoded
 */
public record Plan(
    KeySpec keySpec,
    int partitions,
    Base base,
    List<Rule> rules,
    @Nullable KeySpec subKey,
    Formats formats) {

  /** The most partitions that a plan may have. */
  public static final int MAX_PARTITIONS = 65_536;

  /** The longest key, in bytes, that a plan or a summary may hold. Any key can be routed. */
  public static final int MAX_KEY_BYTES = 32_768;

  /** The size of the largest plan in its JSON form. */
  public static final int MAX_JSON_BYTES = 8 << 20;

  static final int MAX_SLOTS = 1 << 20;

  /**
   * Checks the parts against each other.
   *
   * @throws PlanException naming the part that is wrong
   */
  public Plan {
    if (base instanceof Base.Hash hashed
        && Hashes.isOfBytes(hashed.hash())
        && keySpec.equals(KeySpec.WHOLE_KEY)) {
      keySpec = KeySpec.SERIALIZED_KEY;
    }
    rules = rules.stream().sorted(Comparator.comparing(Rule::key)).toList();
    PlanChecks.check(keySpec, partitions, base, rules);
  }

  /** A plan that states no format. */
  public Plan(
      KeySpec keySpec, int partitions, Base base, List<Rule> rules, @Nullable KeySpec subKey) {
    this(keySpec, partitions, base, rules, subKey, Formats.NONE);
  }

  /** Places as Kafka's own partitioner does on a topic of this size. */
  public static Plan kafkaDefault(int partitions) {
    return hash(KeyHash.KAFKA, KeySpec.SERIALIZED_KEY, partitions);
  }

  /** Places by the hash alone. */
  public static Plan hash(KeyHash hash, KeySpec keySpec, int partitions) {
    PlanChecks.checkCount(partitions);
    Base base = new Base.Hash(hash, IntStream.range(0, partitions).boxed().toList());
    return new Plan(keySpec, partitions, base, List.of(), null);
  }

  /** Places by these bounds, on one partition more than there are bounds. */
  public static Plan range(KeySpec keySpec, List<Key> bounds) {
    return new Plan(keySpec, bounds.size() + 1, new Base.Range(bounds), List.of(), null);
  }

  /**
   * Reads a plan's JSON form, of this or any earlier release.
   *
   * @throws PlanException if it is malformed, too large or of a newer format
   */
  public static Plan fromJson(String json) {
    return PlanJson.read(json.getBytes(UTF_8));
  }

  /** As {@link #fromJson}, from a file. */
  public static Plan read(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return PlanJson.read(in.readNBytes(MAX_JSON_BYTES + 1));
    } catch (PlanException e) {
      throw new PlanException(file + ": " + e.getMessage(), e);
    }
  }

  /**
   * The plan's JSON form, the same text on every JVM.
   *
   * @throws PlanException if it would exceed {@link #MAX_JSON_BYTES}
   */
  public String toJson() {
    return PlanJson.write(this);
  }

  /** This plan with the rule added, in place of any other for its key. */
  public Plan withRule(Rule rule) {
    Stream<Rule> others = rules.stream().filter(other -> !other.key().equals(rule.key()));
    return new Plan(
        keySpec,
        partitions,
        base,
        Stream.concat(others, Stream.of(rule)).toList(),
        subKey,
        formats);
  }

  /** This plan with its spread keys dealt by these columns, which keeps order per sub-key. */
  public Plan withSubKey(@Nullable KeySpec subKey) {
    return new Plan(keySpec, partitions, base, rules, subKey, formats);
  }

  /** This plan, for keys and values in these formats. */
  public Plan withFormats(Formats formats) {
    return new Plan(keySpec, partitions, base, rules, subKey, formats);
  }

  /** A router for keys that come as objects, or as bytes that need no deserializer. */
  public Router router() {
    return router(Decoding.NONE);
  }

  /** Compiles the plan. That takes time in proportion to its size, so keep the router. */
  public Router router(Decoding decoding) {
    Decoding stated = decoding.withFormats(formats);
    return base instanceof Base.Range range
        ? new RangeRouter(this, range, stated)
        : new HashRouter(this, (Base.Hash) base, stated);
  }

  /** Whether placement depends on the record value, and so has no answer for a tombstone. */
  public boolean readsValue() {
    return reads(Column.Source.VALUE);
  }

  /** Whether placement depends on this part of a record. */
  public boolean reads(Column.Source part) {
    return keySpec.reads(part) || (spreads() && subKey != null && subKey.reads(part));
  }

  /** Whether all records with one record key go to one partition, as state and compaction need. */
  public boolean keepsKeysWhole() {
    return keySpec.readsKeyOnly() && (!spreads() || (subKey != null && subKey.readsKeyOnly()));
  }

  /** Whether it spreads a key with no sub-key, so that the key's records have no order. */
  public boolean dealsInTurn() {
    return subKey == null && spreads();
  }

  /** Whether the partitions, read in turn, hold the keys in the spec's order. */
  public boolean keepsKeyOrder() {
    if (!(base instanceof Base.Range range)) {
      return false;
    }
    for (Rule rule : rules) {
      int first = range.partition(rule.key());
      int last = range.lastPartition(rule.key());
      if (rule.partitions().stream().anyMatch(p -> p < first || p > last)) {
        return false;
      }
    }
    return true;
  }

  /**
   * Whether both plans surely send each key to the same partitions, of equally many. Unlike {@link
   * #equals}, it ignores why a rule is there, and how keys are encoded.
   */
  public boolean placesAlike(Plan other) {
    return partitions == other.partitions
        && keySpec.equals(other.keySpec)
        && base.equals(other.base)
        && placements().equals(other.placements())
        && (!spreads() || Objects.equals(subKey, other.subKey));
  }

  /** Whether records with no key are dealt over the {@link #sharedPartitions}, as Kafka's are. */
  public boolean dealsKeyless() {
    return base instanceof Base.Hash hashed
        && Hashes.isOfBytes(hashed.hash())
        && keySpec.readsKeyOnly();
  }

  /** The partitions that no key has to itself, in ascending order. */
  public List<Integer> sharedPartitions() {
    BitSet shared = new BitSet();
    shared.set(0, partitions);
    for (Rule rule : rules) {
      if (rule.kind() == Rule.Kind.ISOLATE) {
        shared.clear(rule.partitions().get(0));
      }
    }
    return shared.stream().boxed().toList();
  }

  /** Throws {@link PlanException} if the plan has more partitions than the topic. */
  public void requireFits(String topic, int topicPartitions) {
    if (partitions > topicPartitions) {
      throw new PlanException(
          ("The plan has %d partitions, but topic %s has %d. Add partitions to the topic, or plan"
                  + " again for %d.")
              .formatted(partitions, topic, topicPartitions, topicPartitions));
    }
  }

  /** A short description that holds no key values. */
  @Override
  public String toString() {
    return "%s of (%s) over %d partitions%s%s"
        .formatted(
            base,
            keySpec,
            partitions,
            rules.isEmpty() ? "" : ", " + rules.size() + (rules.size() == 1 ? " rule" : " rules"),
            formats.equals(Formats.NONE) ? "" : ", " + formats);
  }

  private boolean spreads() {
    return rules.stream().anyMatch(rule -> rule.kind() == Rule.Kind.SPREAD);
  }

  private List<List<Object>> placements() {
    return rules.stream().map(r -> List.of(r.key(), r.partitions(), r.weights())).toList();
  }
}
