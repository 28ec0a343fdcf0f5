package io.evenkeel.key.internals;

import io.evenkeel.internals.Json;
import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.KeyException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The type that Spark gives a Java value, for columns that declare none. */
final class Inference {
  static final DataType BIG_DECIMAL = DataType.decimal(38, 18);
  static final DataType BIG_INTEGER = DataType.decimal(38, 0);
  private static final int MAX_NESTING = 32;

  private Inference() {}

  static DataType typeOf(Column column, Object value, int nesting) {
    if (value instanceof String || value instanceof Cells.Text || value instanceof Json.Text) {
      return DataType.STRING;
    } else if (value instanceof TypedValue typed) {
      return typed.type();
    } else if (value instanceof Logical logical) {
      return typeOf(column, logical.under(null, false), nesting);
    }
    DataType fixed = fixedWidthType(value);
    if (fixed != null) {
      return fixed;
    }
    RecordFormat format = Records.formatOf(value);
    DataType known = format == null ? null : format.typeOf(value);
    if (known != null) {
      return known;
    } else if (value instanceof UUID) {
      return DataType.UUID;
    } else if (value instanceof BigDecimal) {
      return BIG_DECIMAL;
    } else if (value instanceof BigInteger) {
      return BIG_INTEGER;
    } else if (value instanceof CharSequence
        || value instanceof Character
        || value instanceof Enum<?>) {
      return DataType.STRING;
    } else if (Serialized.bytesOf(value, null) != null) {
      return DataType.BINARY;
    } else if (nesting == MAX_NESTING) {
      throw cannotType(column, value, "it nests more than " + MAX_NESTING + " deep");
    }
    List<?> elements = Values.elements(value);
    return elements != null ? array(column, elements, nesting) : struct(column, value, nesting);
  }

  /** The type of a boolean, number, date or time; null for anything else. */
  static @Nullable DataType fixedWidthType(Object value) {
    if (value instanceof Long) {
      return DataType.BIGINT;
    } else if (value instanceof Integer) {
      return DataType.INT;
    } else if (value instanceof Double) {
      return DataType.DOUBLE;
    } else if (value instanceof Float) {
      return DataType.FLOAT;
    } else if (value instanceof Short) {
      return DataType.SMALLINT;
    } else if (value instanceof Byte) {
      return DataType.TINYINT;
    } else if (value instanceof Boolean) {
      return DataType.BOOLEAN;
    } else if (value instanceof LocalDate || value instanceof java.sql.Date) {
      return DataType.DATE;
    } else if (value instanceof LocalTime) {
      return DataType.TIME;
    } else if (value instanceof LocalDateTime) {
      return DataType.TIMESTAMP_NTZ;
    } else if (value instanceof Instant
        || value instanceof Date
        || value instanceof OffsetDateTime
        || value instanceof ZonedDateTime) {
      return DataType.TIMESTAMP;
    }
    return null;
  }

  private static DataType array(Column column, List<?> elements, int nesting) {
    for (Object element : elements) {
      Object value = Records.unwrap(element);
      if (value != null) {
        return DataType.array(typeOf(column, value, nesting + 1));
      }
    }
    // Nulls hash alike under every type.
    return DataType.array(DataType.STRING);
  }

  private static DataType struct(Column column, Object record, int nesting) {
    RecordFormat format = Records.formatOf(record);
    if (format == null) {
      throw cannotType(column, record, "no one Spark type matches it" + notByHashCode(record));
    }
    if (record instanceof Map<?, ?>
        || record instanceof Json.Members
        || (format instanceof ObjectFormat object && !object.isOrdered())) {
      throw cannotType(column, record, "its fields are in no fixed order" + notByHashCode(record));
    }
    List<DataType.Field> fields = new ArrayList<>();
    for (String name : format.fieldNames(record)) {
      Object value = Records.field(record, name, column);
      DataType type = value == null ? DataType.STRING : typeOf(column, value, nesting + 1);
      fields.add(new DataType.Field(name, type));
    }
    return DataType.struct(fields);
  }

  private static String notByHashCode(Object value) {
    return value instanceof Json.Members || value instanceof Json.Numeral
        ? ""
        : ", and its hashCode may differ between JVMs";
  }

  private static KeyException cannotType(Column column, Object value, String reason) {
    return new KeyException(
        ("Column %s has no type, and %s does not give one: %s. Name the columns and their types"
                + " in the key spec.")
            .formatted(column.name(), Values.describe(value), reason));
  }
}
