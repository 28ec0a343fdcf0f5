package io.evenkeel.producer;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.config.ConfigDef.Importance.HIGH;
import static org.apache.kafka.common.config.ConfigDef.Importance.LOW;
import static org.apache.kafka.common.config.ConfigDef.Importance.MEDIUM;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.internals.compat.ConnectNames;
import io.evenkeel.internals.compat.StreamsNames;
import io.evenkeel.key.Column;
import io.evenkeel.key.Formats;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Deserializers;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** The settings of both partitioners, checked, beside those of the producer that they heed. */
final class PartitionerConfig {
  /** Streams hands its producers every setting that it does not know, the operators' too. */
  private static final String STREAMS_PREFIX = "evenkeel.streams.";

  static final String HASH = "evenkeel.hash";
  static final String KEY = "evenkeel.key";

  static final String PLAN_FILE = "evenkeel.plan.file";
  static final String PLAN_NAMES = "evenkeel.plan.names";
  static final String PLAN_TOPIC = PlanTopic.TOPIC_CONFIG;
  static final String PLAN_WAIT_MS = "evenkeel.plan.wait.ms";
  static final String TOPICS = "evenkeel.topics";

  static final ConfigDef DEFINITION =
      new ConfigDef()
          .define(
              TOPICS,
              ConfigDef.Type.LIST,
              null,
              HIGH,
              "The topics governed, separated by commas; others get Kafka's usual placement."
                  + " Required with the plan topic, otherwise all by default. Streams' internal"
                  + " topics are never governed, as that would break joins, and nor are Connect's.")
          .define(
              HASH,
              ConfigDef.Type.STRING,
              "sql",
              MEDIUM,
              "Which of Spark's hashes to match: `sql`, `rdd`, `pyspark` (Python 3.11 on) or"
                  + " `pyspark-3.10`. Or `iceberg`.")
          .define(
              KEY,
              ConfigDef.Type.STRING,
              null,
              MEDIUM,
              "The columns to hash, as a key spec such as `tenant string, id long`; by default"
                  + " the whole record key.")
          .define(
              PLAN_FILE,
              ConfigDef.Type.STRING,
              null,
              HIGH,
              "A plan file, read once and fixed for the producer's life. Without one, plans come"
                  + " from the plan topic.")
          .define(
              PLAN_TOPIC,
              ConfigDef.Type.STRING,
              PlanTopic.DEFAULT_TOPIC,
              new ConfigDef.NonEmptyString(),
              MEDIUM,
              "The plan topic, read with the producer's own connection and security settings.")
          .define(
              PLAN_NAMES,
              ConfigDef.Type.LIST,
              null,
              LOW,
              "For topics that follow another name's plan, as a renamed mirror does: `primary.events=events`, separated by commas.")
          .define(
              PLAN_WAIT_MS,
              ConfigDef.Type.LONG,
              10_000L,
              ConfigDef.Range.atLeast(0),
              LOW,
              "How long the first send waits for a topic's first plan. After that, sends fail at once until there is one. This is apart from `max.block.ms`.")
          .define(
              Deserializers.KEY_FORMAT_CONFIG,
              ConfigDef.Type.STRING,
              null,
              MEDIUM,
              "The [format](keys.md#formats) of keys that the producer is handed as bytes, unless the plan states it.")
          .define(
              Deserializers.VALUE_FORMAT_CONFIG,
              ConfigDef.Type.STRING,
              null,
              MEDIUM,
              "The same for values, where the key spec has `value.` columns.")
          .define(
              Deserializers.DESCRIPTOR_CONFIG,
              ConfigDef.Type.STRING,
              null,
              LOW,
              "Protobuf schemas from `protoc --include_imports --descriptor_set_out`, to use in place of `schema.registry.url`.")
          .define(
              Deserializers.KEY_MESSAGE_CONFIG,
              ConfigDef.Type.STRING,
              null,
              LOW,
              "The full name of the keys' message in that file; by default the one that a frame names in the last `.proto`.")
          .define(
              Deserializers.VALUE_MESSAGE_CONFIG,
              ConfigDef.Type.STRING,
              null,
              LOW,
              "The same for values.")
          .define(
              Deserializers.KEY_CONFIG,
              ConfigDef.Type.CLASS,
              null,
              LOW,
              "A Kafka `Deserializer` for keys in any other format. It is"
                  + " configured with the producer's settings.")
          .define(
              Deserializers.VALUE_CONFIG, ConfigDef.Type.CLASS, null, LOW, "The same for values.");

