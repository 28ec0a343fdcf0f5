package io.evenkeel.key.internals;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.internals.Json;
import io.evenkeel.internals.registry.Framing;
import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.KeyException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads bytes as plans of format 1 do, which state no format: a lone column is the scalar that
 * Kafka's serializer writes, unless the bytes are JSON with such a field. Those plans place keys
 * alike forever, so what this could misread it can only refuse.
 */
final class UnstatedFormat implements PartDecoder {
  private final List<Column> columns;
  private final Column first;
  private final boolean scalar;
  private final boolean nested;
  private final boolean namesFields;
  private final NumeralGuard numerals = new NumeralGuard();

  /** {@code lone} says whether there is one column, which the record key itself may fill. */
  UnstatedFormat(List<Column> columns, boolean lone) {
    this.columns = columns;
    this.first = columns.get(0);
    DataType type = first.type();
    this.nested = lone && type != null && type.isNested();
    this.scalar = lone && !nested;
    this.namesFields = columns.stream().anyMatch(column -> !column.path().isEmpty());
  }

  @Override
  public @Nullable Object fromBytes(byte[] bytes) {
    if (!scalar) {
      return requireJson(bytes);
    }
    Json.Members object = namesFields ? objectIn(bytes) : null;
    // Taking the whole text for a misspelt field would scatter the keys that share that field.
    boolean whole =
        object == null
            || (!holdsColumns(object) && (object.byName().isEmpty() || first.name().equals("key")));
    return whole ? scalar(bytes) : JsonRecords.holding(columns, object);
  }

  @Override
  public @Nullable Object fromText(String text, byte @Nullable [] serialized) {
    if (!nested && !(namesFields && text.stripLeading().startsWith("{"))) {
      return text;
    } else if (!scalar) {
      return requireJson(text.getBytes(UTF_8));
    }
    Json.Members object = objectIn(text.getBytes(UTF_8));
    return object != null && holdsColumns(object) ? JsonRecords.holding(columns, object) : text;
  }

  private boolean holdsColumns(Json.Members object) {
    return JsonRecords.hasAny(object, columns) || ConnectEnvelope.wraps(object, columns);
  }

  private static Json.@Nullable Members objectIn(byte[] bytes) {
    try {
      return Json.isBraced(bytes) && Json.parseRecord(bytes) instanceof Json.Members object
          ? object
          : null;
    } catch (IllegalArgumentException notJson) {
      return null;
    }
  }

  private @Nullable Object requireJson(byte[] bytes) {
    refuseFramed(bytes);
    Object json;
    try {
      json = Json.parseRecord(bytes);
    } catch (IllegalArgumentException e) {
      throw new KeyException(
          "Column %s expects a record, but found bytes that are not JSON. %s"
              .formatted(first.name(), remedy()),
          e);
    }
    return JsonRecords.holding(columns, json);
  }

  private Object scalar(byte[] bytes) {
    DataType type = first.type();
    if (DataType.BINARY.equals(type)) {
      return bytes;
    } else if (type != null
        && Serialized.hasSerializer(type)
        && bytes.length == Serialized.width(type)) {
      if (!numerals.admits(bytes)) {
        throw new KeyException(
            "Column %s expects %s, and these %d bytes are one both as text and in binary. Set %s to text, or to kafka, which places them as before."
                .formatted(
                    first.name(), type, bytes.length, Deserializers.formatSetting(first.source())));
      }
      return FixedWidth.toJava(type, Serialized.bits(bytes));
    }
    refuseFramed(bytes);
    if (type == null) {
      throw Serialized.untyped(first);
    } else if (Serialized.hasSerializer(type)) {
      throw new KeyException(
          "Column %s expects %s in %d bytes, but found %d bytes. %s"
              .formatted(first.name(), type, Serialized.width(type), bytes.length, remedy()));
    }
    // Kafka writes a UUID as text, and has no serializer for dates, times and decimals.
    return TextBytes.value(first, bytes);
  }

  private void refuseFramed(byte[] bytes) {
    if (Framing.rulesOutText(bytes)) {
      throw new KeyException(
          "Column %s expects %s, but found %d bytes that start as a schema registry's framing does. %s To place by the frame's own bytes, declare the column binary."
              .formatted(
                  first.name(), Objects.toString(first.type(), "a type"), bytes.length, remedy()));
    }
  }

  private String remedy() {
    return "State their format (%s), or name a deserializer (%s)."
        .formatted(
            Deserializers.formatSetting(first.source()),
            Deserializers.classSetting(first.source()));
  }
}
