package io.evenkeel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.debezium.data.SpecialValueDecimal;
import io.debezium.data.Uuid;
import io.debezium.data.VariableScaleDecimal;
import io.debezium.jdbc.JdbcValueConverters.DecimalMode;
import io.debezium.time.IsoDate;
import io.debezium.time.IsoTime;
import io.debezium.time.IsoTimestamp;
import io.debezium.time.MicroTime;
import io.debezium.time.MicroTimestamp;
import io.debezium.time.NanoTime;
import io.debezium.time.NanoTimestamp;
import io.debezium.time.Time;
import io.debezium.time.Timestamp;
import io.debezium.time.ZonedTimestamp;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Format;
import io.evenkeel.key.Formats;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Debezium's own classes make the values, and Connect's own converter writes them. */
class LogicalTypesTest {
  private static final LocalDateTime LOCAL = LocalDateTime.parse("1969-03-04T05:06:07.123");
  private static final Instant INSTANT = LOCAL.toInstant(ZoneOffset.UTC);
  private static final LocalDate DATE = LOCAL.toLocalDate();
  private static final LocalTime TIME = LOCAL.toLocalTime();
  private static final BigDecimal PRICE = new BigDecimal("-12.34");
  private static final UUID ID = new UUID(1, 2);

  @SuppressWarnings("JavaUtilDate") // Connect's own.
  static Stream<Arguments> types() {
    Duration ofDay = Duration.ofNanos(TIME.toNanoOfDay());
    return Stream.of(
        arguments(
            org.apache.kafka.connect.data.Date.SCHEMA,
            Date.from(DATE.atStartOfDay().toInstant(ZoneOffset.UTC)),
            "date",
            DATE),
        arguments(
            org.apache.kafka.connect.data.Time.SCHEMA, new Date(ofDay.toMillis()), "time", TIME),
        arguments(
            org.apache.kafka.connect.data.Timestamp.SCHEMA,
            Date.from(INSTANT),
            "timestamp",
            INSTANT),
        arguments(Decimal.schema(2), PRICE, "decimal(38,2)", PRICE),
        arguments(
            SpecialValueDecimal.builder(DecimalMode.PRECISE, 9, 2).build(),
            PRICE,
            "decimal(9,2)",
            PRICE),
        arguments(
            VariableScaleDecimal.schema(),
            VariableScaleDecimal.fromLogical(VariableScaleDecimal.schema(), PRICE),
            "decimal(38,18)",
            PRICE),
        arguments(
            io.debezium.time.Date.schema(),
            io.debezium.time.Date.toEpochDay(DATE, null),
            "date",
            DATE),
        arguments(Time.schema(), Time.toMilliOfDay(ofDay, false), "time", TIME),
        arguments(MicroTime.schema(), MicroTime.toMicroOfDay(ofDay, false), "time", TIME),
        arguments(NanoTime.schema(), NanoTime.toNanoOfDay(ofDay, false), "time", TIME),
        arguments(Timestamp.schema(), Timestamp.toEpochMillis(LOCAL, null), "timestamp_ntz", LOCAL),
        arguments(
            MicroTimestamp.schema(),
            MicroTimestamp.toEpochMicros(LOCAL, null),
            "timestamp_ntz",
            LOCAL),
        arguments(
            NanoTimestamp.schema(),
            NanoTimestamp.toEpochNanos(LOCAL, null),
            "timestamp_ntz",
            LOCAL),
        arguments(
            ZonedTimestamp.schema(),
            ZonedTimestamp.toIsoString(INSTANT.atOffset(ZoneOffset.ofHours(2)), null),
            "timestamp",
            INSTANT),
        arguments(IsoDate.schema(), IsoDate.toIsoString(DATE, null), "date", DATE),
        arguments(IsoTime.schema(), IsoTime.toIsoString(ofDay, false), "time", TIME),
        arguments(
            IsoTimestamp.schema(), IsoTimestamp.toIsoString(LOCAL, null), "timestamp_ntz", LOCAL),
        arguments(Uuid.schema(), ID.toString(), "uuid", ID));
  }

  @ParameterizedTest
  @MethodSource("types")
  void aLogicalTypeGivesTheColumnOfTheValueThatItStandsFor(
      Schema schema, Object stored, String type, Object meant) {
    Key expected = Key.of(KeySpec.parse("k " + type), meant);

    assertThat(read("k", Formats.ofKey(Format.JSON), schema, stored)).isEqualTo(expected);
    assertThat(read("k " + type, Formats.NONE, schema, stored)).isEqualTo(expected);
  }

  @Test
  void aColumnThatReadTheStoredNumberStillDoes() {
    assertThat(read("k", Formats.NONE, Timestamp.schema(), 1234L)).hasToString("1234");
    assertThat(read("k bigint", Formats.ofKey(Format.JSON), Timestamp.schema(), Long.MAX_VALUE))
        .hasToString(String.valueOf(Long.MAX_VALUE));
    assertThat(read("k timestamp", Formats.NONE, Timestamp.schema(), 1234L))
        .hasToString("1970-01-01T00:00:01.234Z");
  }

  private static Key read(String spec, Formats formats, Schema schema, Object stored) {
    Schema key = SchemaBuilder.struct().field("k", schema).build();
    try (JsonConverter converter = new JsonConverter()) {
      converter.configure(Map.of(), true);
      byte[] bytes = converter.fromConnectData("t", key, new Struct(key).put("k", stored));
      return KeyReader.of(KeySpec.parse(spec), Decoding.NONE.withFormats(formats))
          .read("t", null, bytes, null, null);
    }
  }
}
