package io.evenkeel.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyReader;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import org.apache.kafka.common.serialization.DoubleSerializer;
import org.apache.kafka.common.serialization.IntegerSerializer;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.serialization.UUIDSerializer;

/**
 * Plans and summaries for each kind of key under each base, and a description of what this build
 * makes of them. A release writes both, and every later build must give the same description.
 */
final class StoredPlans {
  private static final int PARTITIONS = 5;
  private static final int ROUTED = 120;
  private static final String TOPIC = "stored";

  /** A key spec, its serializer, and its nth key. */
  private record Keys<K>(String name, String spec, Serializer<K> serializer, IntFunction<K> key) {
    byte[] bytes(int n) {
      return serializer.serialize(TOPIC, key.apply(n));
    }
  }

  /** The base is a hash's name, or {@code range}. */
  private record Case(Keys<?> keys, String base, int variant) {
    String name() {
      return keys.name + "-" + base;
    }

    Strategy strategy() {
      Strategy strategy =
          base.equals("range")
              ? Strategy.range(PARTITIONS)
              : Strategy.hash(PARTITIONS).withHash(KeyHash.named(base));
      strategy = strategy.withKey(keys.spec);
      return switch (variant % 4) {
        case 0 -> strategy.withHotKeys(HotKeys.SPREAD).withSubKey("value.order bigint");
        case 1 -> strategy.withHotKeys(HotKeys.ISOLATE);
        case 2 -> strategy.withHotKeys(HotKeys.SPREAD);
        default -> strategy;
      };
    }
  }

  private static final List<Keys<?>> KEYS =
      List.of(
          new Keys<>("bytes", "@bytes", new StringSerializer(), StoredPlans::word),
          new Keys<>("string", "word string", new StringSerializer(), StoredPlans::word),
          new Keys<>("int", "id int desc", new IntegerSerializer(), n -> n * 0x9e3779b9),
          new Keys<>("bigint", "id bigint", new LongSerializer(), n -> n * 0x9e3779b97f4a7c15L),
          new Keys<>(
              "double",
              "x double",
              new DoubleSerializer(),
              n -> n % 31 == 30 ? Double.NEGATIVE_INFINITY : (n - 40) / 8.0),
          new Keys<>(
              "uuid",
              "id uuid",
              new UUIDSerializer(),
              n -> UUID.nameUUIDFromBytes(word(n).getBytes(UTF_8))),
          new Keys<>("value", "value.user string", new StringSerializer(), StoredPlans::word),
          new Keys<>(
              "columns",
              "tenant string nulls last, day date desc, price decimal(9,2), at timestamp",
              new StringSerializer(),
              n ->
                  "{\"tenant\":%s,\"day\":\"%s\",\"price\":%d.25,\"at\":\"%s\"}"
                      .formatted(
                          n % 9 == 8 ? null : "\"t" + n % 3 + "\"",
                          LocalDate.ofEpochDay(n % 7),
                          n % 5,
                          Instant.ofEpochMilli(n * 1001L))));

  private StoredPlans() {}

  static void write(Path folder) throws IOException {
    for (Case each : cases()) {
      Strategy strategy = each.strategy();
      KeyReader reader = KeyReader.of(strategy.keySpec(), Decoding.NONE);
      KeySummary summary = strategy.newSummary();
      // One summary has too many keys to be exact.
      int keys = each.name().equals("string-range") ? 40_000 : ROUTED / 2;
      for (int n = 0; n < keys; n++) {
        Key key = reader.read(TOPIC, null, each.keys.bytes(n), null, value(n, 0));
        summary.add(key, 1 + (n < 4 ? keys >> (2 * n) : 0), 10 + n % 90);
      }
      Files.write(folder.resolve(each.name() + ".summary"), summary.toBytes());
      Files.writeString(folder.resolve(each.name() + ".json"), strategy.plan(summary).toJson());
    }
  }

  static List<String> describe(Path folder) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Case each : cases()) {
      Plan plan = Plan.read(folder.resolve(each.name() + ".json"));
      KeySummary summary =
          each.strategy().readSummary(Files.readAllBytes(folder.resolve(each.name() + ".summary")));
      Decoding producer = Decoding.NONE.withKeySerializer(each.keys.serializer.getClass());
      lines.add(each.name() + " from objects: " + placements(plan, producer, each.keys, true));
      lines.add(each.name() + " from bytes: " + placements(plan, Decoding.NONE, each.keys, false));
      for (Weight weight : List.of(Weight.RECORDS, Weight.BYTES)) {
        lines.add(
            "%s weighs %d, in %d keys: loads %s, heaviest %s"
                .formatted(
                    each.name(),
                    summary.total(weight),
                    summary.distinctKeys(),
                    Arrays.stream(summary.loads(plan, weight)).mapToObj(Math::round).toList(),
                    summary.heaviest(weight, 3).stream()
                        .map(
                            k ->
                                plan.router().partitionsOf(k.key())
                                    + " "
                                    + k.atLeast()
                                    + ".."
                                    + k.atMost())
                        .toList()));
      }
    }
    return lines;
  }

  /** Each record's partition; all that it may get, if its key is dealt in turn. */
  private static String placements(Plan plan, Decoding decoding, Keys<?> keys, boolean objects) {
    Router router = plan.router(decoding);
    KeyReader reader = KeyReader.of(plan.keySpec(), decoding);
    List<String> placements = new ArrayList<>();
    for (int i = -1; i < ROUTED + 20; i++) {
      int n = i < ROUTED ? i : 0;
      Object key = objects && n >= 0 ? keys.key.apply(n) : null;
      byte[] bytes = n >= 0 ? keys.bytes(n) : null;
      byte[] value = value(n, i);
      List<Integer> allowed = router.partitionsOf(reader.read(TOPIC, key, bytes, null, value));
      int partition = router.partition(TOPIC, key, bytes, null, value);
      boolean inTurn = plan.subKey() == null || (bytes == null && plan.dealsKeyless());
      placements.add(
          inTurn && allowed.contains(partition)
              ? allowed.stream().map(String::valueOf).collect(joining("|"))
              : String.valueOf(partition));
    }
    return String.join(" ", placements);
  }

  private static List<Case> cases() {
    List<Case> cases = new ArrayList<>();
    for (Keys<?> keys : KEYS) {
      int variant = KEYS.indexOf(keys);
      for (String base : List.of("range", "kafka", "sql", "rdd", "pyspark", "pyspark-3.10")) {
        // These hashes have no answer for such keys.
        boolean refused =
            keys.name.equals("columns")
                ? !List.of("range", "sql").contains(base)
                : keys.name.equals("bytes") && base.equals("rdd");
        if (!refused) {
          cases.add(new Case(keys, base, variant++));
        }
      }
    }
    return cases;
  }

  private static String word(int n) {
    return List.of("key-", "é", "😀", "https://example.org/a/long/path/").get(n % 4) + n;
  }

  private static byte[] value(int user, int order) {
    return "{\"user\":\"u%d\",\"order\":%d}".formatted(user, order).getBytes(UTF_8);
  }
}
