package io.evenkeel.sample;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Formats;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Rekey;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.plan.Rule;
import io.evenkeel.plan.internals.PlanChecks;
import io.evenkeel.sample.internals.planner.HashPlanner;
import io.evenkeel.sample.internals.planner.KeyRequest;
import io.evenkeel.sample.internals.planner.PlanningInput;
import io.evenkeel.sample.internals.planner.RangePlanner;
import io.evenkeel.sample.internals.planner.StrategyResolver;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How to turn traffic into a {@link Plan}. Immutable: each method returns a changed copy.
 *
 * <pre>{@code
 * Strategy strategy = Strategy.range(12).withKey("origin string");
 * KeySummary summary = strategy.newSummary();
 * summary.add(Key.of(strategy.keySpec(), "ATL"), 100);
 * Plan plan = strategy.plan(summary);
 * }</pre>
 */
public final class Strategy {
  private static final int MAX_SLOTS_PER_PARTITION = 128;
  private static final int MIN_SLOTS_PER_PARTITION = 4;
  private static final int USUAL_MAX_SLOTS = 65_536;

  /** Never changed once a strategy holds it. */
  private static final class Choices implements Cloneable {
    boolean range;
    int partitions;
    Weight weight = Weight.RECORDS;
    Formats formats = Formats.NONE;
    List<KeyRequest<Object>> requests = List.of();
    @Nullable HotKeys hotKeys;
    @Nullable KeySpec key;
    @Nullable KeySpec subKey;
    @Nullable Column group;
    @Nullable KeyHash hash;
    @Nullable Plan previous;

