package io.evenkeel.key.internals;

import io.evenkeel.key.DataType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the fields of one kind of object, such as Avro's records. Shared by all threads. */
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
