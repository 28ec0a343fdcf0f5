package io.evenkeel.cli.demo;

import io.evenkeel.avro.AvroSerde;
import io.evenkeel.internals.registry.SchemaRegistry;
import io.evenkeel.internals.registry.SerdeSettings;
import io.evenkeel.local.LocalRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** The demo's schema registry: the user's, from which it deletes what it added, or its own. */
final class DemoRegistry implements AutoCloseable {
  private static final String URL = "schema.registry.url";

  private final Map<String, Object> config;
  private final @Nullable LocalRegistry local;

  private final Screen screen;
  private final List<String> subjects = new ArrayList<>();

  DemoRegistry(Map<String, Object> settings, @Nullable String givenUrl, Screen screen) {
    this.screen = screen;
    this.local = givenUrl == null ? LocalRegistry.start() : null;

    this.config = new HashMap<>(local == null ? settings : Map.of());
    config.put(URL, local == null ? Objects.requireNonNull(givenUrl) : local.url());
    // Bad settings are better refused now than after the other runs.
    keySerde().close();
  }

  boolean isLocal() {
    return local != null;
  }

  AvroSerde<GenericRecord> keySerde() {
    return AvroSerde.forKeys(config);
  }

  /** Notes that a schema is about to be registered for this topic's keys. */
  void expectKeysOf(String topic) {
    subjects.add(topic + "-key");
  }

  @Override
  public void close() {
    if (local != null) {
      local.close();
      return;
    }
    config.put("http.read.timeout.ms", 5000);
    try (SchemaRegistry registry = new SchemaRegistry(new SerdeSettings(config, true))) {
      for (String subject : subjects) {
        if (!registry.delete(subject)) {
          screen.say("If the registry has the subject " + subject + ", please remove it.");
        }
      }
    }
  }
}
