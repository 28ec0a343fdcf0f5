package io.evenkeel.plan.internals;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.internals.Json;
import io.evenkeel.key.Format;
import io.evenkeel.key.Formats;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.KeyJson;
import io.evenkeel.key.internals.StoredSpecs;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.plan.Rule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The stored form of a plan, which docs/plan-format.md specifies. */
public final class PlanJson {
  private static final int FORMAT = 2;
  private static final int SLOTS_PER_LINE = 32;
  private static final List<String> FIELDS =
      List.of(
          "format",
          "keepOrder",
          "key",
          "keyFormat",
          "valueFormat",
          "partitions",
          "by",
          "subKey",
          "rules");
  private static final Set<String> HASH_FIELDS = fieldsWith("hash", "slots");
  private static final Set<String> RANGE_FIELDS = fieldsWith("bounds");
  private static final Set<String> RULE_FIELDS =
      Set.of("key", "kind", "partitions", "weights", "byHand");

  /**
   * A plan as the plan topic holds it.
   *
   * @param keepOrder the topic's end offsets if the change to this plan keeps order; otherwise
   *     empty
   */
  public record Stored(Plan plan, List<Long> keepOrder) {}

  private PlanJson() {}

  /** One bound or rule a line, so that two versions of a plan can be compared as text. */
  public static String write(Plan plan) {
    return write(new Stored(plan, List.of()));
  }

  public static String write(Stored stored) {
    Plan plan = stored.plan();
    List<String> members = new ArrayList<>();
    members.add(member("format", formatOf(stored)));
    if (!stored.keepOrder().isEmpty()) {
      members.add(member("keepOrder", stored.keepOrder().stream().map(String::valueOf).toList()));
    }
    members.add(member("key", plan.keySpec().toString()));
    if (plan.formats().key() != null) {
      members.add(member("keyFormat", plan.formats().key().toString()));
    }
    if (plan.formats().value() != null) {
      members.add(member("valueFormat", plan.formats().value().toString()));
    }
    members.add(member("partitions", plan.partitions()));
    if (plan.base() instanceof Base.Hash hashed) {
      members.add(member("by", "hash"));
      members.add(member("hash", hashed.hash().toString()));
      members.add(lines("slots", slotLines(hashed.slots())));
    } else {
      List<Key> bounds = ((Base.Range) plan.base()).bounds();
      members.add(member("by", "range"));
      members.add(lines("bounds", bounds.stream().map(bound -> Json.write(KeyJson.tree(bound)))));
    }
    if (plan.subKey() != null) {
      members.add(member("subKey", plan.subKey().toString()));
    }
    if (!plan.rules().isEmpty()) {
      members.add(lines("rules", plan.rules().stream().map(PlanJson::write)));
    }
    String json = "{\n  " + String.join(",\n  ", members) + "\n}\n";
    checkSize(json.getBytes(UTF_8));
    return json;
  }

  public static Plan read(byte[] json) {
    return readStored(json).plan();
  }

  public static Stored readStored(byte[] json) {
    checkSize(json);
    try {
      return plan(new Fields(Json.parse(json), "the plan"));
    } catch (PlanException e) {
      throw e;
    } catch (IllegalArgumentException e) {
      throw new PlanException("This is not a valid plan: " + e.getMessage(), e);
    }
  }

  /** The lowest that can hold the plan, so that as many releases as possible can follow it. */
  private static int formatOf(Stored stored) {
    Plan plan = stored.plan();
    return plan.formats().equals(Formats.NONE) && stored.keepOrder().isEmpty()
        ? Math.max(StoredSpecs.formatFor(plan.keySpec()), StoredSpecs.formatFor(plan.subKey()))
        : 2;
  }

  /**
   * Where the text that equal plans share begins: after the format, and what is said of the change.
   */
  public static int startOfPlan(byte[] json) {
    byte[] member = "\"key\":".getBytes(UTF_8);
    for (int at = 0; at + member.length <= json.length; at++) {
      if (Arrays.equals(json, at, at + member.length, member, 0, member.length)) {
        return at;
      }
    }
    return 0;
  }

  private static Set<String> fieldsWith(String... own) {
    return Stream.concat(FIELDS.stream(), Stream.of(own)).collect(Collectors.toUnmodifiableSet());
  }

  private static void checkSize(byte[] json) {
    if (json.length > Plan.MAX_JSON_BYTES) {
      throw new PlanException(
          "The plan is over the limit of %d bytes. Use fewer partitions, fewer rules or shorter keys."
              .formatted(Plan.MAX_JSON_BYTES));
    }
  }

  private static String write(Rule rule) {
    Json.Members members = new Json.Members();
    members.add("key", KeyJson.tree(rule.key()));
    members.add("kind", rule.kind().toString());
    members.add("partitions", rule.partitions());
    if (rule.weights().stream().anyMatch(weight -> weight != 1)) {
      members.add("weights", rule.weights());
    }
    if (rule.byHand()) {
      members.add("byHand", true);
    }
    return Json.write(members);
  }

