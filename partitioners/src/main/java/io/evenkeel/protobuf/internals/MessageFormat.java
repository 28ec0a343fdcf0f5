package io.evenkeel.protobuf.internals;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.evenkeel.key.DataType;
import io.evenkeel.key.internals.RecordFormat;
import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the fields of messages by their names in the {@code .proto}, or by their JSON names. */
final class MessageFormat implements RecordFormat {
  @Override
  public List<String> fieldNames(Object record) {
    return ((Message) record)
        .getDescriptorForType().getFields().stream().map(FieldDescriptor::getName).toList();
  }

  @Override
  public @Nullable Object field(Object record, String name) {
    Accessor accessor = accessor(record, name);
    return accessor == null ? MISSING : accessor.read(record);
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Descriptors are compared by identity.
  public @Nullable Accessor accessor(Object example, String name) {
    FieldDescriptor field =
        ProtobufValues.fieldNamed(((Message) example).getDescriptorForType(), name);
    if (field == null) {
      return null;
    }
    return record ->
        ((Message) record).getDescriptorForType() == field.getContainingType()
            ? ProtobufValues.read((Message) record, field)
            : MISSING;
  }

  @Override
  public @Nullable DataType typeOf(Object record) {
    return ProtobufValues.structOf(((Message) record).getDescriptorForType(), new HashSet<>());
  }
}
