package io.evenkeel.consumer;

import static org.apache.kafka.clients.consumer.ConsumerConfig.AUTO_COMMIT_INTERVAL_MS_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.AUTO_OFFSET_RESET_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.CLIENT_ID_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.GROUP_ID_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.METADATA_MAX_AGE_CONFIG;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.order.OrderSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/** An {@link OrderedConsumer}'s settings, and what Kafka's own consumer gets in their place. */
final class ConsumerSettings {
  private static final AtomicInteger CONSUMERS = new AtomicInteger();

  /** A held partition waits for a commit, so Kafka's five seconds would be felt. */
  private static final int AUTO_COMMIT_MS = 500;

  /** Kafka's five minutes are how long a classic group may take to notice an added partition. */
  private static final int METADATA_MAX_AGE_MS = 5000;

  private final Map<String, Object> given;
  private final AbstractConfig parsed;

  ConsumerSettings(Map<?, ?> configs) {
    given = ClientSettings.copyOf(configs);
    parsed =
        new AbstractConfig(
            new ConfigDef()
                .define(GROUP_ID_CONFIG, ConfigDef.Type.STRING, "", ConfigDef.Importance.LOW, "")
                .define(CLIENT_ID_CONFIG, ConfigDef.Type.STRING, "", ConfigDef.Importance.LOW, "")
                .define(
                    ENABLE_AUTO_COMMIT_CONFIG,
                    ConfigDef.Type.BOOLEAN,
                    true,
                    ConfigDef.Importance.LOW,
                    "")
                .define(
                    AUTO_COMMIT_INTERVAL_MS_CONFIG,
                    ConfigDef.Type.INT,
                    AUTO_COMMIT_MS,
                    ConfigDef.Importance.LOW,
                    "")
                .define(
                    AUTO_OFFSET_RESET_CONFIG,
                    ConfigDef.Type.STRING,
                    "latest",
                    ConfigDef.Importance.LOW,
                    ""),
            given,
            false);
    String group = parsed.getString(GROUP_ID_CONFIG);
    if (group.isEmpty()) {
      throw new ConfigException(
          "OrderedConsumer needs a group.id, even with assign: it waits for the offsets that its group commits.");
    }
    String id = parsed.getString(CLIENT_ID_CONFIG);
    given.put(
        CLIENT_ID_CONFIG,
        (id.isEmpty() ? "consumer-" + group + "-" + CONSUMERS.incrementAndGet() : id)
            + OrderSettings.CLIENT_ID_SUFFIX);
  }

  /**
   * Under {@code group.protocol=consumer}, Kafka's auto-commit takes in records that are still
   * being handled.
   */
  Map<String, Object> forKafka() {
    Map<String, Object> config = new HashMap<>(given);
    config.put(ENABLE_AUTO_COMMIT_CONFIG, false);
    config.putIfAbsent(METADATA_MAX_AGE_CONFIG, METADATA_MAX_AGE_MS);
    return config;
  }

  ClientSettings connection() {
    return ClientSettings.from(given);
  }

  String clientId() {
    return String.valueOf(given.get(CLIENT_ID_CONFIG));
  }

  String group() {
    return parsed.getString(GROUP_ID_CONFIG);
  }

  Optional<Duration> autoCommit() {
    return parsed.getBoolean(ENABLE_AUTO_COMMIT_CONFIG)
        ? Optional.of(Duration.ofMillis(parsed.getInt(AUTO_COMMIT_INTERVAL_MS_CONFIG)))
        : Optional.empty();
  }

  /** Whether a partition with no committed offset is read from its end. */
  boolean startsAtEnd() {
    return parsed.getString(AUTO_OFFSET_RESET_CONFIG).equalsIgnoreCase("latest");
  }
}
