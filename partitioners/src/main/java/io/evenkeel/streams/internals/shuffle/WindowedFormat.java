package io.evenkeel.streams.internals.shuffle;

import io.evenkeel.key.internals.FormatProvider;
import io.evenkeel.key.internals.RecordFormat;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.streams.kstream.Windowed;
import org.jspecify.annotations.Nullable;

/**
 * Reads a {@code Windowed} key as its inner key, so that all windows of a key share a partition. It
 * loads without Streams.
 */
public final class WindowedFormat implements FormatProvider, RecordFormat {
  @Override
  public Optional<RecordFormat> formatOf(Class<?> type) {
    if (type.getName().equals("org.apache.kafka.streams.kstream.Windowed")) {
      return Optional.of(this);
    }
    return Optional.ofNullable(type.getSuperclass()).flatMap(this::formatOf);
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
