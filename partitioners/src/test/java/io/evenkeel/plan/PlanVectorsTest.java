package io.evenkeel.plan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.internals.Json;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.KeyJson;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Writes docs/plan-vectors.jsonl, against which a producer in any language can be tested. */
class PlanVectorsTest {
  private static final Path FILE = Path.of("..", "docs", "plan-vectors.jsonl");
  private static final Map<String, List<String>> CELLS =
      new TreeMap<>(
          Map.of(
              "string",
                  List.of("", "a", "ab", "abc", "acme", "user-42", "Zürich", "a😀", "～", "0x10"),
              "int", List.of("0", "1", "-1", "1001", "2147483647", "-2147483648"),
              "bigint",
                  List.of("0", "1", "-7", "4294967296", "9007199254740993", "-9223372036854775808"),
              "binary", List.of("0x", "0x00", "0xff", "0x7f00", "0x8081828384", "acme"),
              "uuid",
                  List.of(
                      "123e4567-e89b-12d3-a456-426614174000",
                      "80000000-0000-0000-0000-000000000000",
                      "7fffffff-0000-0000-0000-000000000000"),
              "date", List.of("1969-12-31", "1970-01-01", "2024-02-29"),
              "timestamp",
                  List.of(
                      "1969-12-31T23:59:59.999999Z",
                      "2001-02-03T04:05:06Z",
                      "2024-01-01T00:00:00.000001Z"),
              "decimal(9,2)", List.of("-12.34", "0.00", "1.28", "9999999.99")));

  @Test
  void theFileIsUpToDate() throws IOException {
    List<String> lines = new ArrayList<>();
    CELLS.forEach(
        (type, cells) -> {
          KeySpec spec = KeySpec.parse("k " + type);
          List<Key> keys =
              Stream.concat(cells.stream(), Stream.of((String) null))
                  .map(cell -> Key.parse(spec, Arrays.asList(cell)))
                  .toList();
          for (KeyHash hash : KeyHash.values()) {
            if (hash != KeyHash.RDD || !type.equals("binary")) {
              lines.add(
                  line(
                      new Plan(
                          spec,
                          7,
                          new Base.Hash(hash, List.of(3, 0, 6, 1, 1, 5, 2, 4, 0, 6, 2)),
                          List.of(),
                          null),
                      keys,
                      List.of()));
            }
          }
          lines.add(
              line(
                  Plan.range(spec, keys.subList(1, 3).stream().sorted().toList()),
                  keys,
                  List.of()));
        });
    lines.addAll(withRules());
    Path fresh = Files.write(Path.of("target", "plan-vectors.jsonl"), lines);

    assertThat(FILE)
        .as("%s, which should be a copy of %s", FILE, fresh.toAbsolutePath())
        .hasSameBinaryContentAs(fresh);
  }

  private static List<String> withRules() {
    KeySpec tenant = KeySpec.parse("tenant string");
    List<Key> tenants =
        Stream.of("acme", "globex", "initech", "hooli", null)
            .map(name -> Key.of(tenant, name))
            .toList();
    Plan ruled =
        new Plan(
            tenant,
            4,
            new Base.Hash(KeyHash.KAFKA, List.of(0, 1, 2, 0, 0, 1, 2, 1)),
            List.of(
                new Rule(tenants.get(0), Rule.Kind.SPREAD, List.of(0, 2), List.of(3, 1), false),
                Rule.isolate(tenants.get(1), 3),
                Rule.pin(tenants.get(2), 1)),
            null);
    KeySpec order = KeySpec.parse("order bigint");
    KeySpec pair = KeySpec.parse("a string desc, b double nulls last");
    List<Key> pairs = new ArrayList<>();
    for (String a : Arrays.asList("m", "z", "a", null)) {
      Stream.of(-0.0, 0.0, 1.5, Double.NaN, null).forEach(b -> pairs.add(Key.of(pair, a, b)));
    }
    return List.of(
        line(ruled, tenants, List.of()),
        line(
            ruled.withSubKey(order),
            tenants.subList(0, 2),
            LongStream.range(0, 8).mapToObj(id -> Key.of(order, id)).toList()),
        line(Plan.hash(KeyHash.SQL, pair, 11), pairs, List.of()),
        line(
            Plan.range(pair, List.of(pairs.get(7), pairs.get(1), pairs.get(1), pairs.get(4))),
            pairs,
            List.of()));
  }

  private static String line(Plan plan, List<Key> keys, List<Key> subKeys) {
    Router router = plan.router();
    List<Json.Members> cases = new ArrayList<>();
    for (Key key : keys) {
      if (subKeys.isEmpty()) {
        cases.add(
            new Json.Members()
                .add("key", KeyJson.tree(key))
                .add("partitions", router.partitionsOf(key)));
      }
      for (Key subKey : subKeys) {
        cases.add(
            new Json.Members()
                .add("key", KeyJson.tree(key))
                .add("subKey", KeyJson.tree(subKey))
                .add("partitions", List.of(router.partition(key, subKey))));
      }
    }
    return Json.write(
        new Json.Members()
            .add("plan", Json.parse(plan.toJson().getBytes(UTF_8)))
            .add("cases", cases));
  }
}
