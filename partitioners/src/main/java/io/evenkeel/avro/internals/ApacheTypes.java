package io.evenkeel.avro.internals;

import io.evenkeel.key.DataType;
import io.evenkeel.key.internals.ConnectTypes;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** The type that Spark's {@code from_avro} gives a schema. Not thread-safe. */
final class ApacheTypes {
  /** The property in which Connect's converter keeps the name of a schema. */
  static final String CONNECT_NAME = "connect.name";

  /** A record's type is null while its fields are looked at, which is what recursion finds. */
  private final IdentityHashMap<Schema, @Nullable DataType> records = new IdentityHashMap<>();

  /** Null if Spark could not hash it: it holds a map, itself, or too wide a decimal. */
  @Nullable DataType of(Schema schema) {
    return switch (schema.getType()) {
      case BOOLEAN -> DataType.BOOLEAN;
      case INT -> logicalName(schema).equals("date") ? DataType.DATE : DataType.INT;
      case LONG -> ofLong(schema);
      case FLOAT -> DataType.FLOAT;
      case DOUBLE -> DataType.DOUBLE;
      // Nulls hash and sort alike under every type.
      case STRING, ENUM, NULL -> DataType.STRING;
      case BYTES, FIXED -> ofBytes(schema);
      case ARRAY -> {
        DataType element = of(schema.getElementType());
        yield element == null ? null : DataType.array(element);
      }
      case RECORD -> ofRecord(schema);
      case UNION -> ofUnion(schema);
      case MAP -> null;
    };
  }

  /** The name of the schema's logical type; empty if it has no valid one. */
  static String logicalName(Schema schema) {
    LogicalType logical = LogicalTypes.fromSchemaIgnoreInvalid(schema);
    return logical == null ? "" : logical.getName();
  }

  static List<Schema> branches(Schema union) {
    return union.getTypes().stream().filter(type -> type.getType() != Schema.Type.NULL).toList();
  }

  /** The wider of int and long, or of float and double, if the branches are such a pair. */
  static @Nullable DataType widened(List<Schema> branches) {
    Set<Schema.Type> types = branches.stream().map(Schema::getType).collect(Collectors.toSet());
    if (types.equals(Set.of(Schema.Type.INT, Schema.Type.LONG))) {
      return DataType.BIGINT;
    }
    return types.equals(Set.of(Schema.Type.FLOAT, Schema.Type.DOUBLE)) ? DataType.DOUBLE : null;
  }

  /** The name of a branch in the struct that stands for its union. */
  static String member(int branch) {
    return "member" + branch;
  }

  private static DataType ofLong(Schema schema) {
    return switch (logicalName(schema)) {
      case "timestamp-millis", "timestamp-micros" -> DataType.TIMESTAMP;
      case "local-timestamp-millis", "local-timestamp-micros" -> DataType.TIMESTAMP_NTZ;
      case "time-micros" -> DataType.TIME;
      default -> DataType.BIGINT;
    };
  }

  private static @Nullable DataType ofBytes(Schema schema) {
    if (LogicalTypes.fromSchemaIgnoreInvalid(schema) instanceof LogicalTypes.Decimal decimal) {
      // Connect's converter writes 64 for a precision that it was not told.
      int precision =
          ConnectTypes.DECIMAL.equals(schema.getProp(CONNECT_NAME))
              ? Math.min(decimal.getPrecision(), DataType.MAX_PRECISION)
              : decimal.getPrecision();
      return Math.max(precision, decimal.getScale()) > DataType.MAX_PRECISION
          ? null
          : DataType.decimal(precision, decimal.getScale());
    }
    return DataType.BINARY;
  }

  private @Nullable DataType ofRecord(Schema schema) {
    if (!records.containsKey(schema)) {
      records.put(schema, null);
      List<DataType.Field> fields = new ArrayList<>();
      for (Schema.Field field : schema.getFields()) {
        DataType type = of(field.schema());
        if (type == null) {
          return null;
        }
        fields.add(new DataType.Field(field.name(), type));
      }
      records.put(schema, DataType.struct(fields));
    }
    return records.get(schema);
  }

  private @Nullable DataType ofUnion(Schema schema) {
    List<Schema> branches = branches(schema);
    if (branches.size() == 1) {
      return of(branches.get(0));
    }
    DataType wide = widened(branches);
    if (wide != null) {
      return wide;
    }
    List<DataType.Field> members = new ArrayList<>();
    for (Schema branch : branches) {
      DataType type = of(branch);
      if (type == null) {
        return null;
      }
      members.add(new DataType.Field(member(members.size()), type));
    }
    return DataType.struct(members);
  }
}
