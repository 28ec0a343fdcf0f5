package io.evenkeel.key.internals;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.internals.Json;
import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.DataType.Kind;
import io.evenkeel.key.KeyException;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Turns whatever carried a value into its stored form.
 *
 * <p>A fixed-width value is a {@link Long} of {@link FixedWidth}'s bits. A string is a {@link
 * String} or its UTF-8 {@code byte[]}, whichever came. Binary is a {@code byte[]}, a UUID a {@link
 * UUID}, a decimal a {@link BigDecimal}, and a struct or an array an {@code Object[]} of stored
 * values.
 */
public final class Values {
  private static final int QUOTED_LENGTH = 60;
  private static final Set<String> NOT_FINITE =
      Set.of("NaN", "Infinity", "+Infinity", "-Infinity", "INF", "+INF", "-INF");

  private Values() {}

  /** The column's declared type, or else the value's own. */
  public static DataType typeOf(Column column, Object value) {
    DataType declared = column.type();
    return declared != null ? declared : Inference.typeOf(column, value, 0);
  }

  /** The stored form of a value of this type, which is the column's or that of a part of it. */
  public static Object store(Column column, DataType type, Object value) {
    if (value instanceof TypedValue typed) {
      return storeTyped(column, type, typed);
    } else if ((value instanceof byte[] || value instanceof String) && type.kind() == Kind.STRING) {
      return value;
    } else if (type.isFixedWidth() && (value instanceof Number || value instanceof Instant)) {
      return FixedWidth.bits(column, type, value);
    }
    return convert(column, type, value);
  }

  /** As {@link #store} for a fixed-width type, without boxing the usual values. */
  public static long bits(Column column, DataType type, Object value) {
    return value instanceof Number || value instanceof Instant
        ? FixedWidth.bits(column, type, value)
        : (Long) store(column, type, value);
  }

  /** Kept apart from the common cases, so that those are small enough to inline. */
  private static Object convert(Column column, DataType type, Object value) {
    if (value instanceof Logical logical) {
      return store(column, type, logical.under(type, false));
    } else if (value instanceof Json.Text text) {
      return store(column, type, fromJson(column, type, text.text()));
    } else if (value instanceof Cells.Text cell) {
      return store(column, type, Cells.parse(column, type, cell.text()));
    } else if (value instanceof Json.Numeral number && isNumeric(type)) {
      return store(column, type, Cells.parse(column, type, number.text()));
    } else if (isWrittenAsText(type) && value instanceof CharSequence text) {
      return store(column, type, Cells.parse(column, type, text.toString()));
    } else if (type.isFixedWidth()) {
      return FixedWidth.bits(column, type, value);
    }
    Object stored =
        switch (type.kind()) {
          case STRING -> string(value);
          case BINARY -> Serialized.bytesOf(value, null);
          case UUID -> uuid(value);
          case DECIMAL -> decimal(column, type, value);
          case ARRAY -> array(column, type, value);
          default -> struct(column, type, value);
        };
    if (stored == null) {
      throw mismatch(column, type, value);
    }
    return stored;
  }

  private static Object storeTyped(Column column, DataType type, TypedValue typed) {
    DataType own = typed.type();
    Object value = typed.value();
    if (value instanceof Long bits && own.isFixedWidth()) {
      return own.kind() == type.kind() ? bits : store(column, type, FixedWidth.toJava(own, bits));
    } else if (value instanceof byte[] utf8 && own.kind() == Kind.STRING) {
      return type.kind() == Kind.STRING ? utf8 : store(column, type, new String(utf8, UTF_8));
    }
    return store(column, type, value);
  }

  /** JSON has only strings for binary, in Base64, and for the numbers that are not finite. */
  private static Object fromJson(Column column, DataType type, String text) {
    if (type.kind() == Kind.BINARY) {
      try {
        return Base64.getDecoder().decode(text);
      } catch (IllegalArgumentException e) {
        throw mismatch(column, "binary in Base64", text);
      }
    }
    boolean floating = type.kind() == Kind.FLOAT || type.kind() == Kind.DOUBLE;
    return floating && NOT_FINITE.contains(text) ? new Cells.Text(text) : text;
  }

  /** A stored string, UUID or binary value as bytes: UTF-8 text for the first two. */
  public static byte[] bytes(Object stored) {
    return stored instanceof byte[] bytes ? bytes : stored.toString().getBytes(UTF_8);
  }

  /** A stored decimal's digits at the column's scale. */
  public static BigInteger unscaled(DataType type, BigDecimal stored) {
    return stored.setScale(type.scale(), RoundingMode.HALF_UP).unscaledValue();
  }

  /**
   * A number that orders fixed-width values as Spark SQL does: -0.0 equals 0.0, and NaN is last.
   */
  public static long rank(DataType type, long bits) {
    Kind kind = type.kind();
    if (kind != Kind.DOUBLE && kind != Kind.FLOAT) {
      return bits;
    }
    long sign = bits >> 63;
    long magnitude = bits & (kind == Kind.DOUBLE ? Long.MAX_VALUE : Integer.MAX_VALUE);
    return (magnitude ^ sign) - sign;
  }

  /** The inverse of {@link #rank}. */
  public static long unrank(DataType type, long rank) {
    return switch (type.kind()) {
      case DOUBLE -> rank < 0 ? -rank | Long.MIN_VALUE : rank;
      case FLOAT -> rank < 0 ? -rank | Integer.MIN_VALUE : rank;
      default -> rank;
    };
  }

