package io.evenkeel.key.internals;

import org.jspecify.annotations.Nullable;

/**
 * What a {@link ColumnDeserializer} may give in place of a record: the first field of each column's
 * path.
 */
public final class Projection {
  final @Nullable Object[] fields;

  /** Takes the array over, with no copy. */
  public Projection(@Nullable Object[] fields) {
    this.fields = fields;
  }
}
