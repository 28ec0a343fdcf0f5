package io.evenkeel.sample;

import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.FixedWidth;
import io.evenkeel.key.internals.KeyJson;
import io.evenkeel.key.internals.Serialized;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a key of one spec as a key of another, where the first holds all that the second needs. */
final class Rekey {
  private Rekey() {}

  static Key to(KeySpec spec, Key key) {
    if (key.spec().equals(spec)) {
      return key;
    }
    boolean scalars = key.size() == 1 && spec.columns().size() == 1;
    if (isSerialized(key.spec())) {
      return KeyReader.of(spec, Decoding.NONE).read("", null, (byte[]) key.stored(0), null, null);
    } else if (scalars && isSerialized(spec)) {
      return Key.of(spec, serialized(key));
    }
    List<@Nullable Object> cells = KeyJson.tree(key);
    List<@Nullable Object> chosen = new ArrayList<>();
    List<Column> typed = new ArrayList<>();
    for (Column column : spec.columns()) {
      int index = scalars ? 0 : indexOf(column, key.spec(), spec);
      DataType type = key.type(index);
      chosen.add(cells.get(index));
      typed.add(column.type() == null && type != null ? column.withType(type) : column);
    }
    return KeyJson.read(new KeySpec(typed).untypedAsString(), chosen);
  }

  private static @Nullable Object serialized(Key key) {
    DataType type = key.type(0);
    Object stored = key.stored(0);
    if (type == null || stored == null) {
      return null;
    }
    return Serialized.of(stored instanceof Long bits ? FixedWidth.toJava(type, bits) : stored);
  }

  private static boolean isSerialized(KeySpec spec) {
    return spec.columns().size() == 1
        && spec.columns().get(0).source() == Column.Source.SERIALIZED_KEY;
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
}
