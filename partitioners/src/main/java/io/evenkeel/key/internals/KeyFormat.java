package io.evenkeel.key.internals;

import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Key;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads a {@link Key} that is itself a record key, as after a stream was re-keyed. One column is a
 * scalar; several are fields, each named by its path with dots between.
 */
final class KeyFormat implements RecordFormat {
  static String nameOf(Column column) {
    List<String> path = column.path();
    return column.part() != null ? column.name() : String.join(".", path);
  }

  /** The key's column of this name, as {@link #field} gives it. */
  static @Nullable Object column(Key key, String name) {
    for (int i = 0; i < key.size(); i++) {
      if (nameOf(key.spec().columns().get(i)).equals(name)) {
        return carried(key.type(i), StoredKey.value(key, i));
      }
    }
    return MISSING;
  }

  @Override
  public @Nullable Object unwrap(Object object) {
    Key key = (Key) object;
    boolean scalar = key.size() == 1 && key.spec().columns().get(0).path().size() <= 1;
    return scalar ? carried(key.type(0), StoredKey.value(key, 0)) : key;
  }

  @Override
  public List<String> fieldNames(Object record) {
    return ((Key) record).spec().columns().stream().map(KeyFormat::nameOf).toList();
  }

  @Override
  public @Nullable Object field(Object record, String name) {
    return column((Key) record, name);
  }

  /** A stored value in a form that {@link Values} reads back as it is. */
  static @Nullable Object carried(@Nullable DataType type, @Nullable Object stored) {
    if (type == null || stored == null) {
      return null;
    }
    if (!(stored instanceof Object[] parts)) {
      return new TypedValue(type, stored);
    }
    List<@Nullable Object> values = new ArrayList<>();
    for (Object part : parts) {
      values.add(carried(type.typeAt(values.size()), part));
    }
    if (type.kind() == DataType.Kind.ARRAY) {
      return new TypedValue(type, values);
    }
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    type.fields().forEach(field -> fields.put(field.name(), values.get(fields.size())));
    return new TypedValue(type, fields);
  }
}
