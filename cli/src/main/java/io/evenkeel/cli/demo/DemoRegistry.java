package io.evenkeel.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.avro.AvroSerde;
import io.evenkeel.local.LocalRegistry;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** The demo's schema registry: the user's, from which it deletes what it added, or its own. */
final class DemoRegistry implements AutoCloseable {
  private static final String URL = "schema.registry.url";
  private static final Duration TIMEOUT = Duration.ofSeconds(5);

  private final Map<String, Object> config;
  private final @Nullable LocalRegistry local;
  private final String url;
  private final Screen screen;
  private final List<String> subjects = new ArrayList<>();

  DemoRegistry(Map<String, Object> settings, @Nullable String givenUrl, Screen screen) {
    this.screen = screen;
    this.local = givenUrl == null ? LocalRegistry.start() : null;
    this.url = local == null ? Objects.requireNonNull(givenUrl) : local.url();
    this.config = new HashMap<>(local == null ? settings : Map.of());
    config.put(URL, url);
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
    for (String subject : subjects) {
      // Only a subject that is marked as deleted can be deleted for good.
      if (!delete(subject) || !delete(subject + "?permanent=true")) {
        screen.say("If the registry has the subject " + subject + ", please remove it.");
      }
    }
  }

  private boolean delete(String subject) {
    String first = url.split(",", -1)[0].trim().replaceFirst("/$", "");
    URI address = URI.create(first + "/subjects/" + subject);
    HttpRequest.Builder request = HttpRequest.newBuilder(address).timeout(TIMEOUT).DELETE();
    Object user = config.getOrDefault("basic.auth.user.info", address.getUserInfo());
    if (user != null) {
      String encoded = Base64.getEncoder().encodeToString(user.toString().getBytes(UTF_8));
      request.header("Authorization", "Basic " + encoded);
    }
    try {
      int status =
          HttpClient.newHttpClient().send(request.build(), BodyHandlers.discarding()).statusCode();
      return status / 100 == 2 || status == 404;
    } catch (IOException e) {
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