  /** The elements of a list or a Java array; null for anything else. */
  static @Nullable List<?> elements(Object value) {
    if (value instanceof List<?> list) {
      return list;
    } else if (!value.getClass().isArray()) {
      return null;
    }
    List<@Nullable Object> elements = new ArrayList<>();
    for (int i = 0; i < Array.getLength(value); i++) {
      elements.add(Array.get(value, i));
    }
    return elements;
  }

  static KeyException mismatch(Column column, Object expected, Object found) {
    return new KeyException(
        "Column %s expects %s, but found %s. Change the key spec or the key."
            .formatted(column.name(), expected, describe(found)));
  }

  /** What a value is, for an error message. */
  static String describe(Object value) {
    if (value instanceof byte[] bytes) {
      return bytes.length + " bytes";
    } else if (value instanceof Json.Numeral number) {
      return "the JSON number " + clip(number.text());
    } else if (value instanceof Json.Text text) {
      return "the JSON string \"" + clip(text.text()) + "\"";
    } else if (value instanceof Json.Members) {
      return "a JSON object";
    } else if (value instanceof TypedValue typed) {
      return typed.type().toString();
    } else if (value instanceof String text) {
      return "string \"" + clip(text) + "\" (java.lang.String)";
    }
    DataType type = Inference.fixedWidthType(value);
    String javaType = value.getClass().getTypeName();
    if (type != null) {
      return type + " " + value + " (" + javaType + ")";
    }
    return value instanceof Number ? clip(value.toString()) + " (" + javaType + ")" : javaType;
  }

  /** The start of a user's text, with no control characters, for an error message. */
  public static String clip(String text, int length) {
    String start = text.length() > length ? text.substring(0, length) + "..." : text;
    return start.replaceAll("\\p{Cc}", "?");
  }

  private static String clip(String text) {
    return clip(text, QUOTED_LENGTH);
  }

  private static boolean isNumeric(DataType type) {
    return type.kind() == Kind.DECIMAL
        || (Serialized.hasSerializer(type) && type.kind() != Kind.BOOLEAN);
  }

  /** Whether JSON, and so many a map, has only a string to carry this type in. */
  static boolean isWrittenAsText(DataType type) {
    return switch (type.kind()) {
      case DATE, TIME, TIMESTAMP, TIMESTAMP_NTZ, DECIMAL, UUID -> true;
      default -> false;
    };
  }

  private static @Nullable Object string(Object value) {
    if (value instanceof String || value instanceof byte[]) {
      return value;
    } else if (value instanceof Enum<?> constant) {
      return constant.name();
    }
    return value instanceof CharSequence || value instanceof UUID || value instanceof Character
        ? value.toString()
        : Serialized.bytesOf(value, null);
  }

  private static @Nullable Object uuid(Object value) {
    if (value instanceof UUID) {
      return value;
    }
    byte[] bytes = Serialized.bytesOf(value, null);
    if (bytes == null || bytes.length != 2 * Long.BYTES) {
      return null;
    }
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return new UUID(halves.getLong(0), halves.getLong(Long.BYTES));
  }

  private static @Nullable BigDecimal decimal(Column column, DataType type, Object value) {
    BigDecimal number;
    if (value instanceof BigDecimal decimal) {
      number = decimal;
    } else if (value instanceof BigInteger integer) {
      number = new BigDecimal(integer);
    } else if (FixedWidth.isInteger(value)) {
      number = BigDecimal.valueOf(((Number) value).longValue());
    } else {
      return null;
    }
    // Rescaling 1e999999999 or its inverse would take minutes, so the magnitude comes first.
    long integerDigits = (long) number.precision() - number.scale();
    boolean vanishes = number.signum() == 0 || integerDigits < -type.scale();
    if (!vanishes && integerDigits > type.precision() - type.scale()) {
      return null;
    }
    BigDecimal rounded =
        (vanishes ? BigDecimal.ZERO : number).setScale(type.scale(), RoundingMode.HALF_UP);
    if (rounded.precision() > type.precision()) {
      return null;
    }
    // Python hashes a number exactly, so one that nobody asked to round keeps its digits.
    return column.type() == null && integerDigits >= -type.scale() ? number : rounded;
  }

  private static @Nullable Object array(Column column, DataType type, Object value) {
    List<?> elements = elements(value);
    if (elements == null) {
      return null;
    }
    @Nullable Object[] stored = new Object[elements.size()];
    int i = 0;
    for (Object element : elements) {
      Object part = Records.unwrap(element);
      stored[i++] = part == null ? null : store(column, type.typeAt(0), part);
    }
    return stored;
  }

  private static @Nullable Object struct(Column column, DataType type, Object value) {
    RecordFormat format = Records.formatOf(value);
    if (format == null) {
      return null;
    }
    @Nullable Object[] stored = new Object[type.fields().size()];
    for (int i = 0; i < stored.length; i++) {
      DataType.Field field = type.fields().get(i);
      stored[i] =
          storeField(column, field.type(), Records.field(format, value, field.name(), column));
    }
    return stored;
  }

  /** The stored form of one unwrapped field of a struct. */
  static @Nullable Object storeField(Column column, DataType type, @Nullable Object field) {
    return field == null
        ? null
        : store(column, type, field instanceof Unset unset ? unset.fallback() : field);
  }
}