  /** The settings that mean nothing to the other partitioner. */
  static final Map<String, String> ONLY_FOR =
      Map.of(
          HASH,
          "SparkHashPartitioner",
          KEY,
          "SparkHashPartitioner",
          PLAN_FILE,
          "PlanPartitioner",
          PLAN_NAMES,
          "PlanPartitioner",
          PLAN_TOPIC,
          "PlanPartitioner",
          PLAN_WAIT_MS,
          "PlanPartitioner");

  private static final ConfigDef PRODUCER = ProducerConfig.configDef();

  private final Map<String, Object> originals;
  private final AbstractConfig values;
  private final boolean planned;

  /** Checks the settings that a producer has handed to this partitioner. */
  PartitionerConfig(Map<String, ?> configs, Class<?> partitioner, boolean planned) {
    this.planned = planned;
    this.values = new AbstractConfig(DEFINITION, configs, false);
    this.originals = values.originals();
    // Asking the producer's map for a setting stops it from being logged as unused.
    DEFINITION.names().forEach(name -> requireMeantFor(partitioner, name, configs.get(name)));
    configs.keySet().forEach(PartitionerConfig::requireKnown);
  }

  /** All of the producer's settings, as the user wrote them. */
  Map<String, Object> originals() {
    return originals;
  }

  /** Why this producer cannot follow a version, if it cannot. */
  Optional<String> refusal(PlanVersion version) {
    return version.keepsOrder() && !planned
        ? Optional.of(
            "It was published with --keep-order, which a partitioner alone cannot do. Construct a PlannedProducer in place of the KafkaProducer, or apply the plan again with --allow-moves.")
        : refusal(version.plan());
  }

  Optional<String> refusal(Plan plan) {
    Formats own = Deserializers.formatsIn(originals);
    if (!own.or(plan.formats()).equals(plan.formats().or(own))) {
      return Optional.of(
          "The plan states %s, but the settings state %s. Correct one, or remove the setting."
              .formatted(plan.formats(), own));
    }
    return planned || !plan.reads(Column.Source.HEADER)
        ? Optional.empty()
        : Optional.of(
            "It reads a header, and Kafka shows a partitioner none. Construct a PlannedProducer in place of the KafkaProducer. For a field of the key that is named header, write `header` in backticks.");
  }

  Duration metadataMaxIdle() {
    return Duration.ofMillis(number(ProducerConfig.METADATA_MAX_IDLE_CONFIG));
  }

  Duration maxBlock() {
    return Duration.ofMillis(number(ProducerConfig.MAX_BLOCK_MS_CONFIG));
  }

  Duration deliveryTimeout() {
    return Duration.ofMillis(number(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG));
  }

  long bufferMemory() {
    return number(ProducerConfig.BUFFER_MEMORY_CONFIG);
  }

  KeyHash hash() {
    KeyHash hash = parse(HASH, KeyHash::named);
    if (Hashes.isOfBytes(hash)) {
      throw new ConfigException(
          HASH,
          values.getString(HASH),
          hash == KeyHash.KAFKA
              ? "That is Kafka's own; leave partitioner.class unset."
              : "That is none of Spark's. Use PlanPartitioner, and a plan with that hash.");
    }
    return hash;
  }

  /** The key spec, having checked that this hash can take it. */
  KeySpec key(KeyHash hash) {
    return values.getString(KEY) == null
        ? KeySpec.WHOLE_KEY
        : parse(KEY, text -> Plan.hash(hash, KeySpec.parse(text), 1).keySpec());
  }

  Optional<Path> planFile() {
    if (values.getString(PLAN_FILE) == null) {
      return Optional.empty();
    }
    for (String other : List.of(PLAN_TOPIC, PLAN_NAMES)) {
      if (originals.get(other) != null) {
        throw new ConfigException("Set " + PLAN_FILE + " or " + other + ", not both.");
      }
    }
    return Optional.of(parse(PLAN_FILE, Path::of));
  }

  String planTopic() {
    return values.getString(PLAN_TOPIC);
  }

