package io.evenkeel.plan;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.internals.Json;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.RecordView;
import io.evenkeel.key.internals.ScalarReader;
import io.evenkeel.plan.internals.Spread;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Plan} compiled for the per-record path. Thread-safe; it takes no lock and does no I/O
 * beyond what a deserializer does. Scalar keys that come with their bytes allocate nothing.
 */
public abstract sealed class Router permits HashRouter, RangeRouter {
  // Subclasses find a key's target: a partition, or the partition count plus the index of a spread.
  private static final int NOT_SCALAR = Integer.MAX_VALUE;

  private final Plan plan;
  private final int partitions;
  private final ScalarReader scalars;
  private final boolean oneColumn;
  private final boolean takesLongs;
  private final boolean takesUtf8;
  private final KeyReader keys;
  private final Key noKey;
  private final @Nullable KeyReader subKeys;
  private final Spread[] spreads;
  private final int[] ruleTargets;
  private final List<Key> ruleKeys;
  private final @Nullable Spread keyless;

  Router(Plan plan, Decoding decoding) {
    this.plan = plan;
    this.partitions = plan.partitions();
    this.scalars = new ScalarReader(plan.keySpec(), decoding);
    this.keys = KeyReader.of(plan.keySpec(), decoding);
    this.oneColumn = plan.keySpec().columns().size() == 1;
    this.takesLongs = scalars.takesLongs();
    this.takesUtf8 = scalars.takesUtf8();
    this.noKey = Key.of(plan.keySpec(), new Object[plan.keySpec().columns().size()]);
    this.subKeys = plan.subKey() == null ? null : KeyReader.of(plan.subKey(), decoding);
    this.ruleKeys = plan.rules().stream().map(Rule::key).toList();
    this.ruleTargets = new int[ruleKeys.size()];
    List<Spread> spreads = new ArrayList<>();
    for (int i = 0; i < ruleTargets.length; i++) {
      Rule rule = plan.rules().get(i);
      if (rule.kind() == Rule.Kind.SPREAD) {
        ruleTargets[i] = partitions + spreads.size();
        spreads.add(new Spread(rule.partitions(), rule.weights()));
      } else {
        ruleTargets[i] = rule.partitions().get(0);
      }
    }
    this.spreads = spreads.toArray(Spread[]::new);
    this.keyless = plan.dealsKeyless() ? Spread.even(plan.sharedPartitions()) : null;
  }

  /** The plan that this router follows. */
  public final Plan plan() {
    return plan;
  }

  /**
   * As {@link #partition(RecordView)}, for a record with no headers. A view is made only if the key
   * is no scalar, or is spread by a sub-key.
   */
  public final int partition(
      String topic,
      @Nullable Object key,
      byte @Nullable [] keyBytes,
      @Nullable Object value,
      byte @Nullable [] valueBytes) {
    // Only the two commonest keys are handled here, so that this is small enough to be inlined.
    int target;
    if (takesLongs && key instanceof Long number) {
      target = target(number.longValue());
    } else if (takesUtf8 && keyBytes != null && !Json.isBraced(keyBytes)) {
      target = target(DataType.STRING, keyBytes, key);
    } else {
      target = target(topic, key, keyBytes, value, valueBytes);
    }
    if (target < partitions) {
      return target;
    }
    return deal(
        target, subKeys == null ? null : subKeys.read(topic, key, keyBytes, value, valueBytes));
  }

  /**
   * The partition of one record.
   *
   * @throws KeyException if the record does not fit the plan's key spec
   */
  public final int partition(RecordView record) {
    int scalar = targetOfScalar(record.key(), record.keyBytes());
    int target = scalar == NOT_SCALAR ? target(record) : scalar;
    return target < partitions
        ? target
        : deal(target, subKeys == null ? null : subKeys.read(record));
  }

  /** The plan's columns in a record, read as {@link #partition(RecordView)} reads them. */
  public final Key keyOf(RecordView record) {
    return keys.read(record);
  }

  /** The partition of a record with this key, which must be of the plan's spec. */
  public final int partition(Key key) {
    return partition(key, null);
  }

  /** The partition of a record with this key and sub-key. With no sub-key, spreads take turns. */
  public final int partition(Key key, @Nullable Key subKey) {
    int target = targetOrDeal(key);
    return target < partitions ? target : deal(target, subKey);
  }

  /** Every partition that a record with this key may go to. */
  public final List<Integer> partitionsOf(Key key) {
    if (keyless != null && key.isAbsent()) {
      return keyless.partitions();
    }
    int target = target(key);
    return target < partitions ? List.of(target) : spreads[target - partitions].partitions();
  }

  /** The key's rule, if it has one. */
  public final Optional<Rule> ruleOf(Key key) {
    int index = Collections.binarySearch(ruleKeys, key);
    return index < 0 ? Optional.empty() : Optional.of(plan.rules().get(index));
  }

  /** Whether a record with these key bytes may go to any of the plan's shared partitions. */
  public final boolean isKeyless(byte @Nullable [] keyBytes) {
    return keyBytes == null && keyless != null;
  }

  /** The target of one string, UUID or binary column, as {@link KeyHash} takes it. */
  abstract int target(DataType type, byte[] bytes, @Nullable Object carrier);

  /** The target of one fixed-width column. */
  abstract int target(DataType type, long bits);

  /** The target of one bigint column. */
  abstract int target(long number);

  abstract int target(Key key);

  /** The target of a record whose key is no plain scalar. */
  int target(RecordView record) {
    return target(keys.read(record));
  }

  /** The target of the plan's rule at this index. */
  final int ruleTarget(int index) {
    return ruleTargets[index];
  }

  /** A key's target found the plain way, from which subclasses build their tables. */
  final int lookUp(Key key) {
    int index = Collections.binarySearch(ruleKeys, key);
    return index < 0 ? plan.base().partition(key) : ruleTargets[index];
  }

  private int target(
      String topic,
      @Nullable Object key,
      byte @Nullable [] keyBytes,
      @Nullable Object value,
      byte @Nullable [] valueBytes) {
    int scalar = targetOfScalar(key, keyBytes);
    return scalar == NOT_SCALAR
        ? target(new RecordView(topic, key, keyBytes, value, valueBytes, null))
        : scalar;
  }

  private int targetOfScalar(@Nullable Object key, byte @Nullable [] keyBytes) {
    if (!oneColumn) {
      return NOT_SCALAR;
    }
    byte[] bytes = scalars.bytes(key, keyBytes);
    if (bytes != null) {
      return target(scalars.bytesType(key), bytes, key);
    }
    DataType type = scalars.numberType(key, keyBytes);
    if (type != null) {
      return target(type, scalars.number(type, key, keyBytes));
    }
    return key == null && keyBytes == null && noKey.isAbsent() ? targetOrDeal(noKey) : NOT_SCALAR;
  }

  private int targetOrDeal(Key key) {
    return keyless != null && key.isAbsent() ? keyless.next() : target(key);
  }

  private int deal(int target, @Nullable Key subKey) {
    Spread spread = spreads[target - partitions];
    return subKey == null ? spread.next() : spread.at((int) KeyHash.SQL.hash(subKey));
  }
}
