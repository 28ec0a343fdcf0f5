package io.evenkeel.avro.internals;

import static java.time.ZoneOffset.UTC;

import io.evenkeel.key.DataType;
import io.evenkeel.key.internals.ConnectTypes;
import io.evenkeel.key.internals.FixedWidth;
import io.evenkeel.key.internals.Serialized;
import io.evenkeel.key.internals.TypedValue;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/**
 * Maps Avro's values as Spark's {@code from_avro} would once they were written.
 *
 * <p>The schema decides, not the Java class. A logical type may come raw or converted, an {@code
 * Integer} may sit in a long field, and an {@code Instant} may be finer than its field: each gives
 * the value that its bytes would.
 */
final class ApacheValues {
  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final GenericData UNIONS = ApacheAvro.converting(new SpecificData());

  /** Turns one schema's values into what a {@code RecordFormat} returns. */
  interface Mapping {
    Object read(Object datum);

    default @Nullable Object readNullable(@Nullable Object datum) {
      return datum == null ? null : read(datum);
    }
  }

  private ApacheValues() {}

  static Mapping of(Schema schema, ApacheTypes types) {
    Mapping plain = plain(schema, types);
    String name = schema.getProp(ApacheTypes.CONNECT_NAME);
    if (name == null) {
      return plain;
    }
    Map<?, ?> parameters =
        schema.getObjectProp("connect.parameters") instanceof Map<?, ?> map ? map : Map.of();
    UnaryOperator<Object> logical =
        ConnectTypes.of(name, key -> Objects.toString(parameters.get(key), null));
    return datum -> logical.apply(plain.read(datum));
  }

  @SuppressWarnings("EnumOrdinal") // A generated enum lists its constants in the schema's order.
  private static Mapping plain(Schema schema, ApacheTypes types) {
    DataType type = types.of(schema);
    return switch (schema.getType()) {
      case NULL, BOOLEAN, RECORD -> datum -> datum;
      case INT, LONG -> integer(schema, type);
      case FLOAT -> datum -> datum instanceof Float ? datum : (Object) number(datum).floatValue();
      case DOUBLE -> ApacheValues::toDouble;
      case STRING -> ApacheValues::string;
      case ENUM ->
          // A constant may be spelt otherwise than its symbol.
          datum ->
              datum instanceof Enum<?> constant
                  ? schema.getEnumSymbols().get(constant.ordinal())
                  : datum.toString();
      case BYTES, FIXED -> DataType.BINARY.equals(type) ? ApacheValues::bytes : decimal(type);
      case ARRAY -> array(type, of(schema.getElementType(), types));
      case MAP -> map(of(schema.getValueType(), types));
      case UNION -> union(schema, type, types);
    };
  }

  private static Mapping integer(Schema schema, @Nullable DataType type) {
    long nanosPerUnit = nanosPerUnit(schema);
    if (DataType.INT.equals(type)) {
      return datum -> datum instanceof Integer ? datum : (Object) (int) raw(datum, nanosPerUnit);
    } else if (type == null || DataType.BIGINT.equals(type)) {
      return datum -> datum instanceof Long ? datum : (Object) raw(datum, nanosPerUnit);
    }
    // Spark counts dates in days, times in nanoseconds and timestamps in microseconds.
    long factor =
        switch (type.kind()) {
          case DATE -> 1;
          case TIME -> nanosPerUnit;
          default -> nanosPerUnit / 1000;
        };
    return datum -> new TypedValue(type, Math.multiplyExact(raw(datum, nanosPerUnit), factor));
  }

  /** The number that Avro writes for this value. */
  private static long raw(Object datum, long nanosPerUnit) {
    if (datum instanceof Number number) {
      return number.longValue();
    } else if (datum instanceof LocalDate date) {
      return date.toEpochDay();
    } else if (datum instanceof LocalTime time) {
      return time.toNanoOfDay() / nanosPerUnit;
    } else if (datum instanceof LocalDateTime local) {
      return raw(local.toInstant(UTC), nanosPerUnit);
    } else if (datum instanceof Instant instant) {
      return FixedWidth.sinceEpoch(
          instant.getEpochSecond(), instant.getNano(), NANOS_PER_SECOND / nanosPerUnit);
    }
    throw unexpected(datum);
  }

