package io.evenkeel.avro.internals;

import io.evenkeel.internals.registry.FrameReader;
import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.internals.Projection;
import io.evenkeel.key.internals.Records;
import io.evenkeel.key.internals.TypedValue;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.DatumReader;
import org.jspecify.annotations.Nullable;

/** Reads from a record's body the fields that some columns start with, and skips the others. */
final class ApacheColumns implements FrameReader.BodyReader {
  private interface FieldReader {
    @Nullable Object read(ApacheDecoder in) throws IOException;
  }

  private final FieldReader[] readers;

  /** For each field, the columns that start with it. */
  private final int[][] targets;

  private final int columns;

  private ApacheColumns(Schema record, List<String> wanted, List<Column> all) {
    ApacheTypes types = new ApacheTypes();
    columns = wanted.size();
    readers = new FieldReader[record.getFields().size()];
    targets = new int[readers.length][];
    for (Schema.Field field : record.getFields()) {
      int at = field.pos();
      targets[at] =
          IntStream.range(0, columns).filter(i -> wanted.get(i).equals(field.name())).toArray();
      readers[at] =
          targets[at].length == 0
              ? skipping(field.schema())
              : reading(
                  field.schema(),
                  types,
                  Arrays.stream(targets[at]).mapToObj(all::get).allMatch(Projection::takesUtf8));
    }
  }

  /** Empty unless the schema is a record that has a field for each column. */
  static Optional<FrameReader.BodyReader> of(Schema schema, List<Column> columns) {
    if (schema.getType() != Schema.Type.RECORD) {
      return Optional.empty();
    }
    List<String> names = schema.getFields().stream().map(Schema.Field::name).toList();
    return Records.firstFields(names, columns)
        .map(wanted -> new ApacheColumns(schema, wanted, columns));
  }

  @Override
  public Object read(byte[] frame, int offset) throws IOException {
    ApacheDecoder in = new ApacheDecoder(frame, offset);
    @Nullable Object[] fields = new Object[columns];
    for (int i = 0; i < readers.length; i++) {
      Object value = readers[i].read(in);
      for (int column : targets[i]) {
        fields[column] = value;
      }
    }
    in.requireEnd();
    return new Projection(fields);
  }

  private static FieldReader skipping(Schema schema) {
    return in -> {
      GenericDatumReader.skip(schema, in);
      return null;
    };
  }

  private static FieldReader reading(Schema schema, ApacheTypes types, boolean asUtf8) {
    ApacheValues.Mapping mapping = ApacheValues.of(schema, types);
    Schema.Type type = schema.getType();
    if (type == Schema.Type.STRING && schema.getProp(ApacheTypes.CONNECT_NAME) == null) {
      return asUtf8 ? ApacheDecoder::sized : in -> new TypedValue(DataType.STRING, in.sized());
    } else if (type == Schema.Type.LONG) {
      return in -> mapping.read(in.readLong());
    } else if (type == Schema.Type.INT) {
      return in -> mapping.read(in.readInt());
    } else if (type == Schema.Type.UNION && ApacheTypes.branches(schema).size() == 1) {
      FieldReader[] branches =
          schema.getTypes().stream()
              .map(branch -> reading(branch, types, asUtf8))
              .toArray(FieldReader[]::new);
      return in -> branches[in.readIndex()].read(in);
    }
    DatumReader<Object> generic = ApacheAvro.generic(schema, new GenericData());
    return in -> mapping.readNullable(generic.read(null, in));
  }
}
