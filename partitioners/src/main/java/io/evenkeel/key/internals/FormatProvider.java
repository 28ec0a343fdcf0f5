package io.evenkeel.key.internals;

import io.evenkeel.key.Format;
import java.util.Optional;
import org.apache.kafka.common.serialization.Deserializer;

/**
 * A service that teaches key readers the classes of an optional library. It must load, and answer,
 * when that library is absent.
 */
public interface FormatProvider {
  /** The format for objects of this class, if it is one of the library's. Asked once per class. */
  Optional<RecordFormat> formatOf(Class<?> type);

  /** A new deserializer for this encoding, yet to be configured, if it is the library's. */
  default Optional<Deserializer<?>> deserializerOf(Format.Encoding encoding) {
    return Optional.empty();
  }
}
