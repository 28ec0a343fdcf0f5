package io.evenkeel.key.internals;

import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeySpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A {@link Key} with its values in the stored form that {@link Values} describes. */
public final class StoredKey extends Key {
  private final KeySpec spec;
  private final @Nullable DataType[] types;
  private final @Nullable Object[] values;
  private final @Nullable Object @Nullable [] originals;
  private final boolean absent;
  private volatile byte @Nullable [] sortable;

  /** Takes the arrays over, with no copy. */
  public StoredKey(
      KeySpec spec,
      @Nullable DataType[] types,
      @Nullable Object[] values,
      @Nullable Object @Nullable [] originals,
      boolean absent) {
    this.spec = spec;
    this.types = types;
    this.values = values;
    this.originals = originals;
    this.absent = absent;
  }

  /** A key from one Java value per column. */
  public static Key ofJava(KeySpec spec, @Nullable Object[] values) {
    if (values.length != spec.columns().size()) {
      throw new KeyException(
          "The key spec \"%s\" has %d column(s), but the key has %d value(s)."
              .formatted(spec, spec.columns().size(), values.length));
    }
    @Nullable DataType[] types = new DataType[values.length];
    @Nullable Object[] stored = new Object[values.length];
    @Nullable Object[] originals = new Object[values.length];
    boolean allNull = true;
    for (int i = 0; i < values.length; i++) {
      Column column = spec.columns().get(i);
      Object value = values[i] instanceof byte[] bytes ? bytes.clone() : Records.unwrap(values[i]);
      types[i] = column.type();
      if (value != null) {
        DataType type = Values.typeOf(column, value);
        types[i] = type;
        stored[i] = Values.store(column, type, value);
        originals[i] = value;
        allNull = false;
      }
    }
    return new StoredKey(spec, types, stored, originals, allNull && spec.readsKeyOnly());
  }

  /** A column's stored value. Arrays are not copied and must not be changed. */
  public static @Nullable Object value(Key key, int column) {
    return ((StoredKey) key).values[column];
  }

  /** The object that gave a column its type; null if the spec declares one. */
  public static @Nullable Object original(Key key, int column) {
    @Nullable Object[] originals = ((StoredKey) key).originals;
    return originals == null || key.spec().columns().get(column).type() != null
        ? null
        : originals[column];
  }

  @Override
  public KeySpec spec() {
    return spec;
  }

  @Override
  public int size() {
    return values.length;
  }

  @Override
  public @Nullable DataType type(int column) {
    return types[column];
  }

  @Override
  public boolean isAbsent() {
    return absent;
  }

  @Override
  public List<@Nullable String> cells() {
    List<@Nullable String> cells = new ArrayList<>(values.length);
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      cells.add(value == null ? null : Cells.format(Objects.requireNonNull(types[i]), value));
    }
    return Collections.unmodifiableList(cells);
  }

  @Override
  public int compareTo(Key other) {
    return Arrays.compareUnsigned(sortable(), ((StoredKey) other).sortable());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof StoredKey that) || compareTo(that) != 0 || size() != that.size()) {
      return false;
    }
    for (int i = 0; i < values.length; i++) {
      if (values[i] != null && !Objects.equals(types[i], that.types[i])) {
        return false;
      }
    }
    return true;
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(sortable());
  }

  private byte[] sortable() {
    byte[] bytes = sortable;
    if (bytes == null) {
      bytes = SortableBytes.of(this);
      sortable = bytes;
    }
    return bytes;
  }
}
