package io.evenkeel.sample.internals.planner;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Column;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Rekey;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.plan.Rule;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.internals.sketch.WeightedKeys;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Checks what a strategy asks for, and brings its keys, the previous plan's and the traffic's under
 * one typed spec.
 *
 * @param hash null for a range plan
 */
public record StrategyResolver(
    Strategy strategy, @Nullable KeyHash hash, boolean dealsKeyless, @Nullable Plan previous) {

  /** The input for a planner, from traffic whose keys have shown the types in {@code sampled}. */
  public PlanningInput resolve(
      KeySpec sampled, WeightedKeys traffic, HotKeys hotKeys, List<KeyRequest<Object>> asked) {
    strategy.subKey().ifPresent(subKey -> checkSubKey(subKey, strategy.keySpec()));

    // Where no record has shown a column's type, the keys that were given by hand do.
    KeySpec known = sampled;
    List<Key> keys = new ArrayList<>();
    for (KeyRequest<Object> request : asked) {
      Key key = read(known, request.key());
      keys.add(key);
      known = key.isAbsent() ? known : Rekey.fillTypes(known, key::type);
    }
    KeySpec spec = known.untypedAsString();
    checkPrevious(spec);

    NavigableMap<Key, KeyRequest<Key>> requests = new TreeMap<>();
    for (int i = 0; i < keys.size(); i++) {
      Key key = Rekey.to(spec, keys.get(i));
      KeyRequest<Key> request = new KeyRequest<>(key, asked.get(i).kind(), asked.get(i).number());
      check(request, strategy.partitions());
      KeyRequest<Key> other = requests.put(key, request);
      if (other != null && !other.equals(request)) {
        throw new PlanException("The key " + key + " is asked to go two ways; choose one.");
      }
    }
    NavigableMap<Key, Rule> rules = new TreeMap<>();
    for (Rule rule : previous == null ? List.<Rule>of() : previous.rules()) {
      Key key = Rekey.to(spec, rule.key());
      rules.put(key, new Rule(key, rule.kind(), rule.partitions(), rule.weights(), rule.byHand()));
    }
    PlanningInput input =
        new PlanningInput(
            strategy.partitions(), hotKeys, traffic.as(spec), requests, previous, rules);
    input.keptRules().forEach(rule -> checkKept(rule, strategy.partitions()));
    return input;
  }

  /** Whether the plan's rules by hand are just these, as far as kinds and numbers go. */
  public static boolean areRulesOf(Plan plan, List<KeyRequest<Object>> asked) {
    Set<KeyRequest<Key>> given = new HashSet<>();
    for (Rule rule : plan.rules()) {
      if (rule.byHand()) {
        int number =
            rule.kind() == Rule.Kind.PIN ? rule.partitions().get(0) : rule.partitions().size();
        given.add(new KeyRequest<>(rule.key(), rule.kind(), number));
      }
    }
    KeySpec spec = plan.keySpec();
    return given.equals(
        asked.stream()
            .map(r -> new KeyRequest<>(Rekey.to(spec, read(spec, r.key())), r.kind(), r.number()))
            .collect(Collectors.toSet()));
  }

  private static Key read(KeySpec spec, Object key) {
    Column first = spec.columns().get(0);
    if (key instanceof Key given) {
      return Rekey.to(spec, given);
    } else if (spec.columns().size() == 1
        && (first.part() != null || !first.source().followsFromKey())) {
      // The column's value is given, since no record key holds just that.
      return Key.of(spec, key);
    }
    return KeyReader.of(spec, Decoding.NONE).read("", key, null, null, null);
  }

  private void check(KeyRequest<Key> request, int partitions) {
    int number = request.number();
    if (dealsKeyless && request.key().isAbsent()) {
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
    boolean wholeKey =
        spec.columns().stream()
            .anyMatch(column -> column.path().isEmpty() && column.part() == null);
    List<String> names = spec.columns().stream().map(Column::name).toList();
    if (subKey.columns().stream()
        .allMatch(c -> names.contains(c.name()) || (wholeKey && c.source().followsFromKey()))) {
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

  private void checkPrevious(KeySpec spec) {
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
