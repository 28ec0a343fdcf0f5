package io.evenkeel.plan;

import static java.util.stream.Collectors.joining;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Column;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded plans, and awkward keys that often fall on or beside their bounds. */
final class RandomPlans {
  private static final List<String> TYPES =
      List.of(
          "string",
          "string",
          "binary",
          "bigint",
          "int",
          "double",
          "float",
          "boolean",
          "date",
          "timestamp",
          "uuid",
          "decimal(12,2)",
          "decimal(30,4)");
  private static final List<String> PIECES =
      List.of(
          "a", "b", "\0", "é", "\uD83D\uDE00", "\uFF5E", "abcdefg", "https://example.org/", "\"");

  private final Random random;

  RandomPlans(long seed) {
    random = new Random(seed);
  }

  Plan plan() {
    return plan(spec());
  }

  Plan plan(KeySpec spec) {
    int partitions = 1 + random.nextInt(random.nextBoolean() ? 8 : 300);
    Plan plan = new Plan(spec, partitions, base(spec, partitions), List.of(), null);
    for (int rules = random.nextInt(12); rules > 0; rules--) {
      Key key = key(spec);
      int first = random.nextInt(partitions);
      plan =
          plan.withRule(
              first > 0 && random.nextBoolean()
                  ? new Rule(
                      key,
                      Rule.Kind.SPREAD,
                      List.of(first, 0),
                      List.of(1 + random.nextInt(3), 1),
                      random.nextBoolean())
                  : Rule.pin(key, first));
    }
    return plan;
  }

  Key key(KeySpec spec) {
    return Key.of(spec, values(spec));
  }

  Object[] values(KeySpec spec) {
    return spec.columns().stream().map(this::value).toArray();
  }

  private KeySpec spec() {
    return KeySpec.parse(
        IntStream.range(0, random.nextInt(3) > 0 ? 1 : 2 + random.nextInt(2))
            .mapToObj(
                i ->
                    "c%d %s %s nulls %s"
                        .formatted(
                            i,
                            pick(TYPES),
                            pick(List.of("asc", "desc")),
                            pick(List.of("first", "last"))))
            .collect(joining(", ")));
  }

  private Base base(KeySpec spec, int partitions) {
    if (random.nextInt(3) > 0) {
      List<Key> bounds =
          Stream.generate(() -> key(spec))
              .limit(random.nextInt(partitions))
              .collect(Collectors.toCollection(ArrayList::new));
      Collections.sort(bounds);
      return new Base.Range(bounds);
    }
    List<KeyHash> hashes = new ArrayList<>(List.of(KeyHash.SQL));
    if (spec.columns().size() == 1) {
      hashes.add(KeyHash.KAFKA);
    }
    if (!spec.toString().contains("binary")) {
      hashes.add(KeyHash.RDD);
    }
    return new Base.Hash(
        pick(hashes), random.ints(1 + random.nextInt(500), 0, partitions).boxed().toList());
  }

  private Object value(Column column) {
    if (random.nextInt(20) == 0) {
      return null;
    }
    long number =
        pick(
            List.of(
                random.nextLong(),
                random.nextLong() >> random.nextInt(64),
                (long) random.nextInt(20) - 10,
                pick(List.of(Long.MIN_VALUE, Long.MAX_VALUE, Long.MIN_VALUE + 1))));
    double real =
        pick(
            List.of(
                number / 8.0,
                random.nextGaussian(),
                pick(List.of(0.0, -0.0, Double.NaN, Double.NEGATIVE_INFINITY, Double.MIN_VALUE))));
    return switch (column.type().kind()) {
      case STRING ->
          Stream.generate(() -> pick(PIECES)).limit(random.nextInt(6)).collect(joining());
      case BINARY -> bytes();
      case BIGINT -> number;
      case INT -> (int) number;
      case DOUBLE -> real;
      case FLOAT -> (float) real;
      case BOOLEAN -> random.nextBoolean();
      case DATE -> LocalDate.ofEpochDay(number >> 32);
      case TIMESTAMP -> Instant.ofEpochMilli(number / 1000);
      case UUID -> new UUID(number, random.nextInt(3) - 1);
      default -> BigDecimal.valueOf(number % 1_000_000_000, 2);
    };
  }

  private byte[] bytes() {
    byte[] bytes = new byte[random.nextInt(random.nextBoolean() ? 5 : 20)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = random.nextInt(3) > 0 ? 0 : pick(List.of(1, 0x7F, 0x80, 0xFF)).byteValue();
    }
    return bytes;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
