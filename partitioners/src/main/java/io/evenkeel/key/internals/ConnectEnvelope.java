package io.evenkeel.key.internals;

import io.evenkeel.internals.Json;
import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.KeyException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The {@code {"schema": ..., "payload": ...}} that Connect's JSON converter writes by default. The
 * schema types the payload, in which a timestamp is only a number and a decimal is Base64.
 */
final class ConnectEnvelope {
  private static final Set<String> FIELDS = Set.of("schema", "payload");
  private static final String LOGICAL = "org.apache.kafka.connect.data.";

  private ConnectEnvelope() {}

  /** Whether this is an envelope, and the columns are not its own fields. */
  static boolean wraps(Json.Members json, List<Column> columns) {
    Object schema = json.byName().get("schema");
    return json.byName().keySet().equals(FIELDS)
        && (schema == null || !text(schema, "type").isEmpty())
        && !JsonRecords.hasAny(json, columns);
  }

  static @Nullable Object payload(Json.Members envelope) {
    try {
      return typed(envelope.byName().get("schema"), envelope.byName().get("payload"));
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new KeyException(
          "The payload of a Connect envelope does not fit its schema: "
              + Values.clip(String.valueOf(e.getMessage()), 100),
          e);
    }
  }

  /** The value with the types that a schema in Connect's JSON form gives it. */
  static @Nullable Object typed(@Nullable Object schema, @Nullable Object value) {
    Object stored = stored(schema, value);
    return stored == null
        ? null
        : ConnectTypes.of(
                text(schema, "name"), name -> Json.text(Json.member(schema, "parameters"), name))
            .apply(stored);
  }

  private static @Nullable Object stored(@Nullable Object schema, @Nullable Object value) {
    String type = text(schema, "type");
    if (value instanceof Json.Members object
        && Json.member(schema, "fields") instanceof List<?> all) {
      Map<String, @Nullable Object> fields = new LinkedHashMap<>(object.byName());
      for (Object field : all) {
        fields.computeIfPresent(text(field, "field"), (name, part) -> typed(field, part));
      }
      return new Json.Members(fields);
    } else if (value instanceof List<?> elements && type.equals("array")) {
      List<@Nullable Object> items = new ArrayList<>();
      elements.forEach(element -> items.add(typed(Json.member(schema, "items"), element)));
      return items;
    } else if (value instanceof Json.Numeral number) {
      return number(text(schema, "name"), type, number);
    } else if (value instanceof Json.Text base64 && type.equals("bytes")) {
      byte[] bytes = Base64.getDecoder().decode(base64.text());
      if (text(schema, "name").equals(LOGICAL + "Decimal")) {
        int scale = Integer.parseInt(text(Json.member(schema, "parameters"), "scale"));
        return new BigDecimal(new BigInteger(bytes), scale);
      }
      return new TypedValue(DataType.BINARY, bytes);
    }
    return value;
  }

  private static Object number(String name, String type, Json.Numeral number) {
    String digits = number.text();
    return switch (name.startsWith(LOGICAL) ? name.substring(LOGICAL.length()) : type) {
      case "Date" -> new TypedValue(DataType.DATE, (long) Integer.parseInt(digits));
      case "Time" -> LocalTime.MIDNIGHT.plusNanos(Integer.parseInt(digits) * 1_000_000L);
      case "Timestamp" -> Instant.ofEpochMilli(Long.parseLong(digits));
      case "Decimal" -> new BigDecimal(digits);
      case "int8" -> Byte.valueOf(digits);
      case "int16" -> Short.valueOf(digits);
      case "int32" -> Integer.valueOf(digits);
      case "int64" -> Long.valueOf(digits);
      case "float" -> Float.valueOf(digits);
      case "double" -> Double.valueOf(digits);
      default -> number;
    };
  }

  private static String text(@Nullable Object json, String name) {
    return Objects.requireNonNullElse(Json.text(json, name), "");
  }
}
