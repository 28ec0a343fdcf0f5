package io.evenkeel.key.internals;

import io.evenkeel.internals.Resources;
import io.evenkeel.internals.registry.SchemaRegistry;
import io.evenkeel.internals.registry.SerdeSettings;
import io.evenkeel.key.Column.Source;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Format;
import io.evenkeel.key.Formats;
import io.evenkeel.key.KeyException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * The formats and deserializers that a producer's or a command's settings name. Threads may share
 * them.
 */
public final class Deserializers implements AutoCloseable {
  public static final String KEY_CONFIG = "evenkeel.key.deserializer";
  public static final String VALUE_CONFIG = "evenkeel.value.deserializer";
  public static final String KEY_FORMAT_CONFIG = "evenkeel.key.format";
  public static final String VALUE_FORMAT_CONFIG = "evenkeel.value.format";
  public static final String DESCRIPTOR_CONFIG = "evenkeel.protobuf.descriptor.file";
  public static final String KEY_MESSAGE_CONFIG = "evenkeel.key.message";
  public static final String VALUE_MESSAGE_CONFIG = "evenkeel.value.message";

  private record Use(Source part, Format.Encoding encoding) {}

  private final Resources resources = new Resources();
  private final Map<Use, Optional<Deserializer<?>>> builtIn = new HashMap<>();
  private final Map<String, Object> config;
  private final Decoding named;

  /** Creates those that are named, and configures them with all the settings. */
  public Deserializers(Map<String, Object> config) {
    this.config = config;
    try {
      named = new Decoding(create(KEY_CONFIG), create(VALUE_CONFIG), null, formatsIn(config));
    } catch (RuntimeException e) {
      resources.close();
      throw e;
    }
  }

  public static Formats formatsIn(Map<String, Object> config) {
    return new Formats(format(config, KEY_FORMAT_CONFIG), format(config, VALUE_FORMAT_CONFIG));
  }

  public static String formatSetting(Source part) {
    return part == Source.VALUE ? VALUE_FORMAT_CONFIG : KEY_FORMAT_CONFIG;
  }

  public static String classSetting(Source part) {
    return part == Source.VALUE ? VALUE_CONFIG : KEY_CONFIG;
  }

  public Decoding decoding() {
    return decoding(Formats.NONE);
  }

  /**
   * With a plan's formats over those of the settings. A format that needs a deserializer gets ours,
   * unless one is named.
   */
  public synchronized Decoding decoding(Formats ofPlan) {
    Formats formats = ofPlan.or(named.formats());
    return new Decoding(
        orBuiltIn(named.keyDeserializer(), Source.KEY, formats.key()),
        orBuiltIn(named.valueDeserializer(), Source.VALUE, formats.value()),
        null,
        formats);
  }

  @Override
  public synchronized void close() {
    resources.close();
  }

  private static @Nullable Format format(Map<String, Object> config, String setting) {
    Object name = config.get(setting);
    try {
      return name == null ? null : Format.named(name.toString());
    } catch (KeyException e) {
      throw new ConfigException(setting, name, e.getMessage());
    }
  }

  private @Nullable Deserializer<?> orBuiltIn(
      @Nullable Deserializer<?> given, Source part, @Nullable Format format) {
    return given != null || format == null
        ? given
        : builtIn.computeIfAbsent(new Use(part, format.encoding()), this::openOrDefer).orElse(null);
  }

  /**
   * A producer that is handed objects never decodes, so settings that only its own serde takes must
   * not stop it.
   */
  private Optional<Deserializer<?>> openOrDefer(Use use) {
    try {
      return open(use);
    } catch (ConfigException unusable) {
      Deserializer<Object> failing =
          (topic, bytes) -> {
            throw unusable;
          };
      return Optional.of(failing);
    }
  }

  private Optional<Deserializer<?>> open(Use use) {
    boolean isKey = use.part() == Source.KEY;
    boolean hasRegistry = config.get(SerdeSettings.URL) != null;
    if (use.encoding() == Format.Encoding.JSON_SCHEMA && hasRegistry) {
      return Optional.of(
          JsonSchemaDeserializer.over(
              resources.add(new SchemaRegistry(new SerdeSettings(config, isKey)))));
    } else if (!hasRegistry
        && !(use.encoding() == Format.Encoding.PROTOBUF && config.get(DESCRIPTOR_CONFIG) != null)) {
      // A producer that is handed objects needs none.
      return Optional.empty();
    }
    Optional<Deserializer<?>> found = Records.deserializerOf(use.encoding());
    found.ifPresent(deserializer -> resources.add(deserializer).configure(config, isKey));
    return found;
  }

  private @Nullable Deserializer<?> create(String setting) {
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
