package io.evenkeel.cli.analysis;

import static io.evenkeel.cli.terminal.Text.ratio;

import io.evenkeel.cli.analysis.Verdict.Cause;
import io.evenkeel.cli.source.KeyText;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.internals.Skew;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.StoredKey;
import io.evenkeel.sample.Growth;
import io.evenkeel.sample.HeavyKey;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Weight;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells the causes of skew apart, and picks the remedy that gives up least. */
final class Diagnosis {
  /** With fewer keys than this to a partition, chance alone makes a good hash uneven. */
  private static final int FEW_KEYS_PER_PARTITION = 100;

  /** A key is not to blame unless it outweighs the mean of the others this many times. */
  private static final double STANDS_OUT = 2;

  private static final int KEYS_EXAMINED = 200;

  private final KeySummary keys;
  private final Measure measure;
  private final int partitions;
  private final List<Outlook> outlooks;
  private final @Nullable Growth growth;
  private final NextCommands commands;
  private final List<String> paragraphs = new ArrayList<>();
  private @Nullable String next;

  Diagnosis(
      KeySummary keys,
      Measure measure,
      List<Outlook> outlooks,
      @Nullable Growth growth,
      NextCommands commands) {
    this.keys = keys;
    this.measure = measure;
    this.partitions = measure.loads.length;
    this.outlooks = outlooks;
    this.growth = growth;
    this.commands = commands;
  }

  Verdict verdict() {
    Cause cause = cause();
    switch (cause) {
      case EMPTY -> say("There is nothing to balance yet.");
      case EVEN ->
          say(
              "The fullest holds %s times the mean, so Evenkeel is not needed."
                  .formatted(ratio(measure.skew())));
      case NO_KEYS ->
          say(
              ("%s of the %s have no key, so the producer places them, a batch at a time"
                      + " and by how fast each broker is. No plan helps, unless --key names a "
                      + "field of the value to place them by.")
                  .formatted(
                      Text.percent(measure.share(keys.keyless(measure.weight))), measure.name()));
      case COLLAPSED_HASH, WRITER -> blameWriter(cause);
      case HOT_KEY -> blameHotKey();
      case TOO_FEW_KEYS -> blameFewKeys();
      default -> {
        say("No key is too heavy for a partition, but the hash puts heavy ones together.");
        recommendPlan();
      }
    }
    if (cause != Cause.COLLAPSED_HASH) {
      outlooks.stream()
          .filter(
              o ->
                  o.id().equals("rdd")
                      && isMuchWorse(o.skew(measure), bestPlainHash())
                      && commonFactor() > 1)
          .forEach(
              o ->
                  say(
                      "Avoid %s, which collapses to %s. %s"
                          .formatted(o.name(), ratio(o.skew(measure)), multiples())));
    }
    if (growth != null) {
      say(growth.advice());
    }
    return new Verdict(cause, List.copyOf(paragraphs), next);
  }

  private Cause cause() {
    if (outlooks.isEmpty()) {
      return Cause.EMPTY;
    } else if (measure.isEven()) {
      return Cause.EVEN;
    } else if (measure.share(keys.keyless(measure.weight)) > 0.5) {
      return Cause.NO_KEYS;
    }
    double hashed = outlooks.get(0).skew(measure);
    if (isMuchWorse(measure.skew(), bestPlainHash())
        && commonFactor() > 1
        && fillsOnlyMultiples()) {
      return Cause.COLLAPSED_HASH;
    } else if (hashed <= Skew.EVEN || isMuchWorse(measure.skew(), outlooks.get(0))) {
      return Cause.WRITER;
    } else if (hasFewKeys() && !topKeyStandsOut()) {
      return Cause.TOO_FEW_KEYS;
    }
    return measure.floor() > 1 ? Cause.HOT_KEY : Cause.COLLISIONS;
  }

  private void blameWriter(Cause cause) {
    Outlook better = bestPlainHash();
    say(
        "%s would give a skew of %s, not %s. %s"
            .formatted(
                better.name(),
                ratio(better.skew(measure)),
                ratio(measure.skew()),
                cause == Cause.COLLAPSED_HASH
                    ? multiples()
                        + " A hash that is the number itself, as Spark's rdd hash and Java's hashCode are, keeps that pattern. Use Kafka's default or Spark's sql hash."
                    : "Another partitioner wrote the topic, or a producer names partitions itself, or partitions were added after much of it was written."));
    next =
        commands.audit() != null
            ? commands.audit()
            : commands.plan() + " --by hash --hash " + better.id() + " --out plan.json";
  }