  /** The name of the plan that each governed topic follows. */
  Map<String, String> planNames() {
    Map<String, String> names = new HashMap<>();
    topics()
        .orElseThrow(
            () ->
                new ConfigException(
                    "Set %s to the topics whose plans to follow, or %s to a plan file."
                        .formatted(TOPICS, PLAN_FILE)))
        .forEach(topic -> names.put(topic, topic));
    for (String pair : Objects.requireNonNullElse(values.getList(PLAN_NAMES), List.<String>of())) {
      String[] parts = pair.split("\\s*=\\s*", -1);
      if (parts.length != 2 || parts[1].isEmpty() || names.replace(parts[0], parts[1]) == null) {
        throw new ConfigException(
            PLAN_NAMES, pair, "Write TOPIC=PLAN, with a topic that " + TOPICS + " lists.");
      }
    }
    return names;
  }

  Duration metadataMaxAge() {
    return Duration.ofMillis(number(ProducerConfig.METADATA_MAX_AGE_CONFIG));
  }

  Duration planWait() {
    return Duration.ofMillis(values.getLong(PLAN_WAIT_MS));
  }

  /**
   * Which topics are governed. Outside Streams, one that only looks internal is, once it is named.
   */
  Predicate<String> governed() {
    Set<String> named = topics().orElse(null);
    boolean inStreams = StreamsNames.isStreamsClient(clientId());
    return topic ->
        named == null
            ? !StreamsNames.isInternalTopic(topic) && !ConnectNames.isStorageTopic(topic, originals)
            : named.contains(topic) && !(inStreams && StreamsNames.isInternalTopic(topic));
  }

  /** The topics named, if any are. */
  Optional<Set<String>> topics() {
    List<String> topics = values.getList(TOPICS);
    if (topics != null
        && (topics.isEmpty() || !topics.stream().allMatch(t -> t.matches("[\\w.-]{1,249}")))) {
      throw new ConfigException(
          TOPICS, originals.get(TOPICS), "List topic names, separated by commas; no patterns.");
    }
    return Optional.ofNullable(topics).map(Set::copyOf);
  }

  /** The class that writes key bytes; null if a charset setting means that it says too little. */
  @Nullable Class<?> keySerializer() {
    Object serializer = producerSetting(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG);
    boolean recoded =
        originals.containsKey("key.serializer.encoding")
            || originals.containsKey("serializer.encoding");
    return serializer instanceof Class<?> type && !recoded ? type : null;
  }

  String clientId() {
    return String.valueOf(producerSetting(ProducerConfig.CLIENT_ID_CONFIG));
  }

  int batchSize() {
    return producerSetting(ProducerConfig.BATCH_SIZE_CONFIG) instanceof Integer size ? size : 0;
  }

  boolean ignoresKeys() {
    return Boolean.TRUE.equals(producerSetting(ProducerConfig.PARTITIONER_IGNORE_KEYS_CONFIG));
  }

  private long number(String setting) {
    return ((Number) requireNonNull(producerSetting(setting))).longValue();
  }

  private @Nullable Object producerSetting(String name) {
    ConfigDef.ConfigKey key = requireNonNull(PRODUCER.configKeys().get(name));
    Object value = originals.get(name);
    return value == null ? key.defaultValue : ConfigDef.parseType(name, value, key.type);
  }

  private <T> T parse(String name, Function<String, T> parser) {
    try {
      return parser.apply(values.getString(name));
    } catch (IllegalArgumentException e) {
      throw new ConfigException(name, values.getString(name), e.getMessage());
    }
  }

  private static void requireMeantFor(Class<?> partitioner, String name, @Nullable Object value) {
    String owner = ONLY_FOR.get(name);
    if (value != null && owner != null && !owner.equals(partitioner.getSimpleName())) {
      throw new ConfigException(
          "%s is a setting of %s, but partitioner.class is %s. Remove it, or change the class."
              .formatted(name, owner, partitioner.getSimpleName()));
    }
  }

  private static void requireKnown(String name) {
    if (name.startsWith("evenkeel.")
        && !name.startsWith(STREAMS_PREFIX)
        && !name.equals(PlanTopic.UNORDERED_GROUPS_CONFIG)
        && !DEFINITION.names().contains(name)) {
      String nearest =
          DEFINITION.names().stream()
              .min(Comparator.comparingInt(known -> editDistance(name, known)))
              .orElseThrow();
      throw new ConfigException("Unknown setting " + name + ". Did you mean " + nearest + "?");
    }
  }

  private static int editDistance(String from, String to) {
    int[] row = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 0; i < from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 1; j < row.length; j++) {
        int replace = diagonal + (from.charAt(i) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
