package io.evenkeel.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** Iceberg's own library is the oracle. */
class IcebergTest {
  private final Random random = new Random(13);

  @Test
  void theHashIsIcebergsBucketOfEveryTypeThatItHas() {
    compare("int", Types.IntegerType.get(), random::nextInt, value -> value);
    compare(
        "smallint", Types.IntegerType.get(), () -> (int) (short) random.nextInt(), value -> value);
    compare("bigint", Types.LongType.get(), random::nextLong, value -> value);
    compare(
        "date",
        Types.DateType.get(),
        () -> random.nextInt(-100_000, 100_000),
        days -> LocalDate.ofEpochDay(days));
    compare(
        "time",
        Types.TimeType.get(),
        () -> random.nextLong(86_400_000_000L),
        micros -> LocalTime.ofNanoOfDay(micros * 1000));
    compare(
        "timestamp",
        Types.TimestampType.withZone(),
        () -> random.nextLong() >> 8,
        IcebergTest::instant);
    compare(
        "timestamp_ntz",
        Types.TimestampType.withoutZone(),
        () -> random.nextLong() >> 8,
        micros -> LocalDateTime.ofInstant(instant(micros), ZoneOffset.UTC));
    compare(
        "decimal(38,3)",
        Types.DecimalType.of(38, 3),
        () ->
            new BigDecimal(
                new BigInteger(random.nextInt(120), random).subtract(BigInteger.valueOf(200)), 3),
        value -> value);
    compare(
        "uuid",
        Types.UUIDType.get(),
        () -> new UUID(random.nextLong(), random.nextLong()),
        value -> value);
    compare("string", Types.StringType.get(), this::text, value -> value);
    compare(
        "binary",
        Types.BinaryType.get(),
        () -> ByteBuffer.wrap(text().getBytes(UTF_8)),
        ByteBuffer::array);
  }

  @Test
  void whatIcebergCannotBucketIsRefused() {
    assertThatThrownBy(() -> Plan.hash(KeyHash.ICEBERG, KeySpec.parse("a int, b int"), 4))
        .hasMessageContaining("one scalar column");
    assertThatThrownBy(
            () ->
                Plan.hash(KeyHash.ICEBERG, KeySpec.WHOLE_KEY, 4)
                    .router()
                    .partition("t", 1.5, null, null, null))
        .hasMessageContaining("no buckets of double");
  }

  private <T> void compare(String type, Type theirs, Supplier<T> values, Function<T, Object> ours) {
    for (int buckets : List.of(1, 12, 997)) {
      Function<T, Integer> bucket = Transforms.<T>bucket(buckets).bind(theirs);
      Router router = Plan.hash(KeyHash.ICEBERG, KeySpec.parse("k " + type), buckets).router();
      for (int i = 0; i < 5000; i++) {
        T value = values.get();
        assertThat(router.partition("t", ours.apply(value), null, null, null))
            .as("%s %s", type, value)
            .isEqualTo(bucket.apply(value))
            .isEqualTo(router.partition(Key.of(router.plan().keySpec(), ours.apply(value))));
      }
    }
  }

  private String text() {
    return random
        .ints(random.nextInt(12), 0, 4)
        .mapToObj(i -> List.of("a", "é", "～", "😀").get(i))
        .collect(Collectors.joining());
  }

  private static Instant instant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }
}
