package io.evenkeel.protobuf.internals;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.WireFormat;
import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.internals.Records;
import io.evenkeel.key.internals.TypedValue;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A short cut to some fields of a message's bytes, which makes no message. It answers only where
 * {@link DynamicMessage} would give the same values. Thread-safe.
 */
final class MessageScanner {
  private final FieldDescriptor[] fields;
  private final int[] tags;
  private final @Nullable Object[] defaults;
  private final @Nullable MessageScanner[] nested;
  private final @Nullable WellKnown known;

  private MessageScanner(List<FieldDescriptor> wanted, @Nullable WellKnown known) {
    this.known = known;
    fields = wanted.toArray(FieldDescriptor[]::new);
    tags =
        wanted.stream()
            .mapToInt(field -> (field.getNumber() << 3) | field.getLiteType().getWireType())
            .toArray();
    defaults = new Object[fields.length];
    nested = new MessageScanner[fields.length];
    for (int i = 0; i < fields.length; i++) {
      if (fields[i].getType() == FieldDescriptor.Type.MESSAGE) {
        Descriptor type = fields[i].getMessageType();
        nested[i] =
            WellKnown.of(type) == null
                ? null
                : new MessageScanner(type.getFields(), WellKnown.of(type));
      } else if (!ProtobufValues.isNullable(fields[i])) {
        defaults[i] = ProtobufValues.of(fields[i].getDefaultValue());
      }
    }
  }

  /** Null unless each column starts with a field of its own that holds one value. */
  static @Nullable MessageScanner of(Descriptor type, List<Column> columns) {
    List<String> names = type.getFields().stream().map(FieldDescriptor::getName).toList();
    List<FieldDescriptor> wanted =
        Records.firstFields(names, columns).orElse(List.of()).stream()
            .map(type::findFieldByName)
            .toList();
    boolean simple = !wanted.isEmpty() && Set.copyOf(wanted).size() == wanted.size();
    for (int i = 0; simple && i < wanted.size(); i++) {
      simple = isSimple(wanted.get(i), columns.get(i));
    }
    return simple ? new MessageScanner(wanted, null) : null;
  }

  /** The fields in the order of the columns; null if these bytes must be parsed in full. */
  @Nullable Object @Nullable [] scan(CodedInputStream in) throws IOException {
    @Nullable Object[] values = new Object[tags.length];
    boolean anyFound = in.isAtEnd();
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      int at = 0;
      while (at < tags.length && tags[at] != tag) {
        at++;
      }
      if (at == tags.length) {
        if (!in.skipField(tag)) {
          return null;
        }
      } else if (values[at] != null || (values[at] = read(at, in)) == null) {
        // A field that comes twice may have to be merged.
        return null;
      } else {
        anyFound = true;
      }
    }
    for (int i = 0; i < values.length; i++) {
      values[i] = values[i] == null ? defaults[i] : values[i];
    }
    return anyFound ? values : null;
  }

  private @Nullable Object read(int at, CodedInputStream in) throws IOException {
    FieldDescriptor field = fields[at];
    return switch (field.getType()) {
      case STRING -> new TypedValue(DataType.STRING, in.readByteArray());
      case BYTES -> in.readByteArray();
      case INT64, UINT64 -> in.readInt64();
      case INT32, UINT32 -> in.readInt32();
      case SINT64 -> in.readSInt64();
      case SINT32 -> in.readSInt32();
      case FIXED64, SFIXED64 -> in.readFixed64();
      case FIXED32, SFIXED32 -> in.readFixed32();
      case DOUBLE -> in.readDouble();
      case FLOAT -> in.readFloat();
      case BOOL -> in.readBool();
      case ENUM -> {
        EnumValueDescriptor constant = field.getEnumType().findValueByNumber(in.readEnum());
        yield constant == null ? null : constant.getName();
      }
      case MESSAGE, GROUP -> readMessage(at, in);
    };
  }

  private @Nullable Object readMessage(int at, CodedInputStream in) throws IOException {
    MessageScanner scanner = nested[at];
    if (scanner == null) {
      return DynamicMessage.newBuilder(fields[at].getMessageType())
          .mergeFrom(in.readByteArray())
          .buildPartial();
    }
    int outer = in.pushLimit(in.readRawVarint32());
    @Nullable Object[] parts = scanner.scan(in);
    boolean whole = in.getBytesUntilLimit() == 0;
    in.popLimit(outer);
    return parts == null || !whole ? null : requireNonNull(scanner.known).value(parts);
  }

  private static boolean isSimple(FieldDescriptor field, Column column) {
    DataType type = column.type();
    boolean opensScalar =
        field.getType() == FieldDescriptor.Type.MESSAGE
            && WellKnown.of(field.getMessageType()) != null
            && (column.path().size() > 1 || (type != null && type.isNested()));
    return !field.isRepeated()
        && !opensScalar
        && field.getLiteType() != WireFormat.FieldType.GROUP
        && (field.getContainingOneof() == null || field.getContainingOneof().getFieldCount() == 1);
  }
}
