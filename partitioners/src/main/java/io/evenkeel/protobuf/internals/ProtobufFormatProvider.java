package io.evenkeel.protobuf.internals;

import io.evenkeel.key.Format;
import io.evenkeel.key.internals.FormatProvider;
import io.evenkeel.key.internals.RecordFormat;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.Deserializer;

/** Lets key specs read generated messages, {@code DynamicMessage} and Protobuf bytes. */
public final class ProtobufFormatProvider implements FormatProvider {
  private static final String MESSAGE = "com.google.protobuf.AbstractMessage";

  @Override
  public Optional<RecordFormat> formatOf(Class<?> type) {
    boolean isMessage = false;
    for (Class<?> each = type; each != null; each = each.getSuperclass()) {
      isMessage |= each.getName().equals(MESSAGE);
    }
    return isMessage && library().filter(ours -> ours.isAssignableFrom(type)).isPresent()
        ? Optional.of(new MessageFormat())
        : Optional.empty();
  }

  @Override
  public Optional<Deserializer<?>> deserializerOf(Format.Encoding encoding) {
    if (encoding != Format.Encoding.PROTOBUF) {
      return Optional.empty();
    } else if (library().isEmpty()) {
      throw new ConfigException(
          "The format protobuf needs com.google.protobuf:protobuf-java on the class path.");
    }
    return Optional.of(new ProtobufDeserializer());
  }

  private static Optional<Class<?>> library() {
    try {
      return Optional.of(
          Class.forName(MESSAGE, false, ProtobufFormatProvider.class.getClassLoader()));
    } catch (ClassNotFoundException absent) {
      return Optional.empty();
    }
  }
}
