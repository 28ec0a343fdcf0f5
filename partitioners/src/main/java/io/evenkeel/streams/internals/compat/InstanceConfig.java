package io.evenkeel.streams.internals.compat;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.util.Map;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;

/** The settings of a {@link KafkaStreams}, which it shows only to its tasks. */
public final class InstanceConfig {
  private static final Field CONFIG = Reflection.field("KafkaStreams", "applicationConfigs");

  private InstanceConfig() {}

  public static Map<String, Object> of(KafkaStreams streams) {
    return ((StreamsConfig) requireNonNull(Reflection.get(CONFIG, streams))).originals();
  }
}
