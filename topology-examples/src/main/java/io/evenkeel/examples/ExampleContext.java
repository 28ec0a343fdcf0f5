package io.evenkeel.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.evenkeel.topic.PlanTopic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.streams.StreamsConfig;

/** The topics and settings of one run, checked against the cluster. */
public final class ExampleContext {
  private final ExampleOptions options;
  private final Map<String, Integer> partitionCounts;
  private final Map<String, Object> streamsConfig = new HashMap<>();

  private ExampleContext(
      ExampleOptions options, Map<String, Integer> partitionCounts, String applicationId) {
    this.options = options;
    this.partitionCounts = partitionCounts;
    streamsConfig.put(StreamsConfig.APPLICATION_ID_CONFIG, applicationId);
    // Tables show their updates on commit, and someone is watching.
    streamsConfig.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 1000);
    streamsConfig.putAll(options.clientConfig());
    streamsConfig.put(PlanTopic.TOPIC_CONFIG, options.planTopic());
  }

  static ExampleContext resolve(Example example, ExampleOptions options) {
    if (example.readsTable() != options.table().isPresent()) {
      String advice = example.readsTable() ? "needs --table" : "reads no table; leave out --table";
      throw new IllegalArgumentException("The example %s %s.".formatted(example.name(), advice));
    }
    try (Admin admin = Admin.create(options.clientConfig())) {
      Map<String, Integer> counts = new HashMap<>();
      options.topics().forEach(topic -> counts.put(topic, partitionCount(admin, topic)));
      // The cluster is part of the id so that local state is never taken for another cluster's.
      String run =
          join(admin.describeCluster().clusterId()) + options.topics().collect(joining("/"));
      String digest = UUID.nameUUIDFromBytes(run.getBytes(UTF_8)).toString().substring(0, 8);
      return new ExampleContext(options, counts, "evenkeel-" + example.name() + "-" + digest);
    } catch (CompletionException e) {
      throw new ExampleException("Cannot look up the topics of " + example.name(), e);
    }
  }

  /** The topic to read. */
  public String input() {
    return options.input();
  }

  /** The topic to write. */
  public String output() {
    return options.output();
  }

  /** The table topic, which only an example that reads one may ask for. */
  public String table() {
    return options.table().orElseThrow();
  }

  /** The topic that holds plans. */
  public String planTopic() {
    return options.planTopic();
  }

  /** How many partitions the input, output or table topic has. */
  public int partitions(String topic) {
    Integer count = partitionCounts.get(topic);
    if (count == null) {
      throw new IllegalArgumentException(topic + " is not among " + partitionCounts.keySet() + ".");
    }
    return count;
  }

  /**
   * A copy of the settings that Streams runs with. Unless the user names one, {@code
   * application.id} follows from the cluster, the example and its topics, so a restart resumes.
   */
  public Properties streamsConfig() {
    Properties copy = new Properties();
    copy.putAll(streamsConfig);
    return copy;
  }

  private static int partitionCount(Admin admin, String topic) {
    try {
      return join(admin.describeTopics(List.of(topic)).allTopicNames()).values().stream()
          .mapToInt(description -> description.partitions().size())
          .sum();
    } catch (CompletionException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException) {
        throw new IllegalArgumentException(
            "The topic %s does not exist; create it first.".formatted(topic), e);
      }
      throw e;
    }
  }

  private static <T> T join(KafkaFuture<T> future) {
    return future.toCompletionStage().toCompletableFuture().join();
  }
}
