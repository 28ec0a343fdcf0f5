package io.evenkeel.key.internals;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.KeySpec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The logical types of Kafka Connect and Debezium, by the names of their schemas. */
public final class ConnectTypes {
  public static final String DECIMAL = "org.apache.kafka.connect.data.Decimal";

  private static final String DEBEZIUM = "io.debezium.";
  private static final Column FIELD = KeySpec.WHOLE_KEY.columns().get(0);

  private ConnectTypes() {}

  /**
   * What turns a stored value of this schema into a {@link Logical} one. It leaves the values of
   * other schemas as they are.
   *
   * @param parameters the schema's, by name
   */
  public static UnaryOperator<Object> of(
      String name, Function<String, @Nullable String> parameters) {
    UnaryOperator<Object> meaning =
        name.equals(DECIMAL) ? stored -> decimal(stored, parameters) : meaningOf(name);
    return meaning == null
        ? stored -> stored
        : stored ->
            new Logical(stored, () -> isTyped(stored) ? stored : meaning.apply(stored), true);
  }

  private static @Nullable UnaryOperator<Object> meaningOf(String name) {
    return switch (name) {
      case DEBEZIUM + "time.Date" -> days -> LocalDate.ofEpochDay(number(days));
      case "org.apache.kafka.connect.data.Time", DEBEZIUM + "time.Time" -> time(ChronoUnit.MILLIS);
      case DEBEZIUM + "time.MicroTime" -> time(ChronoUnit.MICROS);
      case DEBEZIUM + "time.NanoTime" -> time(ChronoUnit.NANOS);
      case DEBEZIUM + "time.Timestamp" -> local(ChronoUnit.MILLIS);
      case DEBEZIUM + "time.MicroTimestamp" -> local(ChronoUnit.MICROS);
      case DEBEZIUM + "time.NanoTimestamp" -> local(ChronoUnit.NANOS);
      case DEBEZIUM + "time.ZonedTimestamp" -> spelt(DataType.TIMESTAMP);
      case DEBEZIUM + "time.IsoTimestamp" -> spelt(DataType.TIMESTAMP_NTZ);
      case DEBEZIUM + "time.IsoDate" ->
          text -> LocalDate.parse(text(text), DateTimeFormatter.ISO_DATE);
      case DEBEZIUM + "time.IsoTime" ->
          text -> LocalTime.parse(text(text), DateTimeFormatter.ISO_TIME);
      case DEBEZIUM + "data.Uuid" -> spelt(DataType.UUID);
      case DEBEZIUM + "data.VariableScaleDecimal" -> ConnectTypes::variableScale;
      default -> null;
    };
  }

  /** Whether the carrier's own schema has said as much already. */
  private static boolean isTyped(Object stored) {
    return stored instanceof LocalTime
        || (stored instanceof TypedValue typed && Values.isWrittenAsText(typed.type()));
  }

  private static UnaryOperator<Object> time(ChronoUnit unit) {
    return count -> LocalTime.ofNanoOfDay(Duration.of(number(count), unit).toNanos());
  }

  private static UnaryOperator<Object> local(ChronoUnit unit) {
    return count ->
        LocalDateTime.ofInstant(Instant.EPOCH.plus(number(count), unit), ZoneOffset.UTC);
  }

  private static UnaryOperator<Object> spelt(DataType type) {
    return text -> new TypedValue(type, new Cells.Text(text(text)));
  }

  private static Object decimal(Object stored, Function<String, @Nullable String> parameters) {
    int scale = Integer.parseInt(String.valueOf(parameters.apply("scale")));
    int precision =
        Integer.parseInt(
            Objects.requireNonNullElse(parameters.apply("connect.decimal.precision"), "0"));
    return typed(
        stored instanceof BigDecimal decimal ? decimal : new BigDecimal(unscaled(stored), scale),
        precision,
        scale);
  }

  /** A decimal as Connect writes it, with a precision of 0 if that is not known. */
  public static Object decimal(byte[] unscaled, int precision, int scale) {
    return typed(new BigDecimal(new BigInteger(unscaled), scale), precision, scale);
  }

  private static Object typed(BigDecimal number, int precision, int scale) {
    int digits =
        precision < 1 ? DataType.MAX_PRECISION : Math.min(precision, DataType.MAX_PRECISION);
    return scale < 0 || scale > digits
        ? number
        : new TypedValue(DataType.decimal(digits, scale), number);
  }

  private static Object variableScale(Object struct) {
    return new BigDecimal(
        unscaled(member(struct, "value")), Math.toIntExact(number(member(struct, "scale"))));
  }

  private static Object member(Object struct, String name) {
    Object member = Records.field(struct, name, FIELD);
    if (member == null) {
      throw new IllegalArgumentException("it has no " + name);
    }
    return member;
  }

  private static BigInteger unscaled(Object bytes) {
    return new BigInteger((byte[]) Values.store(FIELD, DataType.BINARY, bytes));
  }

  private static long number(Object stored) {
    return Values.bits(FIELD, DataType.BIGINT, stored);
  }

  private static String text(Object stored) {
    return new String(Values.bytes(Values.store(FIELD, DataType.STRING, stored)), UTF_8);
  }
}