  private static Stream<String> slotLines(List<Integer> slots) {
    return IntStream.iterate(0, from -> from < slots.size(), from -> from + SLOTS_PER_LINE)
        .mapToObj(from -> slots.subList(from, Math.min(from + SLOTS_PER_LINE, slots.size())))
        .map(line -> line.stream().map(String::valueOf).collect(joining(",")));
  }

  private static String member(String name, Object value) {
    return '"' + name + "\": " + Json.write(value);
  }

  private static String lines(String name, Stream<String> lines) {
    return lines.map(line -> "\n    " + line).collect(joining(",", '"' + name + "\": [", "\n  ]"));
  }

  private static Stored plan(Fields plan) {
    int format = plan.integer("format");
    if (format > FORMAT) {
      throw new PlanException(
          "The plan has format %d, but this release reads formats up to %d. Upgrade Evenkeel."
              .formatted(format, FORMAT));
    } else if (format < 1) {
      throw plan.wrong("format", "at least 1");
    }
    KeySpec spec = StoredSpecs.parse(plan.text("key"), format);
    Base base =
        switch (plan.text("by")) {
          case "hash" ->
              new Base.Hash(
                  KeyHash.named(plan.only(HASH_FIELDS).text("hash")), plan.integers("slots"));
          case "range" ->
              new Base.Range(
                  plan.only(RANGE_FIELDS).array("bounds").stream().map(b -> key(spec, b)).toList());
          default -> throw plan.wrong("by", "\"hash\" or \"range\"");
        };
    List<Rule> rules =
        plan.has("rules")
            ? plan.array("rules").stream().map(r -> rule(spec, new Fields(r, "a rule"))).toList()
            : List.of();
    KeySpec subKey = plan.has("subKey") ? StoredSpecs.parse(plan.text("subKey"), format) : null;
    Formats formats = new Formats(plan.format("keyFormat"), plan.format("valueFormat"));
    List<Long> keepOrder =
        plan.has("keepOrder")
            ? plan.array("keepOrder").stream()
                .map(offset -> Long.valueOf(String.valueOf(offset)))
                .toList()
            : List.of();
    Stored read =
        new Stored(
            new Plan(spec, plan.integer("partitions"), base, rules, subKey, formats), keepOrder);
    if (formatOf(read) > format) {
      throw plan.wrong("format", formatOf(read) + " for what it holds");
    }
    return read;
  }

  private static Rule rule(KeySpec spec, Fields rule) {
    String label = rule.only(RULE_FIELDS).text("kind");
    Rule.Kind kind =
        Arrays.stream(Rule.Kind.values())
            .filter(candidate -> candidate.toString().equals(label))
            .findFirst()
            .orElseThrow(() -> rule.wrong("kind", "one of " + List.of(Rule.Kind.values())));
    List<Integer> partitions = rule.integers("partitions");
    List<Integer> weights =
        rule.has("weights") ? rule.integers("weights") : Collections.nCopies(partitions.size(), 1);
    boolean byHand = rule.has("byHand") && rule.get("byHand", Boolean.class, "true or false");
    return new Rule(key(spec, rule.array("key")), kind, partitions, weights, byHand);
  }

  private static Key key(KeySpec spec, @Nullable Object tree) {
    PlanChecks.requireTyped(spec);
    return KeyJson.read(spec, tree);
  }

  /** A JSON object whose accessors say which field is wrong. */
  private static final class Fields {
    private final Map<String, @Nullable Object> byName;
    private final String owner;

    Fields(@Nullable Object tree, String owner) {
      if (!(tree instanceof Json.Members object)) {
        throw new IllegalArgumentException(owner + " must be a JSON object.");
      }
      this.byName = object.byName();
      this.owner = owner;
    }

    /** A field that we ignored could be one that moves keys. */
    Fields only(Set<String> known) {
      for (String name : byName.keySet()) {
        if (!known.contains(name)) {
          throw new IllegalArgumentException(
              "%s has the unknown field %s.".formatted(owner, Json.write(name)));
        }
      }
      return this;
    }

    boolean has(String name) {
      return byName.containsKey(name);
    }

    String text(String name) {
      return get(name, String.class, "a string");
    }

    @Nullable Format format(String name) {
      return has(name) ? Format.named(text(name)) : null;
    }

    List<?> array(String name) {
      return get(name, List.class, "an array");
    }

    int integer(String name) {
      return toInt(byName.get(name), name, "a whole number");
    }

    List<Integer> integers(String name) {
      return array(name).stream().map(n -> toInt(n, name, "an array of whole numbers")).toList();
    }

    <T> T get(String name, Class<T> type, String expected) {
      Object value = byName.get(name);
      if (value == null || !type.isInstance(value)) {
        throw wrong(name, expected);
      }
      return type.cast(value);
    }

    IllegalArgumentException wrong(String name, String expected) {
      return new IllegalArgumentException(
          "%s needs the field \"%s\", which must be %s.".formatted(owner, name, expected));
    }

    private int toInt(@Nullable Object value, String name, String expected) {
      return Optional.ofNullable(Json.integer(value)).orElseThrow(() -> wrong(name, expected));
    }
  }
}
