package io.evenkeel.key.internals;

import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Format;
import io.evenkeel.key.Formats;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Reads a key of one spec as a key of another, where the first holds all that the second needs. */
public final class Rekey {
  private Rekey() {}

  /** The key under the other spec. A column whose type differs is cast through its text. */
  public static Key to(KeySpec spec, Key key) {
    if (key.spec().equals(spec)) {
      return key;
    }
    boolean scalars = key.size() == 1 && spec.columns().size() == 1;
    if (isSerialized(key.spec())) {
      DataType type = spec.columns().get(0).type();
      boolean number =
          scalars
              && type != null
              && type.isFixedWidth()
              && StoredKey.value(key, 0) instanceof byte[] bytes
              && bytes.length == Serialized.width(type);
      return KeyReader.of(
              spec, number ? Decoding.NONE.withFormats(Formats.ofKey(Format.KAFKA)) : Decoding.NONE)
          .read("", null, (byte[]) StoredKey.value(key, 0), null, null);
    } else if (scalars && isSerialized(spec)) {
      return Key.of(spec, serialized(key));
    }
    int[] from =
        spec.columns().stream().mapToInt(c -> scalars ? 0 : indexOf(c, key.spec(), spec)).toArray();
    KeySpec typed = fillTypes(spec, i -> key.type(from[i])).untypedAsString();
    @Nullable Object[] values = new Object[from.length];
    for (int i = 0; i < from.length; i++) {
      DataType type = key.type(from[i]);
      Object stored = StoredKey.value(key, from[i]);
      if (type != null && stored != null) {
        boolean casts = !type.equals(typed.columns().get(i).type());
        values[i] =
            casts ? new Cells.Text(Cells.format(type, stored)) : KeyFormat.carried(type, stored);
      }
    }
    return Key.of(typed, values);
  }

  /** The spec with a type for each column that has none, where the function gives one. */
  public static KeySpec fillTypes(KeySpec spec, IntFunction<@Nullable DataType> types) {
    List<Column> columns = new ArrayList<>();
    for (Column column : spec.columns()) {
      DataType type = column.type() == null ? types.apply(columns.size()) : null;
      columns.add(type == null ? column : column.withType(type));
    }
    return new KeySpec(columns);
  }

  private static @Nullable Object serialized(Key key) {
    DataType type = key.type(0);
    Object stored = StoredKey.value(key, 0);
    if (type == null || stored == null) {
      return null;
    }
    return Serialized.of(stored instanceof Long bits ? FixedWidth.toJava(type, bits) : stored);
  }

  private static boolean isSerialized(KeySpec spec) {
    return spec.columns().size() == 1
        && spec.columns().get(0).source() == Column.Source.SERIALIZED_KEY
        && spec.columns().get(0).part() == null;
  }

  private static int indexOf(Column column, KeySpec from, KeySpec to) {
    for (int i = 0; i < from.columns().size(); i++) {
      if (from.columns().get(i).name().equalsIgnoreCase(column.name())) {
        return i;
      }
    }
    throw new KeyException(
        "Keys of \"%s\" do not say where a plan for \"%s\" puts them. Use one key spec for both."
            .formatted(from, to));
  }

  /** Whether the first spec is the second with types filled in. */
  public static boolean fillsIn(KeySpec typed, KeySpec spec) {
    return typed.columns().size() == spec.columns().size()
        && fillTypes(spec, i -> typed.columns().get(i).type()).equals(typed);
  }
}
