package io.evenkeel.producer;

import static org.apache.kafka.clients.producer.ProducerConfig.ACKS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.CLIENT_ID_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.INTERCEPTOR_CLASSES_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.PARTITIONER_CLASS_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.TRANSACTIONAL_ID_CONFIG;
import static org.apache.kafka.clients.producer.ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG;

import io.evenkeel.internals.ClientSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** A {@link PlannedProducer}'s settings, and which of them Kafka's own producer gets. */
final class ProducerSettings {
  private static final AtomicInteger PRODUCERS = new AtomicInteger();

  private final Map<String, Object> given;

  /** Refuses the settings under which a key's records could change places. */
  ProducerSettings(Map<?, ?> configs) {
    given = ClientSettings.copyOf(configs);
    if (!Set.of("all", "-1").contains(text(ACKS_CONFIG, "all"))) {
      throw new ConfigException(
          ACKS_CONFIG, given.get(ACKS_CONFIG), "PlannedProducer keeps order only with acks=all.");
    } else if (!text(ENABLE_IDEMPOTENCE_CONFIG, "true").equals("true")) {
      throw new ConfigException(
          ENABLE_IDEMPOTENCE_CONFIG,
          given.get(ENABLE_IDEMPOTENCE_CONFIG),
          "PlannedProducer keeps order only with idempotence.");
    }
    // Unless it is asked for in so many words, Kafka turns it off to suit other settings.
    given.put(ENABLE_IDEMPOTENCE_CONFIG, true);
    if (text(CLIENT_ID_CONFIG, "").isEmpty()) {
      given.put(
          CLIENT_ID_CONFIG,
          "producer-"
              + (isTransactional()
                  ? given.get(TRANSACTIONAL_ID_CONFIG)
                  : "planned-" + PRODUCERS.incrementAndGet()));
    }
  }

  boolean isTransactional() {
    return given.containsKey(TRANSACTIONAL_ID_CONFIG);
  }

  Map<String, Object> forBytes() {
    Map<String, Object> inner = new HashMap<>(given);
    inner.keySet().removeAll(Set.of(PARTITIONER_CLASS_CONFIG, INTERCEPTOR_CLASSES_CONFIG));
    inner.keySet().removeIf(name -> name.startsWith("evenkeel."));
    return inner;
  }

  /**
   * Opens the partitioner's plans.
   *
   * @param keySerializer null for an instance that was handed over, whose charset is not known
   */
  Dispatcher dispatcher(@Nullable Class<?> keySerializer, Runnable onChange) {
    Class<?> named =
        parsed(PARTITIONER_CLASS_CONFIG, ConfigDef.Type.CLASS, PlanPartitioner.class)
            .getClass(PARTITIONER_CLASS_CONFIG);
    if (named != PlanPartitioner.class && named != SparkHashPartitioner.class) {
      throw new ConfigException(
          PARTITIONER_CLASS_CONFIG,
          named.getName(),
          "PlannedProducer places records itself; remove the setting.");
    }
    Map<String, Object> config = new HashMap<>(given);
    config.put(
        KEY_SERIALIZER_CLASS_CONFIG, keySerializer == null ? Serializer.class : keySerializer);
    EvenkeelPartitioner partitioner =
        named == PlanPartitioner.class ? new PlanPartitioner() : new SparkHashPartitioner();
    return partitioner.open(config, true, onChange);
  }

  @SuppressWarnings("unchecked") // As in Kafka's producer, the caller vouches for the types.
  <T> Serializer<T> serializer(boolean isKey) {
    String setting = isKey ? KEY_SERIALIZER_CLASS_CONFIG : VALUE_SERIALIZER_CLASS_CONFIG;
    AbstractConfig config = parsed(setting, ConfigDef.Type.CLASS, ConfigDef.NO_DEFAULT_VALUE);
    Serializer<T> serializer = config.getConfiguredInstance(setting, Serializer.class);
    serializer.configure(config.originals(), isKey);
    return serializer;
  }

  @SuppressWarnings({"unchecked", "rawtypes"}) // As above.
  <K, V> List<ProducerInterceptor<K, V>> interceptors() {
    return (List)
        parsed(INTERCEPTOR_CLASSES_CONFIG, ConfigDef.Type.LIST, "")
            .getConfiguredInstances(INTERCEPTOR_CLASSES_CONFIG, ProducerInterceptor.class);
  }

  private AbstractConfig parsed(String setting, ConfigDef.Type type, Object absent) {
    return new AbstractConfig(
        new ConfigDef().define(setting, type, absent, ConfigDef.Importance.LOW, ""), given, false);
  }

  private String text(String setting, String absent) {
    return String.valueOf(given.getOrDefault(setting, absent)).strip().toLowerCase(Locale.ROOT);
  }
}
