package io.evenkeel.key;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Teaches {@link KeyReader} the classes of another library, such as Avro's records.
 *
 * <p>Implementations are found by {@link java.util.ServiceLoader} and shared by all threads. They
 * must load, and answer {@link #handles}, when their library is absent.
 */
public interface RecordFormat {
  /** What {@link #field} returns when the record has no such field. */
  Object MISSING = new Object();

  /** Reads one field. Immutable, since threads share it with no lock. */
  interface Accessor {
    /**
     * What {@link #field} would give for this record, or {@link #MISSING} if its schema differs.
     */
    @Nullable Object read(Object record);
  }

  /** Whether the other methods take objects of this class. Asked once per class. */
  boolean handles(Class<?> type);

  /** The value that a mere wrapper stands for; the object itself if it is a record. */
  default @Nullable Object unwrap(Object object) {
    return object;
  }

  /** The record's field names, in the order in which they are hashed. */
  List<String> fieldNames(Object record);

  /**
   * A field's value: null, a Java scalar, a {@link TypedValue}, a collection, another record, or
   * {@link #MISSING}.
   */
  @Nullable Object field(Object record, String name);

  /**
   * A short cut to one field in records of this one's class, none of which may be a wrapper; null
   * if there is no short cut. The name is one of {@link #fieldNames}.
   */
  default @Nullable Accessor accessor(Object record, String name) {
    return null;
  }

  /**
   * The record's struct type if a schema or a class gives it; null to have it inferred from the
   * values.
   */
  default @Nullable DataType typeOf(Object record) {
    return null;
  }
}