  private static Object toDouble(Object datum) {
    return datum instanceof Double ? datum : (Object) number(datum).doubleValue();
  }

  private static Number number(Object datum) {
    if (datum instanceof Number number) {
      return number;
    }
    throw unexpected(datum);
  }

  private static Object string(Object datum) {
    // Copied, because readers reuse a Utf8's array.
    return datum instanceof Utf8 text
        ? new TypedValue(DataType.STRING, Arrays.copyOf(text.getBytes(), text.getByteLength()))
        : datum.toString();
  }

  static byte[] bytes(Object datum) {
    byte[] bytes = Serialized.bytesOf(datum, null);
    if (bytes != null) {
      return bytes;
    } else if (datum instanceof GenericFixed fixed) {
      return fixed.bytes().clone();

    } else if (datum instanceof UUID id) {
      return ByteBuffer.allocate(2 * Long.BYTES)
          .putLong(id.getMostSignificantBits())
          .putLong(id.getLeastSignificantBits())
          .array();
    }
    throw unexpected(datum);
  }

  private static Mapping decimal(@Nullable DataType type) {
    return datum -> {
      if (type == null) {
        throw new IllegalArgumentException("Spark has no decimal of more than 38 digits.");
      }
      return new TypedValue(
          type,
          datum instanceof BigDecimal converted
              ? converted.setScale(type.scale(), RoundingMode.UNNECESSARY)
              : new BigDecimal(new BigInteger(bytes(datum)), type.scale()));
    };
  }

  private static Mapping array(@Nullable DataType type, Mapping element) {
    return datum -> {
      List<@Nullable Object> elements = new ArrayList<>();
      for (Object item : (Collection<?>) datum) {
        elements.add(element.readNullable(item));
      }
      return type == null ? elements : new TypedValue(type, elements);
    };
  }

  private static Mapping map(Mapping value) {
    return datum -> {
      Map<String, @Nullable Object> entries = new LinkedHashMap<>();
      ((Map<?, ?>) datum).forEach((k, v) -> entries.put(String.valueOf(k), value.readNullable(v)));
      return entries;
    };
  }

  private static Mapping union(Schema schema, @Nullable DataType type, ApacheTypes types) {
    List<Schema> branches = ApacheTypes.branches(schema);
    List<Mapping> mappings = branches.stream().map(branch -> of(branch, types)).toList();
    DataType wide = ApacheTypes.widened(branches);
    if (branches.size() == 1) {
      return mappings.get(0);
    } else if (DataType.DOUBLE.equals(wide)) {
      return ApacheValues::toDouble;
    }
    return datum -> {
      if (wide != null && datum instanceof Number number) {
        return number.longValue();
      }
      Schema taken = schema.getTypes().get(UNIONS.resolveUnion(schema, datum));
      if (wide != null) {
        return raw(datum, nanosPerUnit(taken));
      }
      Map<String, @Nullable Object> members = new LinkedHashMap<>();
      for (int i = 0; i < branches.size(); i++) {
        boolean set = branches.get(i).getFullName().equals(taken.getFullName());
        members.put(ApacheTypes.member(i), set ? mappings.get(i).read(datum) : null);
      }
      return type == null ? members : new TypedValue(type, members);
    };
  }

  private static long nanosPerUnit(Schema schema) {
    String logical = ApacheTypes.logicalName(schema);
    if (logical.endsWith("millis")) {
      return 1_000_000;
    }
    return logical.endsWith("micros") ? 1000 : 1;
  }

  private static IllegalArgumentException unexpected(Object datum) {
    return new IllegalArgumentException(
        "a " + datum.getClass().getName() + " does not fit its schema.");
  }
}