  private void blameHotKey() {
    HeavyKey top = measure.heaviest.get(0);
    say(
        ("The key “%s” has %s of the %s, and a partition's fair share is %s. While"
                + " it stays whole, skew is at least %s.")
            .formatted(
                KeyText.shown(top.key()),
                Text.percent(measure.share(Measure.estimate(top))),
                measure.name(),
                Text.percent(1.0 / partitions),
                ratio(measure.floor())));
    recommendPlan();
  }

  private void blameFewKeys() {
    say(
        "%s cannot be hashed evenly over %s. A key with more values would help most."
            .formatted(
                Text.count(keys.distinctKeys(), "key"), Text.count(partitions, "partition")));
    recommendPlan();
  }

  private void recommendPlan() {
    Outlook whole = outlook("hash-whole");
    Outlook spread = outlook("hash-spread");
    boolean wholeWillDo = whole.skew(measure) <= Math.max(Skew.EVEN, 1.05 * spread.skew(measure));
    if (wholeWillDo) {
      say(
          "A plan that keeps each key whole and in order gives %s."
              .formatted(ratio(whole.skew(measure))));
    } else {
      say(
          ("Spreading gives %s, but a spread key loses its order. To keep order, "
                  + "spread by a --sub-key, or use --hot-keys isolate so that a hot key "
                  + "delays no other.")
              .formatted(ratio(spread.skew(measure))));
    }
    next = commands.plan() + " " + (wholeWillDo ? whole : spread).options() + " --out plan.json";
  }

  private boolean hasFewKeys() {
    return keys.isExact() && keys.distinctKeys() < FEW_KEYS_PER_PARTITION * partitions;
  }

  private boolean topKeyStandsOut() {
    long top = measure.heaviest.isEmpty() ? 0 : measure.heaviest.get(0).atLeast();
    long others = measure.total - keys.keyless(measure.weight) - top;
    return (double) top * (keys.distinctKeys() - 1) > STANDS_OUT * others;
  }

  private boolean isMuchWorse(double skew, Outlook other) {
    return skew > 1.5 * other.skew(measure);
  }

  private Outlook bestPlainHash() {
    return outlooks.stream()
        .filter(Outlook::isPlainHash)
        .reduce((best, other) -> isMuchWorse(best.skew(measure), other) ? other : best)
        .orElseThrow();
  }

  private Outlook outlook(String id) {
    return outlooks.stream().filter(outlook -> outlook.id().equals(id)).findFirst().orElseThrow();
  }

  /** Whether the partitions in use are those that multiples of the keys' common factor reach. */
  private boolean fillsOnlyMultiples() {
    int factor = commonFactor();
    long reached = 0;
    for (int partition = 0; partition < partitions; partition += factor) {
      reached += measure.loads[partition];
    }
    return measure.share(reached) > 0.9;
  }

  private String multiples() {
    return "The keys are multiples of %d, and so is the partition count.".formatted(commonFactor());
  }

  /** The greatest factor that the partition count shares with integer keys; 1 for other keys. */
  private int commonFactor() {
    BigInteger factor = BigInteger.valueOf(partitions);
    List<HeavyKey> examined = keys.heaviest(Weight.RECORDS, KEYS_EXAMINED);
    for (HeavyKey heavy : examined) {
      factor = factor.gcd(integerOrOne(heavy.key()));
    }
    return examined.size() > 1 ? factor.intValue() : 1;
  }

  private static BigInteger integerOrOne(Key key) {
    Object stored = key.size() == 1 ? StoredKey.value(key, 0) : null;
    DataType type = key.type(0);
    if (stored instanceof Long number
        && (DataType.INT.equals(type) || DataType.BIGINT.equals(type))) {
      return BigInteger.valueOf(number);
    }
    if (stored instanceof byte[] bytes
        && key.spec().equals(KeySpec.SERIALIZED_KEY)
        && (bytes.length == Integer.BYTES || bytes.length == Long.BYTES)) {
      return new BigInteger(bytes);
    }
    return BigInteger.ONE;
  }

  private void say(String paragraph) {
    paragraphs.add(Text.safe(paragraph));
  }
}
