package io.evenkeel.benchmarks.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.cli.source.BundledFiles;
import io.evenkeel.key.KeySpec;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.LongSerializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** One kind of key: records to plan from, and others of the same kind to route. */
final class Keys {
  static final int ROUTED = 32_768;

  private static final int SAMPLED = 300_000;

  /** A key of two columns. */
  public record Departure(String origin, Instant date) {}

  final String name;
  final KeySpec spec;
  final List<Object> sampled;
  final Object[] objects;
  final byte[][] bytes;
  final Class<?> serializer;

  private Keys(String name, String spec, Supplier<Object> source) {
    this.name = name;
    this.spec = KeySpec.parse(spec);
    this.sampled = Stream.generate(source).limit(SAMPLED).toList();
    this.objects = Stream.generate(source).limit(ROUTED).toArray();
    this.bytes = Arrays.stream(objects).map(Keys::serialize).toArray(byte[][]::new);
    this.serializer = objects[0] instanceof Long ? LongSerializer.class : StringSerializer.class;
  }

  /** The scalar keys of one of these kinds. */
  static Keys scalars(String kind) {
    Random random = new Random(1);
    Supplier<String> words = asOftenAsCounted("/kjv-word-counts.csv", random);
    Supplier<?> source =
        switch (kind) {
          case "longs" -> random::nextLong;
          case "words" -> words;
          case "airports" -> asOftenAsCounted("/flight-origins.csv", random);
          case "uuids" -> () -> new UUID(random.nextLong(), random.nextLong()).toString();
          case "urls" ->
              () ->
                  "https://shop.example.org/%s/%s/item-%d"
                      .formatted(words.get(), words.get(), random.nextInt(1_000_000));
          default -> throw new IllegalArgumentException("There are no keys of the kind " + kind);
        };
    return new Keys(kind, kind.equals("longs") ? "k bigint" : "k string", source::get);
  }

  static Keys departures() {
    Random random = new Random(2);
    Supplier<String> origins = asOftenAsCounted("/flight-origins.csv", random);
    Instant start = Instant.parse("2001-01-01T00:00:00Z");
    return new Keys(
        "two columns",
        "origin string, date timestamp",
        () -> new Departure(origins.get(), start.plusSeconds(60L * random.nextInt(260_000))));
  }

  /** Each routed key in another form. */
  Object[] map(Function<Object, Object> form) {
    return Arrays.stream(objects).map(form).toArray();
  }

  private static byte[] serialize(Object key) {
    try (LongSerializer longs = new LongSerializer()) {
      return key instanceof Long number
          ? longs.serialize("", number)
          : key.toString().getBytes(UTF_8);
    }
  }

  /** Each key is a string of its own, as it would be if it had just arrived. */
  private static Supplier<String> asOftenAsCounted(String resource, Random random) {
    List<String[]> rows =
        BundledFiles.text(Keys.class, resource).lines().skip(1).map(l -> l.split(",", -1)).toList();
    long[] ends = rows.stream().mapToLong(row -> Long.parseLong(row[1])).toArray();
    Arrays.parallelPrefix(ends, Long::sum);
    return () -> {
      int found = Arrays.binarySearch(ends, 1 + random.nextLong(ends[ends.length - 1]));
      return String.valueOf(rows.get(found < 0 ? ~found : found)[0].toCharArray());
    };
  }
}
