package io.evenkeel.sample;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.internals.Skew;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Rekey;
import io.evenkeel.key.internals.SortableBytes;
import io.evenkeel.key.internals.StoredSpecs;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.internals.sketch.GrowthTrial;
import io.evenkeel.sample.internals.sketch.RecentKeys;
import io.evenkeel.sample.internals.sketch.RunLevels;
import io.evenkeel.sample.internals.sketch.SortedRun;
import io.evenkeel.sample.internals.sketch.SubKeySketch;
import io.evenkeel.sample.internals.sketch.WeightedKeys;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The keys of some traffic and their weights, in bounded memory. Get one from {@link
 * Strategy#newSummary}. Not thread-safe.
 *
 * <p>It is exact up to 24,000 distinct keys, or more for more than 64 partitions. Past that it
 * keeps about 128 keys for each partition, every heavy one among them. There is no randomness: the
 * same calls in the same order give the same summary. {@link HeavyKey} gives the error of a count.
 */
public final class KeySummary {
  private static final int FORMAT = 2;
  private static final int STEPS_PER_PARTITION = 128;
  private static final int MIN_RESOLUTION = 8_192;
  private static final int MAX_RESOLUTION = 131_072;

  private final KeySpec declared;
  private final boolean typed;
  private final @Nullable DataType[] types;
  private final int resolution;
  private final SortableBytes buffer = new SortableBytes();
  private final RecentKeys latest = new RecentKeys();
  private final RunLevels earlier;
  private final GrowthTrial trial;
  private final long[] totals = new long[2];
  private final long[] absent = new long[2];
  private final @Nullable KeyHash hash;

  // Exact records and bytes of each hash slot, without those of the latest keys.
  private final long[] slotWeights;
  private final @Nullable KeySpec subKey;
  private final @Nullable SubKeySketch subKeys;
  private @Nullable SortedRun all;

  KeySummary(
      KeySpec spec, @Nullable KeySpec subKey, int partitions, @Nullable KeyHash hash, int slots) {
    this.declared = spec;
    this.typed = spec.isTyped();
    this.types = new DataType[spec.columns().size()];
    this.resolution =
        Math.max(MIN_RESOLUTION, Math.min(MAX_RESOLUTION, STEPS_PER_PARTITION * partitions));
    this.earlier = new RunLevels(resolution);
    this.trial = new GrowthTrial(types.length);
    this.hash = hash;
    this.subKey = subKey;
    this.subKeys = subKey == null ? null : new SubKeySketch(resolution);
    this.slotWeights = new long[2 * slots];
    adoptTypes(spec);
  }

  /** Counts one record of that many bytes. The key must be of the strategy's key spec. */
  public void add(Key key, long bytes) {
    add(key, 1, bytes);
  }

  /**
   * Counts several records with one key, and that many bytes in all.
   *
   * @throws KeyException if the key is longer than {@link Plan#MAX_KEY_BYTES}, or has other types
   *     than earlier keys; nothing is counted then
   */
  public void add(Key key, long records, long bytes) {
    if ((records | bytes) < 0 || ((totals[0] + records) | (totals[1] + bytes)) < 0) {
      throw new IllegalArgumentException(
          "Weights must be from 0 to 2^63 in all, but got %d records and %d bytes."
              .formatted(records, bytes));
    }
    if (key.isAbsent()) {
      absent[0] += records;
      absent[1] += bytes;
    } else {
      count(key, records, bytes);
    }
    totals[0] += records;
    totals[1] += bytes;
  }

  /**
   * As above, for records with this sub-key, so that {@link #loads} knows how a spread key is
   * dealt.
   *
   * @param subKey read by {@link #subKey}; null if it is not known
   */
  public void add(Key key, @Nullable Key subKey, long records, long bytes) {
    add(key, records, bytes);
    if (subKeys != null && subKey != null) {
      subKeys.add(key, subKey, records, bytes);
    }
  }

  /** The strategy's sub-key, which this summary can measure. */
  public Optional<KeySpec> subKey() {
    return Optional.ofNullable(subKey);
  }

  /**
   * Whether {@link #loads} goes by the sub-keys seen, and need not take them to be many and light.
   */
  public boolean hasMeasured(KeySpec subKey) {
    return subKeys != null && subKey.equals(this.subKey) && !subKeys.isEmpty();
  }

  /** Adds all that another summary of the same strategy has counted. The other is not changed. */
  public void merge(KeySummary other) {
    if (!declared.equals(other.declared)) {
      throw new IllegalArgumentException(
          "A summary of \"%s\" cannot be merged into one of \"%s\"."
              .formatted(other.declared, declared));
    }
    long[] theirSlots = hash == null ? slotWeights : other.exact().fold(hash, slotCount());
    if (theirSlots == null) {
      throw new IllegalArgumentException(
          "The summaries were made for different hashes or partition counts.");
    }
    adoptTypes(other.spec());
    Arrays.setAll(slotWeights, i -> slotWeights[i] + theirSlots[i]);
    Arrays.setAll(totals, i -> totals[i] + other.totals[i]);
    Arrays.setAll(absent, i -> absent[i] + other.absent[i]);
    trial.merge(other.trial, spec());
    earlier.add(other.run());
    if (subKeys != null && other.subKeys != null && Objects.equals(subKey, other.subKey)) {
      subKeys.merge(other.subKeys);
    }
    all = null;
  }

  /** The key spec, with the types that the keys have shown. */
  public KeySpec spec() {
    return Rekey.fillTypes(declared, column -> types[column]);
  }

  /** All the traffic counted. */
  public long total(Weight weight) {
    return totals[SortedRun.measure(weight)];
  }

  /** The traffic of records that had no key. {@link #heaviest} leaves them out. */
  public long keyless(Weight weight) {
    return absent[SortedRun.measure(weight)];
  }

  /** Whether every key is still held with its true weight. */
  public boolean isExact() {
    return run().error(Weight.RECORDS) == 0 && run().error(Weight.BYTES) == 0;
  }

  /** The number of distinct keys if the summary {@link #isExact}; otherwise there are more. */
  public int distinctKeys() {
    return run().size();
  }

  /** Up to that many keys, the heaviest first. */
  public List<HeavyKey> heaviest(Weight weight, int limit) {
    WeightedKeys traffic = traffic(weight, true);
    SortedRun run = run();
    return IntStream.range(0, run.size())
        .boxed()
        .sorted(Comparator.comparingLong(i -> -run.own(i, weight)))
        .limit(limit)
        .map(
            i ->
                new HeavyKey(
                    traffic.key(i), run.own(i, weight), run.own(i, weight) + run.error(weight)))
        .toList();
  }

  /**
   * The traffic that each of the plan's partitions would get. For a hash plan that is exact if the
   * summary was made for that hash and partition count, and otherwise judged by the keys held.
   *
   * @throws KeyException if the plan reads columns that the summary lacks
   */
  public double[] loads(Plan plan, Weight weight) {
    WeightedKeys traffic = traffic(weight, plan.dealsKeyless());
    double[] loads = traffic.loads(plan);
    if (subKeys != null
        && Objects.equals(subKey, plan.subKey())
        && plan.keySpec().columns().size() == types.length) {
      subKeys.correct(loads, plan, traffic);
    }
    return loads;
  }

  /** The largest of the {@link #loads} over their mean; 1 if there is no traffic. */
  public double skew(Plan plan, Weight weight) {
    return Skew.of(loads(plan, weight), plan.partitions());
  }

  /** Present if the keys, in the order in which they were added, grow too steadily for ranges. */
  public Optional<Growth> growth() {
    return trial.growth(spec());
  }

  /**
   * The summary for {@link Strategy#readSummary}, in this or any later release. It may be pruned
   * further on the way, and may take several megabytes.
   */
  public byte[] toBytes() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bytes.write(StoredSpecs.formatFor(declared));
    Deflater fast = new Deflater(Deflater.BEST_SPEED);
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new DeflaterOutputStream(bytes, fast)))) {
      out.writeUTF(declared.toString());
      out.writeUTF(spec().toString());
      out.writeUTF(hash == null ? "" : hash.toString());
      out.writeInt(slotCount());
      out.writeInt(resolution);
      for (long[] weights : List.of(totals, absent, currentSlotWeights())) {
        for (long weight : weights) {
          out.writeLong(weight);
        }
      }
      trial.write(out, spec());
      earlier.bounded(run(), 3 * resolution).write(out);
      // This part is optional, and readers that do not know it stop before it.
      if (subKeys != null && !subKeys.isEmpty()) {
        out.writeUTF(String.valueOf(subKey));
        subKeys.write(out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      fast.end();
    }
    return bytes.toByteArray();
  }

  /** Reads the sub-keys too, if they are of this spec. */
  static KeySummary fromBytes(byte[] bytes, @Nullable KeySpec subKey) {
    if (bytes.length == 0 || bytes[0] < 1 || bytes[0] > FORMAT) {
      throw new IllegalArgumentException(
          "This is no key summary of a format up to "
              + FORMAT
              + "; a newer release may have written it.");
    }
    ByteArrayInputStream body = new ByteArrayInputStream(bytes, 1, bytes.length - 1);
    try (InflaterInputStream inflated = new InflaterInputStream(body)) {
      // Inflating it whole checks the checksum before any size in it is believed.
      DataInputStream in = new DataInputStream(new ByteArrayInputStream(inflated.readAllBytes()));
      KeySpec declared = StoredSpecs.parse(in.readUTF(), bytes[0]);
      KeySpec resolved = StoredSpecs.parse(in.readUTF(), bytes[0]);
      String hash = in.readUTF();
      int slots = in.readInt();
      int partitions = in.readInt() / STEPS_PER_PARTITION;
      KeySummary summary =
          new KeySummary(
              declared, subKey, partitions, hash.isEmpty() ? null : KeyHash.named(hash), slots);
      summary.adoptTypes(resolved);
      for (long[] weights : List.of(summary.totals, summary.absent, summary.slotWeights)) {
        for (int i = 0; i < weights.length; i++) {
          weights[i] = in.readLong();
        }
      }
      summary.trial.read(in);
      summary.earlier.add(SortedRun.read(in));
      if (summary.subKeys != null
          && in.available() > 0
          && in.readUTF().equals(String.valueOf(subKey))) {
        summary.subKeys.read(in);
      }
      return summary;
    } catch (IOException e) {
      throw new IllegalArgumentException("The key summary is damaged: " + e, e);
    }
  }

  /** The traffic by one measure. Records with no key count as a key of nulls unless kept apart. */
  WeightedKeys traffic(Weight weight, boolean keylessApart) {
    WeightedKeys traffic =
        new WeightedKeys(
            exact(), spec().untypedAsString(), run(), weight, keylessApart ? keyless(weight) : 0);
    return keylessApart || absent[0] == 0 ? traffic : traffic.withNulls(absent[0], absent[1]);
  }

  private WeightedKeys.Exact exact() {
    return new WeightedKeys.Exact(
        declared, totals.clone(), absent.clone(), hash, currentSlotWeights());
  }

  KeySpec declared() {
    return declared;
  }

  private int slotCount() {
    return slotWeights.length / 2;
  }

  private void count(Key key, long records, long bytes) {
    for (int i = 0; !typed && i < types.length; i++) {
      adoptType(i, key.type(i));
    }
    if (buffer.set(key).length() > Plan.MAX_KEY_BYTES) {
      throw new KeyException(
          "A key takes %d bytes, but keys of up to %d can be sampled. Key by shorter columns."
              .formatted(buffer.length(), Plan.MAX_KEY_BYTES));
    }
    if (latest.size() == 4 * resolution || latest.keyBytes() >= RunLevels.MAX_KEY_BYTES) {
      if (hash != null) {
        latest.addTo(slotWeights);
      }
      earlier.add(latest.drain(earlier.steps(latest.size(), latest.keyBytes())));
    }
    if (!latest.increase(buffer.array(), buffer.length(), records, bytes)) {
      int slot = hash == null ? 0 : hash.partition(key, slotCount());
      latest.insert(buffer.array(), buffer.length(), slot, records, bytes);
    }
    trial.add(buffer);
    all = null;
  }

  private void adoptTypes(KeySpec spec) {
    for (int i = 0; i < types.length; i++) {
      adoptType(i, spec.columns().get(i).type());
    }
  }

  private void adoptType(int column, @Nullable DataType type) {
    DataType known = types[column];
    if (known == null) {
      types[column] = type;
    } else if (type != null && !type.equals(known)) {
      throw new KeyException(
          "Column %s was %s in earlier keys, but now is %s. Declare its type in the key spec."
              .formatted(declared.columns().get(column).name(), known, type));
    }
  }

  private long[] currentSlotWeights() {
    long[] weights = slotWeights.clone();
    if (hash != null) {
      latest.addTo(weights);
    }
    return weights;
  }

  private SortedRun run() {
    if (all == null) {
      all = earlier.with(latest.toRun());
    }
    return all;
  }
}
