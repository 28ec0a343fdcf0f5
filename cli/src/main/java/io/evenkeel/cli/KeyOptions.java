package io.evenkeel.cli;

import io.evenkeel.avro.AvroDeserializer;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Deserializers;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What the key is, and how to get at it in a record's bytes. */
final class KeyOptions {
  static final String HEADING = "%nThe key:%n";

  static final String REGISTRY_CONFIG = "schema.registry.url";

  @Option(
      names = "--key",
      paramLabel = "SPEC",
      description =
          "The columns that decide placement, such as \"origin string, date timestamp desc\" or"
              + " value.tenant. Default: a topic's whole key, or a file's only column.")
  @Nullable KeySpec spec;

  @Option(
      names = "--schema-registry-url",
      paramLabel = "URL",
      description =
          "The registry of Avro records. With no deserializer named, the key is read as Avro, or"
              + " the value if --key names a field of it.")
  @Nullable String registryUrl;

  @Option(
      names = "--key-deserializer",
      paramLabel = "CLASS",
      description = "A Kafka Deserializer for record keys, or avro.")
  @Nullable String keyDeserializer;

  @Option(
      names = "--value-deserializer",
      paramLabel = "CLASS",
      description = "A Kafka Deserializer for record values, or avro.")
  @Nullable String valueDeserializer;

  /** Client settings with these options laid over them, for reading keys by this spec. */
  Map<String, Object> over(Map<String, Object> clientConfig, @Nullable KeySpec toRead) {
    return over(clientConfig, toRead, null);
  }

  /** As above, with a sub-key to read as well. */
  Map<String, Object> over(
      Map<String, Object> clientConfig, @Nullable KeySpec toRead, @Nullable KeySpec subKey) {
    Map<String, Object> config = new HashMap<>(clientConfig);
    if (keyDeserializer != null) {
      config.put(Deserializers.KEY_CONFIG, keyDeserializer);
    }
    if (valueDeserializer != null) {
      config.put(Deserializers.VALUE_CONFIG, valueDeserializer);
    }
    if (registryUrl != null) {
      config.put(REGISTRY_CONFIG, registryUrl);
      if (!config.containsKey(Deserializers.KEY_CONFIG)
          && !config.containsKey(Deserializers.VALUE_CONFIG)) {
        boolean ofValue = toRead != null && toRead.readsValue();
        config.put(ofValue ? Deserializers.VALUE_CONFIG : Deserializers.KEY_CONFIG, "avro");
        if (subKey != null && subKey.readsValue()) {
          config.put(Deserializers.VALUE_CONFIG, "avro");
        }
      }
    }
    config.replace(Deserializers.KEY_CONFIG, "avro", AvroDeserializer.class.getName());
    config.replace(Deserializers.VALUE_CONFIG, "avro", AvroDeserializer.class.getName());
    return config;
  }

  /** The spec for a topic: the one given, or else the whole key, decoded if that is possible. */
  KeySpec forTopic(Map<String, Object> clientConfig, @Nullable KeySpec given) {
    if (given != null) {
      return given;
    }
    return over(clientConfig, null).containsKey(Deserializers.KEY_CONFIG)
        ? KeySpec.WHOLE_KEY
        : KeySpec.SERIALIZED_KEY;
  }
}
