package io.evenkeel.cli.source;

import io.evenkeel.key.Decoding;
import java.util.Map;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/** The deserializers that settings name, as a producer's partitioner would create them. */
public record Deserializers(Decoding decoding) implements AutoCloseable {
  public static final String KEY_CONFIG = "evenkeel.key.deserializer";
  public static final String VALUE_CONFIG = "evenkeel.value.deserializer";

  public static Deserializers from(Map<String, Object> config) {
    return new Deserializers(
        Decoding.NONE
            .withKeyDeserializer(create(KEY_CONFIG, config))
            .withValueDeserializer(create(VALUE_CONFIG, config)));
  }

  @Override
  public void close() {
    if (decoding.keyDeserializer() != null) {
      decoding.keyDeserializer().close();
    }
    if (decoding.valueDeserializer() != null) {
      decoding.valueDeserializer().close();
    }
  }

  private static @Nullable Deserializer<?> create(String setting, Map<String, Object> config) {
    Object name = config.get(setting);
    if (name == null) {
      return null;
    }
    Deserializer<?> deserializer;
    try {
      Class<?> type = Class.forName(name.toString().strip());
      deserializer = type.asSubclass(Deserializer.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException | ClassCastException e) {
      throw new IllegalArgumentException(
          "%s is not a Kafka Deserializer that can be loaded; put its jar in CLASSPATH."
              .formatted(name),
          e);
    }
    deserializer.configure(config, setting.equals(KEY_CONFIG));
    return deserializer;
  }
}
