package io.evenkeel.key.internals;

import io.evenkeel.key.DataType;
import io.evenkeel.key.KeyException;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A value that stands for another, as Debezium's int 19723 does for the date 2024-01-01. A column's
 * declared type chooses between the two.
 *
 * @param meant a supplier, since a stored value may stand for none
 * @param needsFormat whether a column with no type takes the stored value unless a format is
 *     stated, as it does in plans of format 1
 */
public record Logical(Object stored, Supplier<Object> meant, boolean needsFormat) {
  Object under(@Nullable DataType type, boolean formatIsStated) {
    boolean asMeant =
        type == null
            ? formatIsStated || !needsFormat
            : Records.hasFields(stored) ? !type.isNested() : Values.isWrittenAsText(type);
    if (!asMeant) {
      return stored;
    }
    Object value;
    try {
      value = meant.get();
    } catch (ArithmeticException | DateTimeException | IllegalArgumentException e) {
      throw new KeyException(
          "A value does not fit its logical type: "
              + Values.clip(String.valueOf(e.getMessage()), 100),
          e);
    }
    // A time with no zone is in UTC, as it is in text.
    return DataType.TIMESTAMP.equals(type) && value instanceof LocalDateTime local
        ? local.toInstant(ZoneOffset.UTC)
        : value;
  }
}
