package io.evenkeel.internals;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/**
 * The connection and security settings in a user's client or Streams configuration, for the clients
 * that Evenkeel opens beside the user's own.
 *
 * <p>Of the settings that Kafka's clients define, only those that say how to connect are kept, so
 * no interceptor, group, transactional id or partitioner is inherited. Settings that they do not
 * define are kept too, because login handlers and SSL engine factories read their own from there.
 *
 * <p>Every method returns a new map, for the caller to add to.
 */
public final class ClientSettings {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
  private static final int ATTEMPTS = 5;
  private static final long SHORTEST_REQUEST_MS = 1000;
  private static final AtomicLong CLIENTS = new AtomicLong();

  private static final List<String> CONNECTION_PREFIXES =
      List.of(
          "bootstrap.servers",
          "client.dns.lookup",
          "config.providers",
          "connections.max.idle.ms",
          "metadata.cluster.check.",
          "metadata.recovery.",
          "reconnect.backoff.",
          "request.timeout.ms",
          "sasl.",
          "security.",
          "socket.connection.",
          "ssl.");

  /** Streams hands what follows these to one kind of client, or to its internal topics. */
  private static final List<String> STREAMS_PREFIXES =
      List.of(
          "admin.",
          "consumer.",
          "global.consumer.",
          "main.consumer.",
          "producer.",
          "restore.consumer.",
          "topic.");

  private static final Set<String> CLIENT_SETTINGS =
      Stream.of(
              AdminClientConfig.configNames(),
              ConsumerConfig.configNames(),
              ProducerConfig.configNames())
          .flatMap(Set::stream)
          .collect(Collectors.toUnmodifiableSet());

  private final Map<String, Object> config;

  private ClientSettings(Map<String, Object> config) {
    this.config = config;
  }

  /** The settings in a {@link Map} or {@link Properties} meant for any client, or for Streams. */
  public static ClientSettings from(Map<?, ?> config) {
    return new ClientSettings(copyOf(config));
  }

  /** All the settings that have a value, in a new map. */
  public static Map<String, Object> copyOf(Map<?, ?> config) {
    Map<String, Object> copy = new HashMap<>();
    if (config instanceof Properties properties) {
      // Only this view includes the defaults of a Properties.
      properties.stringPropertyNames().forEach(n -> copy.put(n, properties.getProperty(n)));
    }
    config.forEach(
        (name, value) -> {
          if (value != null) {
            copy.put(String.valueOf(name), value);
          }
        });
    return copy;
  }

  /** The settings that all kinds of client share, with no client id. */
  public Map<String, Object> connection() {
    return under("");
  }

  /** Settings for an admin client. */
  public Map<String, Object> admin() {
    return client("admin");
  }

  /** Settings for a consumer that belongs to no group and creates no topic. */
  public Map<String, Object> consumer() {
    Map<String, Object> settings = client("consumer");
    settings.putAll(under("main.consumer."));
    settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    return settings;
  }

  /** Settings for a producer. */
  public Map<String, Object> producer() {
    return client("producer");
  }

  /** One of the user's settings, trimmed; empty if it is absent. */
  public Optional<String> text(String name) {
    return Optional.ofNullable(config.get(name)).map(value -> value.toString().trim());
  }

  /** How long one call to the cluster may take: {@code default.api.timeout.ms}, or 30 seconds. */
  public Duration timeout() {
    String name = AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG;
    return text(name)
        .map(ms -> Duration.ofMillis((Integer) ConfigDef.parseType(name, ms, ConfigDef.Type.INT)))
        .orElse(DEFAULT_TIMEOUT);
  }

  /**
   * The same, for calls that may take this long in all. One request may then take a fifth of it, so
   * that a frozen broker, which accepts a connection and never answers, leaves time for the others.
   */
  public ClientSettings within(Duration timeout) {
    long limit = Math.max(SHORTEST_REQUEST_MS, timeout.toMillis() / ATTEMPTS);
    Map<String, Object> copy = new HashMap<>(config);
    for (String name :
        List.of(
            AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG,
            AdminClientConfig.SOCKET_CONNECTION_SETUP_TIMEOUT_MS_CONFIG)) {
      long given =
          text(name)
              .map(ms -> (Long) ConfigDef.parseType(name, ms, ConfigDef.Type.LONG))
              .orElse(limit);
      copy.put(name, String.valueOf(Math.min(given, limit)));
    }
    return new ClientSettings(copy);
  }

  /** Settings are equal if the clients that they give differ only in their ids. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ClientSettings that && inherited().equals(that.inherited());
  }

  @Override
  public int hashCode() {
    return inherited().hashCode();
  }

  /** Names no setting, since some are secrets. */
  @Override
  public String toString() {
    return "ClientSettings[" + config.get(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG) + "]";
  }

  private List<Object> inherited() {
    return List.of(timeout(), connection(), STREAMS_PREFIXES.stream().map(this::under).toList());
  }

  private Map<String, Object> client(String kind) {
    Map<String, Object> settings = connection();
    settings.putAll(under(kind + "."));
    // Two clients with one id would share their MBeans.
    Object owner = config.get(AdminClientConfig.CLIENT_ID_CONFIG);
    String id = "evenkeel-" + kind + "-" + CLIENTS.incrementAndGet();
    settings.put(AdminClientConfig.CLIENT_ID_CONFIG, owner == null ? id : owner + "-" + id);
    settings.put(AdminClientConfig.ENABLE_METRICS_PUSH_CONFIG, false);
    return settings;
  }

  private Map<String, Object> under(String prefix) {
    Map<String, Object> settings = new HashMap<>();
    config.forEach(
        (name, value) -> {
          if (name.startsWith(prefix) && isInherited(name.substring(prefix.length()))) {
            settings.put(name.substring(prefix.length()), value);
          }
        });
    return settings;
  }

  private static boolean isInherited(String name) {
    if (CONNECTION_PREFIXES.stream().anyMatch(name::startsWith)) {
      return true;
    }
    return !CLIENT_SETTINGS.contains(name)
        && !name.startsWith("evenkeel.")
        && !name.startsWith("internal.")
        && STREAMS_PREFIXES.stream().noneMatch(name::startsWith);
  }
}
