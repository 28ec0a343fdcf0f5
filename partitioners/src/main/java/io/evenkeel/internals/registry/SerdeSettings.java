package io.evenkeel.internals.registry;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;
import static org.apache.kafka.common.config.ConfigDef.Range.atLeast;
import static org.apache.kafka.common.config.ConfigDef.Type.BOOLEAN;
import static org.apache.kafka.common.config.ConfigDef.Type.INT;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/** The serde's settings, under Confluent's names and with its defaults. They are never logged. */
public final class SerdeSettings {
  public static final String URL = "schema.registry.url";
  static final String BASIC_SOURCE = "basic.auth.credentials.source";
  static final String USER_INFO = "basic.auth.user.info";
  static final String BEARER_SOURCE = "bearer.auth.credentials.source";
  static final String TOKEN = "bearer.auth.token";
  static final String LOGICAL_CLUSTER = "bearer.auth.logical.cluster";
  static final String IDENTITY_POOL = "bearer.auth.identity.pool.id";

  private static final String PREFIX = "schema.registry.";
  static final String MAX_RETRIES = "max.retries";
  static final String RETRY_WAIT = "retries.wait.ms";
  static final String MAX_RETRY_WAIT = "retries.max.wait.ms";
  static final String CONNECT_TIMEOUT = "http.connect.timeout.ms";
  static final String READ_TIMEOUT = "http.read.timeout.ms";
  public static final String REGISTER = "auto.register.schemas";
  static final String NORMALIZE = "normalize.schemas";
  private static final String LATEST = "use.latest.version";
  public static final String SPECIFIC = "specific.avro.reader";
  public static final String CONVERTERS = "avro.use.logical.type.converters";

  private static final ConfigDef DEFINITION =
      new ConfigDef()
          .define(MAX_RETRIES, INT, 3, atLeast(0), LOW, "Retries for each URL.")
          .define(RETRY_WAIT, INT, 1000, atLeast(0), LOW, "First wait's ceiling.")
          .define(MAX_RETRY_WAIT, INT, 20_000, atLeast(0), LOW, "Longest wait.")
          .define(CONNECT_TIMEOUT, INT, 60_000, atLeast(1), LOW, "To connect.")
          .define(READ_TIMEOUT, INT, 60_000, atLeast(1), LOW, "For an answer.")
          .define(REGISTER, BOOLEAN, true, MEDIUM, "Register new schemas.")
          .define(NORMALIZE, BOOLEAN, false, LOW, "Have schemas normalized.")
          .define(LATEST, BOOLEAN, false, LOW, "Write the latest version.")
          .define(SPECIFIC, BOOLEAN, false, MEDIUM, "Read generated classes.")
          .define(CONVERTERS, BOOLEAN, false, LOW, "Read logical types.");

  private enum SubjectName {
    TOPIC,
    RECORD,
    TOPIC_RECORD,
    /** An association must give the subject. */
    NONE
  }

  private final Map<String, Object> given = new HashMap<>();
  private final Map<String, Object> parsed;
  private final String side;
  private final String idHeader;
  private final SubjectName subjectName;
  private final boolean associates;

  public SerdeSettings(Map<String, ?> configs, boolean isKey) {
    given.putAll(configs);
    configs.forEach(
        (name, value) -> {
          // The prefixed form wins. TLS names keep their prefix: without it they are the broker's.
          if (name.startsWith(PREFIX) && !name.startsWith(RegistryTls.PREFIX)) {
            given.put(name.substring(PREFIX.length()), value);
          }
        });
    given.values().removeIf(value -> value == null);
    this.parsed = DEFINITION.parse(given);
    this.side = isKey ? "key" : "value";
    this.idHeader = FrameReader.idHeader(isKey);
    String strategy = text(side + ".subject.name.strategy");
    this.associates = strategy == null || simpleName(strategy).equals("AssociatedNameStrategy");
    this.subjectName = associates ? fallback() : subjectName(side + ".subject.name.strategy");
    refuseUnless("context.name.strategy", "NullContextNameStrategy");
    refuseUnless("schema.reflection", "false");
    refuseUnless("proxy.host", "");
  }

  /** What {@code configure} made, or an error that says it was not called. */
  public static <T> T configured(@Nullable T setup, String owner) {
    if (setup == null) {
      throw new IllegalStateException(
          "This " + owner + " is not configured; call configure with " + URL + " first.");
    }
    return setup;
  }

  /** Refuses the settings with which Confluent's serializer would write other bytes. */
  public void requireWritable() {
    refuseUnless(side + ".schema.id.serializer", "PrefixSchemaIdSerializer");
    refuseUnless("use.schema.id", "-1");
    refuseUnless("use.schema.guid", "");
    refuseUnless("use.latest.with.metadata", "");
    refuseUnless("avro.remove.java.properties", "false");
  }

