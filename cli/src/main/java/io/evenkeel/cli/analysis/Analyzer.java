package io.evenkeel.cli.analysis;

import io.evenkeel.cli.source.KeySource;
import io.evenkeel.cli.source.Timeline;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.internals.Skew;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Growth;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Watches one reading of a source, and then tries every strategy on what it saw. */
public final class Analyzer implements KeySource.Tap {
  private static final int HEAVY_KEYS = 10;

  private final KeySource source;
  private final int partitions;
  private final KeyHash hash;
  private final @Nullable KeySpec subKey;
  private final Strategy byHash;
  private final HashLoads[] otherHashes;

  /**
   * Starts with no records.
   *
   * @param hash the one that plans would start from; null for the key's default
   * @param subKey that of the topic's plan, to be measured
   */
  public Analyzer(
      KeySource source, int partitions, @Nullable KeyHash hash, @Nullable KeySpec subKey) {
    this.subKey = subKey;
    this.source = source;
    this.partitions = partitions;
    KeySpec spec = source.keySpec();
    Strategy usual = Strategy.hash(partitions).withKey(spec);
    if (hash != null) {
      this.hash = hash;
    } else {
      // Kafka's hash would go back to the bytes of a key that the user wants decoded.
      this.hash =
          spec.equals(KeySpec.WHOLE_KEY) ? KeyHash.SQL : ((Base.Hash) usual.plan().base()).hash();
    }
    this.byHash = usual.withHash(this.hash);
    // Spark's hashes depend on a type, which serialized keys do not tell.
    List<KeyHash> others =
        spec.equals(KeySpec.SERIALIZED_KEY)
            ? List.of(KeyHash.KAFKA)
            : List.of(KeyHash.KAFKA, KeyHash.SQL, KeyHash.RDD);
    this.otherHashes =
        others.stream()
            .filter(other -> other != this.hash)
            .map(other -> new HashLoads(other, partitions))
            .toArray(HashLoads[]::new);
  }

  public KeySummary newSummary() {
    return (subKey == null ? byHash : byHash.withSubKey(subKey)).newSummary();
  }

  @Override
  public void add(Key key, long records, long bytes) {
    for (HashLoads loads : otherHashes) {
      loads.add(key, records, bytes);
    }
  }

  /**
   * The analysis of what was read.
   *
   * @param weight what plans should balance; null for whichever is less even
   */
  public Analysis analyze(KeySource.Reading sample, @Nullable Weight weight, NextCommands next) {
    KeySummary keys = sample.keys();
    Timeline placed =
        sample.timeline() != null && sample.timeline().partitions() == partitions
            ? sample.timeline()
            : null;
    Plan plain = Plan.hash(hash, keys.spec().untypedAsString(), partitions);
    List<Measure> measures = new ArrayList<>();
    for (Weight each : source.hasSizes() ? List.of(Weight.values()) : List.of(Weight.RECORDS)) {
      long[] loads =
          placed == null ? whole(keys.loads(plain, each)) : placed.loads(0, placed.columns(), each);
      measures.add(new Measure(each, loads, keys.heaviest(each, HEAVY_KEYS)));
    }
    Measure weighed = weighed(measures, weight);
    Outlook plainHash = plainHash(hash, skews(measures, each -> keys.skew(plain, each)));
    List<Outlook> outlooks = new ArrayList<>();
    if (keys.total(Weight.RECORDS) > 0) {
      outlooks.add(plainHash);
      for (HashLoads other : otherHashes) {
        if (other.applies()) {
          outlooks.add(plainHash(other.hash, skews(measures, each -> Skew.of(other.loads(each)))));
        }
      }
      outlooks.addAll(plans(keys, measures, weighed.weight));
    }
    Growth growth = source.isInTimeOrder() ? keys.growth().orElse(null) : null;
    Verdict verdict = new Diagnosis(keys, weighed, outlooks, growth, next).verdict();
    String predictedFor = placed == null ? plainHash.name() : null;
    return new Analysis(
        source.name(), keys, predictedFor, measures, weighed, outlooks, growth, verdict, null);
  }

  private List<Outlook> plans(KeySummary keys, List<Measure> measures, Weight weight) {
    List<Strategy> bases = new ArrayList<>(List.of(byHash));
    if (keys.distinctKeys() > 0
        && keys.spec().columns().stream().noneMatch(c -> c.type() != null && c.type().isNested())) {
      bases.add(Strategy.range(partitions).withKey(source.keySpec()));
    }
    boolean grows = source.isInTimeOrder() && keys.growth().isPresent();
    List<Outlook> outlooks = new ArrayList<>();
    for (Strategy base : bases) {
      for (HotKeys hotKeys : HotKeys.values()) {
        Plan plan = base.withHotKeys(hotKeys).withWeight(weight).plan(keys);
        String by = base.isRange() ? "range" : "hash";
        String hot = hotKeys.toString();
        outlooks.add(
            new Outlook(
                by + "-" + hot,
                by + ", " + hot,
                skews(measures, each -> keys.skew(plan, each)),
                base.isRange() && grows
                    ? "balance: the keys grow"
                    : givesUp(base.isRange(), hotKeys),
                "--by "
                    + by
                    + (base.isRange() || hash == KeyHash.KAFKA ? "" : " --hash " + hash)
                    + (hotKeys == HotKeys.WHOLE ? "" : " --hot-keys " + hot)
                    + (weight == Weight.BYTES ? " --weigh bytes" : "")));
      }
    }
    return outlooks;
  }

  private static String givesUp(boolean range, HotKeys hotKeys) {
    return switch (hotKeys) {
      case WHOLE -> range ? "most keys move; drifts as keys change" : "some keys move once";
      case ISOLATE -> "a partition for each hot key";
      case SPREAD -> "order and compaction of spread keys";
    };
  }

  private static Outlook plainHash(KeyHash hash, Map<Weight, Double> skews) {
    return hash == KeyHash.KAFKA
        ? new Outlook("kafka", "Kafka's default", skews, "nothing", "")
        : new Outlook(
            hash.toString(),
            Hashes.describe(hash).replaceFirst("^the", "The"),
            skews,
            "joins with topics that Kafka placed",
            "");
  }

  /** Bytes are chosen only when they are clearly the worse, since sizes vary by themselves. */
  private static Measure weighed(List<Measure> measures, @Nullable Weight asked) {
    Measure records = measures.get(0);
    Measure last = measures.get(measures.size() - 1);
    if (asked != null) {
      return asked == Weight.RECORDS ? records : last;
    }
    return !last.isEven() && (records.isEven() || last.skew() > 1.1 * records.skew())
        ? last
        : records;
  }

  private static Map<Weight, Double> skews(List<Measure> measures, ToDoubleFunction<Weight> skew) {
    Map<Weight, Double> skews = new EnumMap<>(Weight.class);
    measures.forEach(measure -> skews.put(measure.weight, skew.applyAsDouble(measure.weight)));
    return skews;
  }

  /** Rounds each load, and keeps their sum. */
  private static long[] whole(double[] loads) {
    long[] whole = new long[loads.length];
    double sum = 0;
    for (int i = 0; i < loads.length; i++) {
      whole[i] = Math.round(sum + loads[i]) - Math.round(sum);
      sum += loads[i];
    }
    return whole;
  }
}
