package io.evenkeel.streams;

import io.evenkeel.key.RecordFormat;
import java.util.List;
import org.apache.kafka.streams.kstream.Windowed;
import org.jspecify.annotations.Nullable;

/**
 * Reads a {@code Windowed} key as its inner key, so that all windows of a key share a partition. It
 * is public for {@link java.util.ServiceLoader} alone, and loads without Streams.
 */
public final class WindowedFormat implements RecordFormat {
  /** For the service loader. */
  public WindowedFormat() {}

  @Override
  public boolean handles(Class<?> type) {
    Class<?> parent = type.getSuperclass();
    return type.getName().equals("org.apache.kafka.streams.kstream.Windowed")
        || (parent != null && handles(parent));
  }

  @Override
  public @Nullable Object unwrap(Object object) {
    return ((Windowed<?>) object).key();
  }

  @Override
  public List<String> fieldNames(Object record) {
    return List.of();
  }

  @Override
  public Object field(Object record, String name) {
    return MISSING;
  }
}