    Choices copy() {
      try {
        return (Choices) clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }

  private final Choices choices;

  private Strategy(Choices choices) {
    this.choices = choices;
  }

  /** Starts from a hash's own placement, and moves as little as balance needs. */
  public static Strategy hash(int partitions) {
    return new Strategy(new Choices()).withPartitions(partitions);
  }

  /** Cuts the keys into ranges of equal weight, so that the partitions are in key order. */
  public static Strategy range(int partitions) {
    return hash(partitions).with(c -> c.range = true);
  }

  public Strategy withPartitions(int partitions) {
    PlanChecks.checkCount(partitions);
    return with(c -> c.partitions = partitions);
  }

  /** The columns that decide placement; by default the whole record key. */
  public Strategy withKey(KeySpec spec) {
    return with(c -> c.key = spec);
  }

  public Strategy withKey(String spec) {
    return withKey(KeySpec.parse(spec));
  }

  /**
   * How keys and values that come as bytes are encoded. Plans state it, so that all who follow them
   * read alike.
   */
  public Strategy withFormats(Formats formats) {
    return with(c -> c.formats = formats);
  }

  /** The hash; by default {@code kafka} for one scalar column and {@code sql} for more. */
  public Strategy withHash(KeyHash hash) {
    if (choices.range) {
      throw new PlanException("A range plan has no hash; leave it out, or plan by hash.");
    }
    return with(c -> c.hash = hash);
  }

  /** What becomes of hot keys; by default they stay whole, or as in the previous plan. */
  public Strategy withHotKeys(HotKeys hotKeys) {
    return with(c -> c.hotKeys = hotKeys);
  }

  /** What is balanced; by default records. */
  public Strategy withWeight(Weight weight) {
    return with(c -> c.weight = weight);
  }

  /** Deals spread keys by these columns, which keeps order per sub-key, and not in turn. */
  public Strategy withSubKey(KeySpec spec) {
    return with(c -> c.subKey = spec);
  }

  public Strategy withSubKey(String spec) {
    return withSubKey(KeySpec.parse(spec));
  }

  /**
   * Keeps all keys that share this column, a tenant, together. The tenant is then the key that is
   * pinned, isolated or spread; a spread tenant is dealt by the key's other columns, so that each
   * record key stays on one partition.
   */
  public Strategy groupedBy(String column) {
    List<Column> columns = KeySpec.parse(column).columns();
    if (columns.size() > 1) {
      throw new PlanException("Group by one column, not by \"" + column + "\".");
    }
    return with(c -> c.group = columns.get(0));
  }

  /**
   * Sends a key to this partition. The key is a {@link Key}, or an object as a producer gets it.
   */
  public Strategy pin(Object key, int partition) {
    return with(new KeyRequest<>(key, Rule.Kind.PIN, partition));
  }

  /** Gives a key a partition to itself: an added one, if the previous plan leaves one unused. */
  public Strategy isolate(Object key) {
    return with(new KeyRequest<>(key, Rule.Kind.ISOLATE, 1));
  }

  /** Deals a key evenly over that many partitions. */
  public Strategy spread(Object key, int partitions) {
    return with(new KeyRequest<>(key, Rule.Kind.SPREAD, partitions));
  }

  /**
   * Starts from this plan and moves as little as balance needs. Its rules made by hand stay, and
   * its key spec, hash and sub-key are the defaults.
   */
  public Strategy from(Plan previous) {
    if (previous.base() instanceof Base.Range != choices.range) {
      throw new PlanException(
          "A %s plan cannot start from a plan by %s. Plan afresh, or keep to one kind."
              .formatted(choices.range ? "range" : "hash", previous.base()));
    }
    return with(c -> c.previous = previous);
  }

  public boolean isRange() {
    return choices.range;
  }

  public int partitions() {
    return choices.partitions;
  }

  public Weight weight() {
    return choices.weight;
  }

  /** The spec by which keys must be read for this strategy's summary. */
  public KeySpec keySpec() {
    KeySpec spec = choices.key;
    if (choices.group != null) {
      spec = new KeySpec(List.of(groupColumn(choices.group)));
    }
    Plan previous = choices.previous;
    if (previous != null && (spec == null || Rekey.fillsIn(previous.keySpec(), spec))) {
      return previous.keySpec();
    }
    spec = Objects.requireNonNullElse(spec, KeySpec.WHOLE_KEY);
    boolean kafkas =
        !choices.range && spec.equals(KeySpec.WHOLE_KEY) && Hashes.isOfBytes(hash(spec));
    return kafkas ? KeySpec.SERIALIZED_KEY : spec;
  }

  /** The columns by which spread keys are dealt, unless they are dealt in turn. */
  public Optional<KeySpec> subKey() {
    if (choices.subKey != null) {
      return Optional.of(choices.subKey);
    } else if (choices.group == null) {
      return Optional.ofNullable(choices.previous).map(Plan::subKey);
    }
    List<Column> others = new ArrayList<>(choices.key == null ? List.of() : choices.key.columns());
    others.remove(groupColumn(choices.group));
    return Optional.of(others.isEmpty() ? KeySpec.SERIALIZED_KEY : new KeySpec(others));
  }

  /** The formats that its plans state: those given, or else the previous plan's. */
  public Formats formats() {
    return choices
        .formats
        .usedBy(keySpec(), subKey().orElse(null))
        .or(choices.previous == null ? Formats.NONE : choices.previous.formats());
  }

  /** An empty summary, sized for this strategy. */
  public KeySummary newSummary() {
    KeySpec spec = keySpec();
    return choices.range
        ? new KeySummary(spec, subKey().orElse(null), choices.partitions, null, 0)
        : new KeySummary(spec, subKey().orElse(null), choices.partitions, hash(spec), slotCount());
  }

  /**
   * Reads what {@link KeySummary#toBytes} wrote.
   *
   * @throws IllegalArgumentException if it is damaged, or was made for another strategy
   */
  public KeySummary readSummary(byte[] bytes) {
    KeySummary summary = newSummary();
    summary.merge(KeySummary.fromBytes(bytes, subKey().orElse(null)));
    return summary;
  }

  /** A plan from no data: the hash's own placement or the previous plan, and what was asked. */
  public Plan plan() {
    return plan(newSummary());
  }

  /**
   * The plan for this traffic; the same summary always gives the same plan. Any summary of the same
   * key spec will do, though this strategy's own gives the best balance.
   *
   * @throws PlanException if no plan can do what was asked
   */
  public Plan plan(KeySummary summary) {
    if (!keySpec().equals(summary.declared()) && !keySpec().equals(summary.spec())) {
      throw new PlanException(
          "The summary holds keys of \"%s\", but the strategy plans for \"%s\"."
              .formatted(summary.spec(), keySpec()));
    } else if (summary.total(weight()) == 0 && summary.total(Weight.RECORDS) > 0) {
      throw new PlanException("The records' sizes are not known, so bytes cannot be balanced.");
    }
    KeyHash hash = choices.range ? null : hash(keySpec());
    boolean dealsKeyless = hash != null && Plan.hash(hash, summary.spec(), 1).dealsKeyless();
    PlanningInput input =
        new StrategyResolver(this, hash, dealsKeyless, choices.previous)
            .resolve(
                summary.spec(),
                summary.traffic(weight(), dealsKeyless),
                hotKeys(),
                choices.requests);
    Plan plan =
        hash == null
            ? RangePlanner.plan(input)
            : HashPlanner.plan(input, hash, slotCount(), summary.spec());
    return input.previousOr(plan).withSubKey(subKey().orElse(null)).withFormats(formats());
  }

  @Override
  public String toString() {
    return "%s of (%s) over %d partitions, hot keys %s, by %s"
        .formatted(
            choices.range ? "range" : hash(keySpec()) + " hash",
            keySpec(),
            choices.partitions,
            hotKeys(),
            choices.weight);
  }

  /** Whether the keys that a plan pins, isolates or spreads by hand are those asked for here. */
  public boolean asksForRulesOf(Plan plan) {
    return StrategyResolver.areRulesOf(plan, choices.requests);
  }

  /** What this strategy does with the hot keys that it measures. */
  public HotKeys hotKeys() {
    if (choices.hotKeys != null || choices.previous == null) {
      return Objects.requireNonNullElse(choices.hotKeys, HotKeys.WHOLE);
    } else if (!PlanningInput.measured(choices.previous, Rule.Kind.SPREAD).isEmpty()) {
      return HotKeys.SPREAD;
    }
    boolean isolates = !PlanningInput.measured(choices.previous, Rule.Kind.ISOLATE).isEmpty();
    return isolates ? HotKeys.ISOLATE : HotKeys.WHOLE;
  }

  private KeyHash hash(KeySpec spec) {
    if (choices.hash != null) {
      return choices.hash;
    } else if (choices.previous != null && choices.previous.base() instanceof Base.Hash base) {
      return base.hash();
    }
    DataType type = spec.columns().get(0).type();
    return spec.columns().size() > 1 || (type != null && type.isNested())
        ? KeyHash.SQL
        : KeyHash.KAFKA;
  }

  /** Enough slots to balance within a percent, and a multiple of those that are in use. */
  private int slotCount() {
    int partitions = choices.partitions;
    int each = Math.min(MAX_SLOTS_PER_PARTITION, USUAL_MAX_SLOTS / partitions);
    int wanted = partitions * Math.max(MIN_SLOTS_PER_PARTITION, each);
    int inUse =
        choices.previous != null && choices.previous.base() instanceof Base.Hash base
            ? base.slots().size()
            : partitions;
    return (wanted + inUse - 1) / inUse * inUse;
  }

  /** The group's column as the key spec declares it. */
  private Column groupColumn(Column group) {
    if (choices.key == null) {
      return group;
    }
    for (Column column : choices.key.columns()) {
      if (column.name().equalsIgnoreCase(group.name())) {
        return column;
      }
    }
    throw new PlanException(
        "Cannot group by %s, which is not a column of \"%s\"."
            .formatted(group.name(), choices.key));
  }

  private Strategy with(KeyRequest<Object> request) {
    List<KeyRequest<Object>> requests = new ArrayList<>(choices.requests);
    requests.add(request);
    return with(c -> c.requests = List.copyOf(requests));
  }

  private Strategy with(Consumer<Choices> change) {
    Choices changed = choices.copy();
    change.accept(changed);
    return new Strategy(changed);
  }
}
