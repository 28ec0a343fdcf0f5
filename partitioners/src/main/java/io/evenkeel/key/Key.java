package io.evenkeel.key;

import static java.util.stream.Collectors.joining;

import io.evenkeel.key.internals.Cells;
import io.evenkeel.key.internals.StoredKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The values of a {@link KeySpec}'s columns in one record, whatever carried them. Immutable.
 *
 * <p>Keys of one spec compare as Spark SQL orders them under that spec, and are equal when they
 * compare so and their values have the same types: the int 1 is not the date 1970-01-02.
 */
public abstract class Key implements Comparable<Key> {
  /** Evenkeel has the only implementation; get keys from {@link #of} or a {@link KeyReader}. */
  protected Key() {}

  /** A key from one Java value per column. */
  public static Key of(KeySpec spec, @Nullable Object... values) {
    return StoredKey.ofJava(spec, values);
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

  public abstract KeySpec spec();

  /** The number of columns. */
  public abstract int size();

  /** A column's type: the declared one, or else its value's. Null for a null with none declared. */
  public abstract @Nullable DataType type(int column);

  /** Whether the record had no key at all, and the spec reads nothing else. */
  public abstract boolean isAbsent();

  /** Each column as text, or null. Bytes that are not printable text are {@code 0x} and hex. */
  public abstract List<@Nullable String> cells();

  /** The cells with commas between them. Control characters are not escaped. */
  @Override
  public final String toString() {
    return cells().stream().map(String::valueOf).collect(joining(","));
  }
}
