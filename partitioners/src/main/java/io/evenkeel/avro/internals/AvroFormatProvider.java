package io.evenkeel.avro.internals;

import io.evenkeel.key.internals.FormatProvider;
import io.evenkeel.key.internals.RecordFormat;
import java.util.Optional;

/** Lets key specs read Avro's generic and generated records, if Avro is on the class path. */
public final class AvroFormatProvider implements FormatProvider {
  @Override
  public Optional<RecordFormat> formatOf(Class<?> type) {
    // Those who send only the JDK's types should not wait for Avro to load.
    return Optional.ofNullable(type.getClassLoader() == null ? null : AvroLibrary.find())
        .flatMap(avro -> avro.formatOf(type));
  }
}
