package io.evenkeel.key;

import static java.util.stream.Collectors.joining;

import io.evenkeel.key.internals.Cells;
import io.evenkeel.key.internals.Records;
import io.evenkeel.key.internals.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The values of a {@link KeySpec}'s columns in one record, whatever carried them. Immutable.
 *
 * <p>Keys of one spec compare as Spark SQL orders them under that spec, and are equal when they
 * compare so.
 */
public final class Key implements Comparable<Key> {
  private final KeySpec spec;
  private final @Nullable DataType[] types;
  private final @Nullable Object[] values;
  private final @Nullable Object @Nullable [] originals;
  private final boolean absent;
  private volatile byte @Nullable [] sortable;

  Key(
      KeySpec spec,
      @Nullable DataType[] types,
      @Nullable Object[] values,
      @Nullable Object @Nullable [] originals,
      boolean absent) {
    this.originals = originals;
    this.spec = spec;
    this.types = types;
    this.values = values;
    this.absent = absent;
  }

  /** A key from one Java value per column. */
  public static Key of(KeySpec spec, @Nullable Object... values) {
    requireOnePerColumn(spec, values.length);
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
    return new Key(spec, types, stored, originals, allNull && !spec.readsValue());
  }

  /**
   * A key from one cell of text per column, as in a CSV row; the inverse of {@link #cells}. A
   * column with no type is a string.
   */
  public static Key parse(KeySpec spec, List<? extends @Nullable String> cells) {
    @Nullable Object[] values = new Object[cells.size()];
    for (int i = 0; i < values.length; i++) {
      String cell = cells.get(i);
      values[i] = cell == null ? null : new Cells.Text(cell);
    }
    return of(spec, values);
  }

  private static void requireOnePerColumn(KeySpec spec, int count) {
    if (count != spec.columns().size()) {
      throw new KeyException(
          "The key spec \"%s\" has %d column(s), but the key has %d value(s)."
              .formatted(spec, spec.columns().size(), count));
    }
  }

  public KeySpec spec() {
    return spec;
  }

  /** The number of columns. */
  public int size() {
    return values.length;
  }

  /** A column's type: the declared one, or else its value's. Null for a null with none declared. */
  public @Nullable DataType type(int column) {
    return types[column];
  }

  /**
   * A column's value in the form that hashes read, which {@link Values} describes. Arrays are not
   * copied and must not be changed.
   */
  public @Nullable Object stored(int column) {
    return values[column];
  }

  /** The object that gave a column its type; null if the spec declares one. */
  public @Nullable Object original(int column) {
    return originals == null || spec.columns().get(column).type() != null
        ? null
        : originals[column];
  }

  /** Whether the record had no key at all, and the spec reads nothing else. */
  public boolean isAbsent() {
    return absent;
  }

  /** Each column as text, or null. Bytes that are not printable text are {@code 0x} and hex. */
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
    return Arrays.compareUnsigned(sortable(), other.sortable());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key that && compareTo(that) == 0;
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(sortable());
  }

  /** The cells with commas between them. Control characters are not escaped. */
  @Override
  public String toString() {
    return cells().stream().map(String::valueOf).collect(joining(","));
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
