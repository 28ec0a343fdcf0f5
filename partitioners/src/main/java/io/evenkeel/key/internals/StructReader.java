package io.evenkeel.key.internals;

import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.KeySpec;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a whole key that is a record of a class or a schema, such as Avro's. Most keys have the
 * type of the one before, so it keeps that type and the way to each field. Thread-safe.
 */
public final class StructReader {
  private static final Column WHOLE_KEY = KeySpec.WHOLE_KEY.columns().get(0);

  /** The keys of one class and schema. */
  public static final class Shape {
    private final Class<?> owner;
    private final DataType type;
    private final DataType[] types;
    private final RecordFormat.Accessor[] fields;

    private Shape(Class<?> owner, DataType type, List<RecordFormat.Accessor> fields) {
      this.owner = owner;
      this.type = type;
      this.types = type.fields().stream().map(DataType.Field::type).toArray(DataType[]::new);
      this.fields = fields.toArray(RecordFormat.Accessor[]::new);
    }

    public DataType type() {
      return type;
    }

    /** The key's stored form; null if it has another shape. */
    public @Nullable Object @Nullable [] store(Object key) {
      if (key.getClass() != owner) {
        return null;
      }
      @Nullable Object[] stored = new Object[fields.length];
      for (int i = 0; i < stored.length; i++) {
        Object field = fields[i].read(key);
        if (field == RecordFormat.MISSING) {
          return null;
        }
        stored[i] = Values.storeField(WHOLE_KEY, types[i], Records.unwrap(field));
      }
      return stored;
    }
  }

  /** Not volatile: any shape that a thread sees is whole, and is checked before use. */
  private @Nullable Shape last;

  /** The shape of the last key that had one. */
  public @Nullable Shape last() {
    return last;
  }

  /** Takes note of a key that {@link #last} did not fit. */
  public void learn(Object key) {
    RecordFormat format = Records.formatOf(key);
    DataType type = format == null || format.unwrap(key) != key ? null : format.typeOf(key);
    // With no field to read, another schema would go unnoticed.
    if (format == null || type == null || type.fields().isEmpty()) {
      return;
    }
    List<RecordFormat.Accessor> fields = new ArrayList<>();
    for (DataType.Field field : type.fields()) {
      RecordFormat.Accessor accessor = format.accessor(key, field.name());
      if (accessor == null) {
        return;
      }
      fields.add(accessor);
    }
    last = new Shape(key.getClass(), type, fields);
  }
}
