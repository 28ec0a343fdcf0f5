package io.evenkeel.key.internals;

import io.evenkeel.internals.Resources;
import io.evenkeel.key.Decoding;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/** The key and value deserializers that a producer's or a command's settings name. */
public final class Deserializers implements AutoCloseable {
  public static final String KEY_CONFIG = "evenkeel.key.deserializer";
  public static final String VALUE_CONFIG = "evenkeel.value.deserializer";

  private final Resources resources = new Resources();
  private final Decoding decoding;

  /** Creates them, and configures them with all the settings. Threads may share them. */
  public Deserializers(Map<String, Object> config) {
    try {
      decoding = new Decoding(create(KEY_CONFIG, config), create(VALUE_CONFIG, config), null);
    } catch (RuntimeException e) {
      resources.close();
      throw e;
    }
  }

  public Decoding decoding() {
    return decoding;
  }

  @Override
  public void close() {
    resources.close();
  }

  private @Nullable Deserializer<?> create(String setting, Map<String, Object> config) {
    if (config.get(setting) == null) {
      return null;
    }
    Supplier<Deserializer<?>> factory = () -> newInstance(setting, config);
    Deserializer<?> first = factory.get();
    if (first instanceof ColumnDeserializer) {
      return resources.add(first);
    }
    return resources.add(new PooledDeserializer(first, factory));
  }

  private static Deserializer<?> newInstance(String setting, Map<String, Object> config) {
    ConfigDef definition =
        new ConfigDef().define(setting, ConfigDef.Type.CLASS, ConfigDef.Importance.LOW, "");
    Deserializer<?> deserializer;
    try {
      deserializer =
          new AbstractConfig(definition, config, false)
              .getConfiguredInstance(setting, Deserializer.class);
    } catch (KafkaException e) {
      throw new ConfigException(
          setting,
          config.get(setting),
          "It is not a Kafka Deserializer that can be loaded; put its jar in CLASSPATH. "
              + e.getMessage());
    }
    deserializer.configure(config, setting.equals(KEY_CONFIG));
    return deserializer;
  }
}
