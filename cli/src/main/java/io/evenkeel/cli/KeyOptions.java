package io.evenkeel.cli;

import io.evenkeel.avro.AvroDeserializer;
import io.evenkeel.cli.source.FormatDetector;
import io.evenkeel.internals.registry.SerdeSettings;
import io.evenkeel.key.Column;
import io.evenkeel.key.Column.Source;
import io.evenkeel.key.Format;
import io.evenkeel.key.Formats;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Deserializers;
import io.evenkeel.plan.Plan;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What the key is, and how to get at it in a record's bytes. */
final class KeyOptions {
  static final String HEADING = "%nThe key:%n";
  static final String REGISTRY_CONFIG = SerdeSettings.URL;

  @Option(
      names = "--key",
      paramLabel = "SPEC",
      description =
          "The columns that decide placement, such as \"origin string, date timestamp desc\", value.tenant, header.tenant or \"split_part(key, ':', 1)\". Default: a topic's whole key, or a file's only column.")
  @Nullable KeySpec spec;

  @Option(
      names = "--key-format",
      paramLabel = "FORMAT",
      description =
          "kafka, text, json, avro, json-schema, protobuf or uuid; after windowed: or session: for such keys. Default: the plan's, or else the one that fits.")
  @Nullable Format keyFormat;

  @Option(
      names = "--value-format",
      paramLabel = "FORMAT",
      description = "The same for record values.")
  @Nullable Format valueFormat;

  @Option(
      names = "--schema-registry-url",
      paramLabel = "URL",
      description = "The registry of Avro, JSON Schema or Protobuf records.")
  @Nullable String registryUrl;

  @Option(
      names = "--descriptor-file",
      paramLabel = "FILE",
      description = "Protobuf schemas from protoc --descriptor_set_out, in place of a registry.")
  @Nullable String descriptorFile;

  @Option(
      names = "--key-message",
      paramLabel = "NAME",
      description = "The keys' message in that file.")
  @Nullable String keyMessage;

  @Option(
      names = "--value-message",
      paramLabel = "NAME",
      description = "The values' message in that file.")
  @Nullable String valueMessage;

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

  /** A topic's format is worked out once, and said once. */
  private final Map<List<Object>, Optional<Format>> detected = new HashMap<>();

  private final Set<String> empty = new HashSet<>();

  /** The formats that the user has stated. */
  Formats formats(ClusterOptions cluster) {
    return Deserializers.formatsIn(over(cluster.config()));
  }

  /**
   * Client settings for reading these columns of a topic, with the format of each part that holds
   * one: as stated, or as the plan has it, or else as the records show.
   *
   * @param plan what producers follow; a part that it reads with no format is read as they read it
   */
  Map<String, Object> toRead(
      ClusterOptions cluster,
      String topic,
      KeySpec key,
      @Nullable KeySpec subKey,
      @Nullable Plan plan,
      Console console) {
    Map<String, Object> config = over(cluster.config());
    Formats planned = plan == null ? Formats.NONE : plan.formats();
    for (Source part : List.of(Source.KEY, Source.VALUE)) {
      List<Column> columns = columnsOf(part, key.reads(part) || subKey == null ? key : subKey);
      Format known = part == Source.KEY ? planned.key() : planned.value();
      String setting = Deserializers.formatSetting(part);
      if (known != null) {
        config.putIfAbsent(setting, known.toString());
      } else if (!columns.isEmpty()
          && !config.containsKey(setting)
          && !config.containsKey(Deserializers.classSetting(part))) {
        boolean settled = plan != null && reads(plan, part);
        if (!settled || FormatDetector.hasSchemas(config)) {
          detected
              .computeIfAbsent(
                  List.of(topic, part),
                  any -> {
                    FormatDetector detector =
                        new FormatDetector(
                            topic, cluster.requireTopic(topic), part, columns, config);
                    if (detector.isEmpty()) {
                      // A registry's records are taken for Avro until there are some to judge by.
                      empty.add(topic);
                      return registryUrl != null && (part == Source.VALUE || !key.readsValue())
                          ? Optional.of(Format.AVRO)
                          : Optional.empty();
                    }
                    Optional<Format> found = settled ? detector.framed() : detector.any();
                    String name = part.name().toLowerCase(Locale.ROOT);
                    found.ifPresent(
                        format ->
                            console.note(
                                "The %ss of %s are read as %s; --%s-format says otherwise."
                                    .formatted(name, topic, format, name)));
                    return found;
                  })
              .ifPresent(
                  format -> {
                    // Stating Avro would read Debezium's types otherwise than a plan with no format
                    // does.
                    boolean unstated =
                        format.equals(Format.AVRO) && (settled || empty.contains(topic));
                    config.put(
                        unstated ? Deserializers.classSetting(part) : setting,
                        unstated ? AvroDeserializer.class.getName() : format.toString());
                  });
        }
      }
    }
    return config;
  }

  /**
   * The formats for a plan that follows another to state. What that one reads with none stays so,
   * unless the user says.
   */
  Formats toState(ClusterOptions cluster, Formats found, @Nullable Plan previous) {
    Formats added =
        previous == null
            ? found
            : previous
                .formats()
                .or(
                    new Formats(
                        reads(previous, Source.KEY) ? null : found.key(),
                        reads(previous, Source.VALUE) ? null : found.value()));
    return formats(cluster).or(added);
  }

  /** Whether the plan's key or sub-key has a column in this part. */
  private static boolean reads(Plan plan, Source part) {
    return plan.keySpec().reads(part) || (plan.subKey() != null && plan.subKey().reads(part));
  }

  /** The spec for a topic: the one given, or else the whole key, decoded if there is a means to. */
  KeySpec forTopic(Map<String, Object> clientConfig, @Nullable KeySpec given) {
    if (given != null) {
      return given;
    }
    boolean schemas = (registryUrl != null || descriptorFile != null) && valueDeserializer == null;
    return schemas || over(clientConfig).containsKey(Deserializers.KEY_CONFIG)
        ? KeySpec.WHOLE_KEY
        : KeySpec.SERIALIZED_KEY;
  }

  private static List<Column> columnsOf(Source part, KeySpec spec) {
    return spec.columns().stream().filter(column -> column.source() == part).toList();
  }

  /** Client settings with these options laid over them. */
  private Map<String, Object> over(Map<String, Object> clientConfig) {
    Map<String, Object> config = new HashMap<>(clientConfig);
    BiConsumer<String, @Nullable Object> set =
        (setting, value) -> {
          if (value != null) {
            config.put(setting, value.toString());
          }
        };
    set.accept(Deserializers.KEY_FORMAT_CONFIG, keyFormat);
    set.accept(Deserializers.VALUE_FORMAT_CONFIG, valueFormat);
    set.accept(REGISTRY_CONFIG, registryUrl);
    set.accept(Deserializers.DESCRIPTOR_CONFIG, descriptorFile);
    set.accept(Deserializers.KEY_MESSAGE_CONFIG, keyMessage);
    set.accept(Deserializers.VALUE_MESSAGE_CONFIG, valueMessage);
    set.accept(Deserializers.KEY_CONFIG, keyDeserializer);
    set.accept(Deserializers.VALUE_CONFIG, valueDeserializer);
    config.replace(Deserializers.KEY_CONFIG, "avro", AvroDeserializer.class.getName());
    config.replace(Deserializers.VALUE_CONFIG, "avro", AvroDeserializer.class.getName());
    return config;
  }
}
