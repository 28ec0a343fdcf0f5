package io.evenkeel.key.internals;

import io.evenkeel.key.Column;
import io.evenkeel.key.DataType;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link ColumnDeserializer} may give in place of a record: the first field of each column's
 * path, with no wrapper. A string for a column that is declared one may be just its UTF-8.
 */
public final class Projection {
  final @Nullable Object[] fields;

  /** Takes the array over, with no copy. */
  public Projection(@Nullable Object[] fields) {
    this.fields = fields;
  }

  /** Whether a string field can be given as its UTF-8 for this column. */
  public static boolean takesUtf8(Column column) {
    return column.path().size() == 1 && DataType.STRING.equals(column.type());
  }
}
