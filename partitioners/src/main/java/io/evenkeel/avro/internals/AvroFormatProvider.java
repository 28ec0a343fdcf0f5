package io.evenkeel.avro.internals;

import io.evenkeel.avro.AvroDeserializer;
import io.evenkeel.key.Format;
import io.evenkeel.key.internals.FormatProvider;
import io.evenkeel.key.internals.RecordFormat;
import java.util.Optional;
import org.apache.kafka.common.serialization.Deserializer;

/** Lets key specs read Avro's generic and generated records, if Avro is on the class path. */
public final class AvroFormatProvider implements FormatProvider {
  @Override
  public Optional<RecordFormat> formatOf(Class<?> type) {
    // Those who send only the JDK's types should not wait for Avro to load.
    return Optional.ofNullable(type.getClassLoader() == null ? null : AvroLibrary.find())
        .flatMap(avro -> avro.formatOf(type));
  }

  @Override
  public Optional<Deserializer<?>> deserializerOf(Format.Encoding encoding) {
    return encoding == Format.Encoding.AVRO
        ? Optional.of(new AvroDeserializer<>())
        : Optional.empty();
  }
}
