package io.evenkeel.sample;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Column;
import io.evenkeel.key.Column.Source;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.plan.Rule;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Checks a strategy against its summary, and brings all their keys under one typed spec. */
final class Problems {
  private Problems() {}

  /** The hash is null for a range plan. */
  static Problem of(
      Strategy strategy,
      KeySummary summary,
      @Nullable KeyHash hash,
      HotKeys hotKeys,
      List<Request<Object>> asked,
      @Nullable Plan previous) {
    KeySpec wanted = strategy.keySpec();
    if (!wanted.equals(summary.declared()) && !wanted.equals(summary.spec())) {
      throw new PlanException(
          "The summary holds keys of \"%s\", but the strategy plans for \"%s\"."
              .formatted(summary.spec(), wanted));
    }
    if (summary.total(strategy.weight()) == 0 && summary.total(Weight.RECORDS) > 0) {
      throw new PlanException("The records' sizes are not known, so bytes cannot be balanced.");
    }

    strategy.subKey().ifPresent(subKey -> checkSubKey(subKey, wanted));

    // Where no record has shown a column's type, the keys that were given by hand do.
    KeySummary types = new KeySummary(summary.spec(), 1, null, 0);
    List<Key> keys = new ArrayList<>();
    for (Request<Object> request : asked) {
      keys.add(read(types.spec(), request.key()));
      types.add(keys.get(keys.size() - 1), 0, 0);
    }
    KeySpec spec = types.spec().untypedAsString();
    checkPrevious(previous, hash, spec);

    boolean keyless = hash != null && Plan.hash(hash, spec, 1).dealsKeyless();
    NavigableMap<Key, Request<Key>> requests = new TreeMap<>();
    for (int i = 0; i < keys.size(); i++) {
      Key key = Rekey.to(spec, keys.get(i));
      Request<Key> request = new Request<>(key, asked.get(i).kind(), asked.get(i).number());
      check(request, strategy.partitions(), keyless);
      Request<Key> other = requests.put(key, request);
      if (other != null && !other.equals(request)) {
        throw new PlanException("The key " + key + " is asked to go two ways; choose one.");
      }
    }
    NavigableMap<Key, Rule> rules = new TreeMap<>();
    for (Rule rule : previous == null ? List.<Rule>of() : previous.rules()) {
      Key key = Rekey.to(spec, rule.key());
      rules.put(key, new Rule(key, rule.kind(), rule.partitions(), rule.weights(), rule.byHand()));
    }
    Traffic traffic = summary.traffic(strategy.weight(), keyless).as(spec);
    Problem problem =
        new Problem(strategy.partitions(), hotKeys, traffic, requests, previous, rules);
    problem.keptRules().forEach(rule -> checkKept(rule, strategy.partitions()));
    return problem;
  }

  private static Key read(KeySpec spec, Object key) {
    return key instanceof Key given
        ? Rekey.to(spec, given)
        : KeyReader.of(spec, Decoding.NONE).read("", key, null, null, null);
  }

  private static void check(Request<Key> request, int partitions, boolean keyless) {
    int number = request.number();
    if (keyless && request.key().isAbsent()) {
      throw new PlanException(
          "Under the kafka hash, records with no key are dealt evenly and can have no rule.");
    } else if (request.kind() == Rule.Kind.PIN && (number < 0 || number >= partitions)) {
      throw new PlanException(
          "Cannot pin %s to partition %d: the plan has partitions 0 to %d."
              .formatted(request.key(), number, partitions - 1));
    } else if (request.kind() == Rule.Kind.SPREAD && (number < 2 || number > partitions)) {
      throw new PlanException(
          "Cannot spread %s over %d partitions: it takes at least 2, and the plan has %d."
              .formatted(request.key(), number, partitions));
    }
  }

  private static void checkSubKey(KeySpec subKey, KeySpec spec) {
    boolean wholeKey = spec.columns().stream().anyMatch(column -> column.path().isEmpty());
    List<String> names = spec.columns().stream().map(Column::name).toList();
    if (subKey.columns().stream()
        .allMatch(c -> names.contains(c.name()) || (wholeKey && c.source() != Source.VALUE))) {
      throw new PlanException(
          ("The sub-key \"%s\" is the same in all records of a key, and so would spread nothing. Name"
                  + " a field of the value, as value.user, or key by fewer of the key's fields.")
              .formatted(subKey));
    }
  }

  private static void checkKept(Rule rule, int partitions) {
    if (rule.partitions().stream().anyMatch(partition -> partition >= partitions)) {
      throw new PlanException(
          "The previous plan puts %s on %s, but there are only %d partitions now. Place it anew."
              .formatted(rule.key(), rule.partitions(), partitions));
    }
  }

  private static void checkPrevious(@Nullable Plan previous, @Nullable KeyHash hash, KeySpec spec) {
    if (previous == null) {
      return;
    }
    boolean fits =
        previous.base() instanceof Base.Hash base
            ? base.hash() == hash && previous.keySpec().columns().size() == spec.columns().size()
            : previous.keySpec().equals(spec);
    if (!fits) {
      throw new PlanException(
          "Cannot start from a %s with another hash or key spec. Keep them, or plan afresh."
              .formatted(previous));
    }
  }
}
