package io.evenkeel.protobuf.internals;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.evenkeel.key.DataType;
import io.evenkeel.key.internals.Logical;
import io.evenkeel.key.internals.Unset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Maps Protobuf's values as Spark's {@code from_protobuf} does with {@code emit.default.values}: an
 * enum is its name, an unsigned number has the bits of a signed one, and a field is null only if it
 * has presence and is not set.
 */
final class ProtobufValues {
  private ProtobufValues() {}

  static @Nullable FieldDescriptor fieldNamed(Descriptor type, String name) {
    FieldDescriptor exact = type.findFieldByName(name);
    return exact != null
        ? exact
        : type.getFields().stream()
            .filter(field -> field.getJsonName().equals(name))
            .findFirst()
            .orElse(null);
  }

  static Object read(Message message, FieldDescriptor field) {
    Object value = message.getField(field);
    if (field.isMapField()) {
      Map<String, Object> entries = new LinkedHashMap<>();
      for (Object entry : (List<?>) value) {
        List<FieldDescriptor> pair = field.getMessageType().getFields();
        entries.put(
            ((Message) entry).getField(pair.get(0)).toString(),
            of(((Message) entry).getField(pair.get(1))));
      }
      return entries;
    } else if (value instanceof List<?> elements) {
      return elements.stream().map(ProtobufValues::of).toList();
    }
    return isNullable(field) && !message.hasField(field) ? new Unset(of(value)) : of(value);
  }

  static boolean isNullable(FieldDescriptor field) {
    return field.hasPresence() && !field.hasDefaultValue();
  }

  /** One value as protobuf-java holds it, in the form that a key reader takes. */
  static Object of(Object value) {
    if (value instanceof ByteString bytes) {
      return bytes.toByteArray();
    } else if (value instanceof EnumValueDescriptor constant) {
      return constant.getName();
    } else if (value instanceof Message message) {
      WellKnown known = WellKnown.of(message.getDescriptorForType());
      if (known != null) {
        List<FieldDescriptor> fields = message.getDescriptorForType().getFields();
        return new Logical(
            message,
            () -> known.value(fields.stream().map(field -> of(message.getField(field))).toArray()),
            false);
      }
    }
    return value;
  }

  /** Null if Spark could not hash it: it holds a map or itself. */
  static @Nullable DataType structOf(Descriptor message, Set<Descriptor> enclosing) {
    if (!enclosing.add(message)) {
      return null;
    }
    List<DataType.Field> fields = new ArrayList<>();
    for (FieldDescriptor field : message.getFields()) {
      DataType type = field.isMapField() ? null : typeOf(field, enclosing);
      if (type == null) {
        return null;
      }
      fields.add(
          new DataType.Field(field.getName(), field.isRepeated() ? DataType.array(type) : type));
    }
    enclosing.remove(message);
    return DataType.struct(fields);
  }

  private static @Nullable DataType typeOf(FieldDescriptor field, Set<Descriptor> enclosing) {
    return switch (field.getJavaType()) {
      case BOOLEAN -> DataType.BOOLEAN;
      case INT -> DataType.INT;
      case LONG -> DataType.BIGINT;
      case FLOAT -> DataType.FLOAT;
      case DOUBLE -> DataType.DOUBLE;
      case STRING, ENUM -> DataType.STRING;
      case BYTE_STRING -> DataType.BINARY;
      case MESSAGE ->
          WellKnown.of(field.getMessageType()) == WellKnown.TIMESTAMP
              ? DataType.TIMESTAMP
              : structOf(field.getMessageType(), enclosing);
    };
  }
}
