package io.evenkeel.cli;

import static org.apache.kafka.clients.CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;

import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.sample.internals.TopicSummarizer;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.Footprint;
import io.evenkeel.topic.internals.PlanStore;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How to reach a cluster, in the words of Kafka's own tools. */
final class ClusterOptions {
  static final String HEADING = "%nThe cluster:%n";
  private static final Duration FIRST_ANSWER = Duration.ofSeconds(6);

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

  /** Settings that other options add. */
  final Map<String, Object> more = new HashMap<>();

  private @Nullable Properties file;

  /** The file's settings with the options laid over them, in a new map. */
  Map<String, Object> config() {
    Map<String, Object> config = new HashMap<>();
    file().forEach((name, value) -> config.put(name.toString(), value));
    config.putAll(more);
    if (bootstrapServer != null) {
      config.put(BOOTSTRAP_SERVERS_CONFIG, bootstrapServer);
    }
    if (planTopic != null) {
      config.put(PlanTopic.TOPIC_CONFIG, planTopic);
    }
    return config;
  }

  ClientSettings settings() {
    return ClientSettings.from(config());
  }

  /** The topic's partition count, or 0 if there is no such topic. */
  int partitionsOf(String topic) {
    return ask(
        cluster -> cluster.find(topic, DESCRIBE).map(found -> found.partitions().size()).orElse(0));
  }

  /** As {@link #partitionsOf}, but a missing topic is an error. */
  int requireTopic(String topic) {
    int partitions = partitionsOf(topic);
    if (partitions == 0) {
      throw new BadInputException(
          "There is no topic %s at %s.".formatted(topic, config().get(BOOTSTRAP_SERVERS_CONFIG)));
    }
    return partitions;
  }

  /** Asks the cluster, and fails soon if nobody answers. */
  <T> T ask(Function<TopicInspector, T> question) {
    Object servers = config().get(BOOTSTRAP_SERVERS_CONFIG);
    if (servers == null) {
      throw new BadInputException(
          "Name the cluster with --bootstrap-server HOST:PORT, or in --command-config.");
    }
    Duration timeout =
        config().containsKey(DEFAULT_API_TIMEOUT_MS_CONFIG) ? settings().timeout() : FIRST_ANSWER;
    try (TopicInspector cluster = TopicInspector.open(settings(), timeout)) {
      return question.apply(cluster);
    } catch (KafkaException e) {
      if (e.getCause() instanceof InvalidTopicException) {
        throw new BadInputException(
            "That is not a valid name for a topic. " + e.getCause().getMessage(), e);
      } else if (e.getCause() instanceof TimeoutException) {
        throw new KafkaException(
            ("No broker answered at %s within %d ms. Check --bootstrap-server, and the security"
                    + " settings in --command-config.")
                .formatted(servers, timeout.toMillis()),
            e);
      }
      throw e;
    }
  }

  String planTopic() {
    return config().getOrDefault(PlanTopic.TOPIC_CONFIG, PlanTopic.DEFAULT_TOPIC).toString();
  }

  PlanStore openPlans() {
    return new PlanStore(settings(), planTopic());
  }

  /** Lowest first; empty, with a note, for someone who may read a topic but not its plans. */
  Optional<List<PlanVersion>> newestVersions(String topic, int count, Consumer<String> notes) {
    try (PlanStore store = openPlans()) {
      return Optional.of(store.read().map(plans -> plans.versions(topic, count)).orElse(List.of()));
    } catch (KafkaException e) {
      notes.accept("Plans are left out. " + e.getMessage());
      return Optional.empty();
    }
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
        } catch (IllegalArgumentException e) {
          throw new BadInputException(
              commandConfig + " is no properties file: " + e.getMessage(), e);
        }
      }
    }
    return file;
  }

  /**
   * Present if a balanced shuffle follows this plan. Its control messages are then left out of
   * samples.
   */
  Optional<Footprint> balancedShuffle(PlanStore store, String name) {
    Optional<Footprint> footprint = store.footprint(name);
    footprint.ifPresent(found -> more.put(TopicSummarizer.SKIP_KEYLESS_CONFIG, name));
    return footprint;
  }
}