  private void refuseUnless(String name, String supported) {
    String value = text(name);
    if (value != null && !simpleName(value).equalsIgnoreCase(supported)) {
      throw new ConfigException(
          name, value, "Evenkeel's Avro serde does not support it; use Confluent's own serde.");
    }
  }

  private SubjectName subjectName(String name) {
    String value = text(name);
    return switch (simpleName(requireNonNull(value))) {
      case "TopicNameStrategy" -> SubjectName.TOPIC;
      case "RecordNameStrategy" -> SubjectName.RECORD;
      case "TopicRecordNameStrategy" -> SubjectName.TOPIC_RECORD;
      default ->
          throw new ConfigException(
              name,
              value,
              "use AssociatedNameStrategy, TopicNameStrategy, RecordNameStrategy or TopicRecordNameStrategy.");
    };
  }

  private SubjectName fallback() {
    String name = "subject.name.strategy.fallback.type";
    String value = text(name);
    try {
      return value == null
          ? SubjectName.TOPIC
          : SubjectName.valueOf(value.toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw new ConfigException(name, value, "use one of " + List.of(SubjectName.values()));
    }
  }

  /** Whether the registry is asked for the subject that it associates with a topic. */
  boolean associates() {
    return associates;
  }

  /** The cluster whose topics are meant; {@code -} for any. */
  String cluster() {
    return Objects.requireNonNullElse(text("subject.name.strategy.kafka.cluster.id"), "-");
  }

  String side() {
    return side;
  }

  private static String simpleName(String className) {
    return className.substring(className.lastIndexOf('.') + 1);
  }

  /** A setting as text; null if it is absent or blank. */
  @Nullable String text(String name) {
    Object value = given.get(name);
    if (value instanceof Password password) {
      value = password.value();
    } else if (value instanceof Class<?> type) {
      value = type.getName();
    } else if (value instanceof List<?> list) {
      value = String.join(",", list.stream().map(String::valueOf).toList());
    }
    return value == null || value.toString().isBlank() ? null : value.toString().strip();
  }

  /** What follows the prefix in the names of the settings that have it. */
  List<String> namesAfter(String prefix) {
    return given.keySet().stream()
        .filter(name -> name.startsWith(prefix))
        .map(name -> name.substring(prefix.length()))
        .toList();
  }

  List<String> urls() {
    String urls = text(URL);
    if (urls == null) {
      throw new ConfigException(
          "A schema registry's formats need the setting "
              + URL
              + ", for example http://localhost:8081.");
    }
    return List.of(urls.split("\\s*,\\s*", -1));
  }

  /** True unless it was switched off in so many words, by an empty value or {@code none}. */
  boolean checksHostName() {
    String name = RegistryTls.PREFIX + RegistryTls.HOST_CHECK;
    String value = text(name);
    return value == null ? !given.containsKey(name) : !value.equalsIgnoreCase("none");
  }

  /**
   * The subject to write under, if none is associated. The record name is null for a schema that
   * has none.
   */
  String subject(@Nullable String topic, @Nullable String recordName) {
    if (subjectName != SubjectName.RECORD && topic == null) {
      throw new SerializationException("The subject is named after the topic, which is null.");
    }
    if ((subjectName == SubjectName.RECORD || subjectName == SubjectName.TOPIC_RECORD)
        && recordName == null) {
      throw new SerializationException(
          side + ".subject.name.strategy names the subject after a record, and this is none.");
    }
    return switch (subjectName) {
      case TOPIC -> topic + "-" + side;
      case RECORD -> requireNonNull(recordName);
      case TOPIC_RECORD -> topic + "-" + recordName;
      case NONE ->
          throw new SerializationException(
              "The registry associates no subject with topic %s, and subject.name.strategy.fallback.type is NONE."
                  .formatted(topic));
    };
  }

  /** The subject to read under, where the topic alone gives it. */
  @Nullable String subjectIfKnown(@Nullable String topic) {
    return subjectName == SubjectName.TOPIC && topic != null ? subject(topic, null) : null;
  }

  public String idHeader() {
    return idHeader;
  }

  /** The generated class to read into, if one is named in place of the writer's. */
  public @Nullable String specificType() {
    return text("specific.avro." + side + ".type");
  }

  /** As in Confluent's serializer, registering takes precedence. */
  public boolean usesLatest() {
    return flag(LATEST) && !flag(REGISTER);
  }

  public boolean flag(String name) {
    return (Boolean) requireNonNull(parsed.get(name));
  }

  int number(String name) {
    return (Integer) requireNonNull(parsed.get(name));
  }
}
