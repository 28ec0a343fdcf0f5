package io.evenkeel.key.internals;

import java.util.Optional;

/**
 * A service that teaches key readers the classes of an optional library. It must load, and answer,
 * when that library is absent.
 */
public interface FormatProvider {
  /** The format for objects of this class, if it is one of the library's. Asked once per class. */
  Optional<RecordFormat> formatOf(Class<?> type);
}
