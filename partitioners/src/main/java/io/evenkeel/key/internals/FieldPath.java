package io.evenkeel.key.internals;

import io.evenkeel.key.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Follows one column's path. Most records have the class and schema of the one before, so it keeps
 * the way to the first field, and looks up neither format nor name again. Thread-safe.
 */
public final class FieldPath {
  private record ShortCut(Class<?> type, RecordFormat.@Nullable Accessor accessor) {}

  private final Column column;
  private final int length;

  /** Not volatile: any short cut that a thread sees is whole, and is checked before use. */
  private @Nullable ShortCut last;

  public FieldPath(Column column) {
    this.column = column;
    this.length = column.path().size();
  }

  /** Whether the object is known to have fields, and to need no unwrapping. */
  public boolean knowsAsRecord(Object object) {
    ShortCut known = last;
    return known != null && known.type() == object.getClass() && known.accessor() != null;
  }

  /** The unwrapped value at the end of the path, or null if anything on the way is. */
  public @Nullable Object follow(Object root) {
    ShortCut known = last;
    if (known != null && known.type() == root.getClass()) {
      if (known.accessor() == null) {
        return Records.follow(root, column, 0);
      }
      Object first = known.accessor().read(root);
      if (first != RecordFormat.MISSING) {
        return followRest(first);
      }
    }
    Object value = Records.follow(root, column, 0);
    last = new ShortCut(root.getClass(), accessor(root));
    return value;
  }

  /** As {@link #follow}, given the value of the path's first field. */
  @Nullable Object followRest(@Nullable Object first) {
    Object value = Records.unwrap(first);
    return length == 1 ? value : Records.follow(value, column, 1);
  }

  private RecordFormat.@Nullable Accessor accessor(Object root) {
    RecordFormat format = length == 0 ? null : Records.formatOf(root);
    if (format == null) {
      return null;
    }
    List<String> names = format.fieldNames(root);
    String name = Records.match(names, column.path().get(0));
    return name == null ? null : format.accessor(root, name);
  }
}
