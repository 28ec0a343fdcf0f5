package io.evenkeel.parity;

import io.evenkeel.key.DataType;
import io.evenkeel.key.KeySpec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Stream;

/** Seeded Java values of every type. About one in five is null or otherwise awkward. */
final class RandomValues {
  static final List<String> SCALAR_TYPES =
      List.of(
          "boolean",
          "tinyint",
          "smallint",
          "int",
          "bigint",
          "float",
          "double",
          "decimal(9,2)",
          "decimal(18,4)",
          "decimal(19,4)",
          "decimal(38,0)",
          "decimal(38,18)",
          "string",
          "binary",
          "uuid",
          "date",
          "time",
          "timestamp",
          "timestamp_ntz");

  private static final long[] INTEGERS = {
    0,
    1,
    -1,
    127,
    -128,
    32_767,
    -32_768,
    Integer.MAX_VALUE,
    Integer.MIN_VALUE,
    1L << 31,
    1L << 32,
    Long.MAX_VALUE,
    Long.MIN_VALUE
  };
  private static final double[] REALS = {
    0.0,
    -0.0,
    1,
    -1,
    0.5,
    0.1,
    0x1p31,
    -0x1p31,
    0x1p63,
    -0x1p63,
    0x1p40 + 1,
    Double.NaN,
    Double.longBitsToDouble(0xfff8_0000_0000_0001L),
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY,
    Double.MAX_VALUE,
    Double.MIN_VALUE,
    Float.MAX_VALUE,
    -Float.MIN_VALUE
  };
  private static final String[] TEXTS = {
    "",
    " ",
    "a",
    "a\0",
    "a\0b",
    "\0",
    "A",
    "é",
    "\uff5e",
    "😀",
    "\ud800",
    "?",
    "{}",
    "a ",
    "abcdefgh"
  };
  private static final int[] TOP_CODE_POINTS = {2, 0x80, 0x80, 0x800, 0x10000, 0x110000};
  private static final byte[] EDGE_BYTES = {0, 0, 1, 0x7f, -0x80, -1};

  private final SplittableRandom random;

  RandomValues(long seed) {
    this.random = new SplittableRandom(seed);
  }

  /** The key of this number: the same in Spark's tasks as in the test. */
  static Object[] key(KeySpec spec, long id) {
    RandomValues values = new RandomValues(id * 1_000_003 + spec.columns().size());
    return spec.columns().stream().map(column -> values.orNull(column.type())).toArray();
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  Object orNull(DataType type) {
    return below(20) == 0 ? null : of(type);
  }

  Object of(DataType type) {
    boolean awkward = below(7) == 0;
    return switch (type.kind()) {
      case BOOLEAN -> random.nextBoolean();
      case TINYINT -> (byte) integer(awkward);
      case SMALLINT -> (short) integer(awkward);
      case INT -> (int) integer(awkward);
      case BIGINT -> integer(awkward);
      case FLOAT -> awkward ? (float) real(true) : Float.intBitsToFloat(random.nextInt());
      case DOUBLE -> real(awkward);
      case DECIMAL -> decimal(type, awkward);
      case STRING -> awkward ? TEXTS[below(TEXTS.length)] : text();
      case BINARY -> binary(awkward);
      case UUID -> new UUID(integer(awkward), integer(awkward));
      case DATE -> LocalDate.ofEpochDay((Integer) of(DataType.INT));
      case TIME -> LocalTime.ofNanoOfDay(Math.floorMod(integer(awkward), 86_400_000_000L) * 1000);
      case TIMESTAMP -> instant(awkward);
      case TIMESTAMP_NTZ -> LocalDateTime.ofInstant(instant(awkward), ZoneOffset.UTC);
      case ARRAY -> Stream.generate(() -> orNull(type.typeAt(0))).limit(below(4)).toList();
      case STRUCT -> {
        Map<String, Object> fields = new HashMap<>();
        type.fields().forEach(field -> fields.put(field.name(), orNull(field.type())));
        yield fields;
      }
    };
  }

  private long integer(boolean awkward) {
    return awkward ? INTEGERS[below(INTEGERS.length)] : random.nextLong() >> below(56);
  }

  private double real(boolean awkward) {
    if (awkward) {
      return REALS[below(REALS.length)];
    }
    return below(4) == 0 ? integer(false) / 4.0 : Double.longBitsToDouble(random.nextLong());
  }

  /** With nanoseconds, which Spark drops. */
  private Instant instant(boolean awkward) {
    return Instant.EPOCH.plus(integer(awkward) / 1000, ChronoUnit.MILLIS).plusNanos(below(800_000));
  }

  /** The extremes, or a number with fewer or more digits after the point than the type has. */
  private BigDecimal decimal(DataType type, boolean awkward) {
    BigInteger largest = BigInteger.TEN.pow(type.precision()).subtract(BigInteger.ONE);
    if (awkward) {
      return new BigDecimal(largest.multiply(BigInteger.valueOf(below(3) - 1)), type.scale());
    }
    byte[] digits = new byte[1 + below(16)];
    random.nextBytes(digits);
    BigInteger unscaled = new BigInteger(digits).remainder(largest.divide(BigInteger.TEN));
    return new BigDecimal(unscaled, type.scale() + below(3) - 1);
  }

  private String text() {
    int top = TOP_CODE_POINTS[below(TOP_CODE_POINTS.length)];
    StringBuilder text = new StringBuilder(below(4) == 0 ? "shared/prefix/" : "");
    random.ints(below(14), 0, top).forEach(text::appendCodePoint);
    return text.toString();
  }

  private byte[] binary(boolean awkward) {
    byte[] bytes = new byte[below(awkward ? 4 : 20)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = awkward ? EDGE_BYTES[below(EDGE_BYTES.length)] : (byte) random.nextInt();
    }
    return bytes;
  }
}
