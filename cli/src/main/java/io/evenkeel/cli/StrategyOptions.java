package io.evenkeel.cli;

import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.cli.source.KeyText;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to turn traffic into a plan. */
final class StrategyOptions {
  static final String HEADING = "%nStrategy:%n";

  enum By {
    HASH,
    RANGE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Option(
      names = "--by",
      paramLabel = "BASE",
      description =
          "hash starts from a hash's own placement; range keeps keys in order. Default: hash.")
  @Nullable By by;

  @Option(
      names = "--hot-keys",
      paramLabel = "HOW",
      description =
          "What becomes of a key with more than a partition's share: ${COMPLETION-CANDIDATES}."
              + " Default: whole.")
  @Nullable HotKeys hotKeys;

  @Option(
      names = "--hash",
      paramLabel = "NAME",
      description = "One of ${COMPLETION-CANDIDATES}. Default: kafka for one column, sql for more.")
  @Nullable KeyHash hash;

  @Option(
      names = "--weigh",
      paramLabel = "WHAT",
      description = "What to balance: ${COMPLETION-CANDIDATES}. Default: records.")
  Weight weight = Weight.RECORDS;

  @Option(
      names = "--pin",
      paramLabel = "KEY=P",
      description = "Send a key to partition P. A KEY is one CSV row.")
  List<String> pins = new ArrayList<>();

  @Option(
      names = "--isolate",
      paramLabel = "KEY",
      description = "Give a key a partition to itself.")
  List<String> isolated = new ArrayList<>();

  @Option(names = "--spread", paramLabel = "KEY=K", description = "Deal a key over K partitions.")
  List<String> spreads = new ArrayList<>();

  @Option(
      names = "--sub-key",
      paramLabel = "SPEC",
      description = "Deal spread keys by these columns, which keeps order per sub-key.")
  @Nullable KeySpec subKey;

  @Option(
      names = "--group-by",
      paramLabel = "COLUMN",
      description = "Keep all keys that share this column together. A KEY is then its value.")
  @Nullable String groupBy;

  /** The strategy, but for the keys that are placed by hand. */
  Strategy strategy(int partitions, @Nullable KeySpec key, @Nullable Plan previous) {
    boolean range =
        by == null ? previous != null && previous.base() instanceof Base.Range : by == By.RANGE;
    Strategy strategy = range ? Strategy.range(partitions) : Strategy.hash(partitions);
    strategy = strategy.withWeight(weight);
    if (hotKeys != null) {
      strategy = strategy.withHotKeys(hotKeys);
    }
    if (key != null) {
      strategy = strategy.withKey(key);
    }
    if (hash != null) {
      strategy = strategy.withHash(hash);
    }
    if (subKey != null) {
      strategy = strategy.withSubKey(subKey);
    }
    if (groupBy != null) {
      strategy = strategy.groupedBy(groupBy);
    }
    return previous == null ? strategy : strategy.from(previous);
  }

  /** Adds the keys that are placed by hand, read by a spec with whatever types are known. */
  Strategy withKeysByHand(Strategy strategy, KeySpec spec) {
    for (String pin : pins) {
      Assignment assignment = Assignment.parse("--pin", pin, spec);
      strategy = strategy.pin(assignment.key, assignment.number);
    }
    for (String key : isolated) {
      strategy = strategy.isolate(KeyText.parse(spec, key));
    }
    for (String spread : spreads) {
      Assignment assignment = Assignment.parse("--spread", spread, spec);
      strategy = strategy.spread(assignment.key, assignment.number);
    }
    return strategy;
  }

  static void noteByteOrder(Strategy strategy, Console console) {
    if (strategy.isRange() && strategy.keySpec().equals(KeySpec.SERIALIZED_KEY)) {
      console.note(
          "Ranges follow the order of the serialized key's bytes, which suits strings. For numbers"
              + " or fields, give a --key such as \"id bigint\".");
    }
  }

  /** Whether the key's columns are known without looking at the source. */
  boolean namesKey(@Nullable KeySpec key, @Nullable Plan previous) {
    return key != null || groupBy != null || previous != null;
  }

  private record Assignment(Key key, int number) {
    static Assignment parse(String option, String text, KeySpec spec) {
      int equals = text.lastIndexOf('=');
      String number = text.substring(equals + 1);
      if (equals < 0 || !number.matches("-?\\d{1,9}")) {
        throw new BadInputException(
            "%s takes a key, = and a number, such as ORD=3, but got %s.".formatted(option, text));
      }
      return new Assignment(
          KeyText.parse(spec, text.substring(0, equals)), Integer.parseInt(number));
    }
  }
}
