package io.evenkeel.key;

import static java.util.stream.Collectors.joining;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The type of a key column. The names are Spark SQL's, with {@code uuid} added. Immutable. */
public final class DataType {
  /** The sorts of type. */
  public enum Kind {
    BOOLEAN,
    TINYINT,
    SMALLINT,
    INT,
    BIGINT,
    FLOAT,
    DOUBLE,
    DATE,
    TIME,
    TIMESTAMP,
    TIMESTAMP_NTZ,
    DECIMAL,
    STRING,
    BINARY,
    UUID,
    STRUCT,
    ARRAY
  }

  /** A named part of a struct. */
  public record Field(String name, DataType type) {}

  public static final DataType BOOLEAN = new DataType(Kind.BOOLEAN);
  public static final DataType TINYINT = new DataType(Kind.TINYINT);
  public static final DataType SMALLINT = new DataType(Kind.SMALLINT);
  public static final DataType INT = new DataType(Kind.INT);
  public static final DataType BIGINT = new DataType(Kind.BIGINT);
  public static final DataType FLOAT = new DataType(Kind.FLOAT);
  public static final DataType DOUBLE = new DataType(Kind.DOUBLE);
  public static final DataType DATE = new DataType(Kind.DATE);
  public static final DataType TIME = new DataType(Kind.TIME);
  public static final DataType TIMESTAMP = new DataType(Kind.TIMESTAMP);
  public static final DataType TIMESTAMP_NTZ = new DataType(Kind.TIMESTAMP_NTZ);
  public static final DataType STRING = new DataType(Kind.STRING);
  public static final DataType BINARY = new DataType(Kind.BINARY);
  public static final DataType UUID = new DataType(Kind.UUID);

  /** The most digits that a decimal may have. */
  public static final int MAX_PRECISION = 38;

  private final Kind kind;
  private final int precision;
  private final int scale;
  private final List<Field> fields;
  private final boolean fixedWidth;

  private DataType(Kind kind) {
    this(kind, 0, 0, List.of());
  }

  private DataType(Kind kind, int precision, int scale, List<Field> fields) {
    this.kind = kind;
    this.precision = precision;
    this.scale = scale;
    this.fields = fields;
    this.fixedWidth =
        switch (kind) {
          case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE -> true;
          case DATE, TIME, TIMESTAMP, TIMESTAMP_NTZ -> true;
          case DECIMAL, STRING, BINARY, UUID, STRUCT, ARRAY -> false;
        };
  }

  /** A decimal of {@code precision} digits, {@code scale} of them after the point. */
  public static DataType decimal(int precision, int scale) {
    if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
      throw new KeyException(
          "decimal(%d,%d) is not a type: precision runs from 1 to %d, scale from 0 to precision."
              .formatted(precision, scale, MAX_PRECISION));
    }
    return new DataType(Kind.DECIMAL, precision, scale, List.of());
  }

  /** A struct, which can be hashed but not ranged. */
  public static DataType struct(List<Field> fields) {
    Set<String> names = new HashSet<>();
    for (Field field : fields) {
      if (!names.add(field.name())) {
        throw new KeyException(
            "A struct has two fields named " + KeySpecParser.quote(field.name()) + "; keep one.");
      }
    }
    return new DataType(Kind.STRUCT, 0, 0, List.copyOf(fields));
  }

  /** An array, which can be hashed but not ranged. */
  public static DataType array(DataType element) {
    return new DataType(Kind.ARRAY, 0, 0, List.of(new Field("element", element)));
  }

  public Kind kind() {
    return kind;
  }

  /** A decimal's number of digits; 0 for other types. */
  public int precision() {
    return precision;
  }

  /** A decimal's number of digits after the point; 0 for other types. */
  public int scale() {
    return scale;
  }

  /** A struct's fields, or the one that stands for an array's elements; empty for other types. */
  public List<Field> fields() {
    return fields;
  }

  /** The type of the value at this position of a struct or an array. */
  public DataType typeAt(int position) {
    return fields.get(kind == Kind.ARRAY ? 0 : position).type();
  }

  /** Whether 64 bits hold a value: booleans, integers, floating point, dates and times. */
  public boolean isFixedWidth() {
    return fixedWidth;
  }

  /** Whether this is a struct or an array. */
  public boolean isNested() {
    return kind == Kind.STRUCT || kind == Kind.ARRAY;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof DataType that
            && kind == that.kind
            && precision == that.precision
            && scale == that.scale
            && fields.equals(that.fields));
  }

  @Override
  public int hashCode() {
    return Objects.hash(kind.name(), precision, scale, fields);
  }

  /** The type as a key spec spells it. */
  @Override
  public String toString() {
    return switch (kind) {
      case DECIMAL -> "decimal(" + precision + "," + scale + ")";
      case ARRAY -> "array<" + typeAt(0) + ">";
      case STRUCT ->
          fields.stream()
              .map(field -> KeySpecParser.quote(field.name()) + ":" + field.type())
              .collect(joining(",", "struct<", ">"));
      default -> kind.name().toLowerCase(Locale.ROOT);
    };
  }
}
