package io.evenkeel.cli;

import static org.apache.kafka.clients.CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG;

import io.evenkeel.cli.source.Broker;
import io.evenkeel.topic.PlanTopic;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to reach a cluster, in the words of Kafka's own tools. */
final class ClusterOptions {
  static final String HEADING = "%nThe cluster:%n";

  @Option(
      names = "--bootstrap-server",
      paramLabel = "HOST:PORT",
      description = "The brokers to connect to.")
  @Nullable String bootstrapServer;

  @Option(
      names = "--command-config",
      paramLabel = "FILE",
      description = "A properties file of client settings, such as those for SASL and TLS.")
  @Nullable Path commandConfig;

  @Option(
      names = "--plan-topic",
      paramLabel = "TOPIC",
      description = "Where plans are kept. Default: " + PlanTopic.DEFAULT_TOPIC + ".")
  @Nullable String planTopic;

  private @Nullable Properties file;

  /** The file's settings with the options laid over them, in a new map. */
  Map<String, Object> config() {
    Map<String, Object> config = new HashMap<>();
    file().forEach((name, value) -> config.put(name.toString(), value));
    if (bootstrapServer != null) {
      config.put(BOOTSTRAP_SERVERS_CONFIG, bootstrapServer);
    }
    if (planTopic != null) {
      config.put(PlanTopic.TOPIC_CONFIG, planTopic);
    }
    return config;
  }

  boolean isNamed() {
    return config().containsKey(BOOTSTRAP_SERVERS_CONFIG);
  }

  Broker broker() {
    if (!isNamed()) {
      throw new IllegalArgumentException(
          "Name the cluster with --bootstrap-server HOST:PORT, or in --command-config.");
    }
    return new Broker(config());
  }

  String planTopic() {
    return config().getOrDefault(PlanTopic.TOPIC_CONFIG, PlanTopic.DEFAULT_TOPIC).toString();
  }

  PlanTopic openPlans() {
    return PlanTopic.open(config(), planTopic());
  }

  /** Read once, since it may be a pipe that holds secrets. */
  private Properties file() {
    if (file == null) {
      file = new Properties();
      if (commandConfig != null) {
        try (InputStream in = UserFiles.open(commandConfig)) {
          file.load(in);
        } catch (IOException e) {
          throw UserFiles.unreadable(commandConfig, e);
        }
      }
    }
    return file;
  }
}
