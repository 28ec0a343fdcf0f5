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
import io.evenkeel.key.internals.Projection;
import io.evenkeel.key.internals.Records;
import io.evenkeel.key.internals.TypedValue;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A short cut to some fields of a message's bytes, which makes no message. It answers only where
 * {@link DynamicMessage} would give the same values. Thread-safe.
 */
final class MessageScanner {
  private final FieldDescriptor[] fields;
  private final FieldDescriptor.Type[] types;
  private final int[] tags;
  private final @Nullable Object[] defaults;
  private final @Nullable MessageScanner[] nested;
  private final @Nullable WellKnown known;

  private MessageScanner(
      List<FieldDescriptor> wanted, IntPredicate takesUtf8, @Nullable WellKnown known) {
    this.known = known;
    fields = wanted.toArray(FieldDescriptor[]::new);
    types = new FieldDescriptor.Type[fields.length];
    tags =
        wanted.stream()
            .mapToInt(field -> (field.getNumber() << 3) | field.getLiteType().getWireType())
            .toArray();
    defaults = new Object[fields.length];
    nested = new MessageScanner[fields.length];
    for (int i = 0; i < fields.length; i++) {
      types[i] =
          fields[i].getType() == FieldDescriptor.Type.STRING && takesUtf8.test(i)
              ? FieldDescriptor.Type.BYTES
              : fields[i].getType();
      if (types[i] == FieldDescriptor.Type.MESSAGE) {
        Descriptor type = fields[i].getMessageType();
        nested[i] =
            WellKnown.of(type) == null
                ? null
                : new MessageScanner(type.getFields(), any -> false, WellKnown.of(type));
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
    return simple
        ? new MessageScanner(wanted, i -> Projection.takesUtf8(columns.get(i)), null)
        : null;
  }

  /** The fields in the order of the columns; null if these bytes must be parsed in full. */
  @Nullable Object @Nullable [] scan(WireCursor in) throws IOException {
    @Nullable Object[] values = new Object[tags.length];
    boolean anyFound = !in.hasMore();
    while (in.hasMore()) {
      int tag = (int) in.varint();
      int at = 0;
      while (at < tags.length && tags[at] != tag) {
        at++;
      }
      if (at == tags.length) {
        in.skip(tag);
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
    return anyFound && !in.failed() ? values : null;
  }

  private @Nullable Object read(int at, WireCursor in) throws IOException {
    return switch (types[at]) {
      case STRING -> new TypedValue(DataType.STRING, in.bytes());
      case BYTES -> in.bytes();
      case INT64, UINT64 -> in.varint();
      case INT32, UINT32 -> (int) in.varint();
      case SINT64 -> CodedInputStream.decodeZigZag64(in.varint());
      case SINT32 -> CodedInputStream.decodeZigZag32((int) in.varint());
      case FIXED64, SFIXED64 -> in.fixed64();
      case FIXED32, SFIXED32 -> in.fixed32();
      case DOUBLE -> Double.longBitsToDouble(in.fixed64());
      case FLOAT -> Float.intBitsToFloat(in.fixed32());
      case BOOL -> in.varint() != 0;
      case ENUM -> {
        EnumValueDescriptor constant =
            fields[at].getEnumType().findValueByNumber((int) in.varint());
        yield constant == null ? null : constant.getName();
      }
      case MESSAGE, GROUP -> readMessage(at, in);
    };
  }

  private @Nullable Object readMessage(int at, WireCursor in) throws IOException {
    MessageScanner scanner = nested[at];
    if (scanner == null) {
      return DynamicMessage.newBuilder(fields[at].getMessageType())
          .mergeFrom(in.bytes())
          .buildPartial();
    }
    @Nullable Object[] parts = scanner.scan(in.message());
    return parts == null ? null : requireNonNull(scanner.known).value(parts);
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
