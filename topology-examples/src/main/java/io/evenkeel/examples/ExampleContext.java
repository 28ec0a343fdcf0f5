package io.evenkeel.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.WRITE;

import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.internals.ClientSettings;
import io.evenkeel.topic.internals.Failures;
import io.evenkeel.topic.internals.TopicInspector;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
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
    ClientSettings settings = ClientSettings.from(options.clientConfig());
    Map<String, Integer> counts = new HashMap<>();
    try (TopicInspector topics = TopicInspector.open(settings)) {
      options.topics().forEach(topic -> counts.put(topic, partitionCount(topics, topic)));
    }
    // The cluster is part of the id so that local state is never taken for another cluster's.
    String run = clusterId(settings, options) + options.topics().collect(joining("/"));
    String digest = UUID.nameUUIDFromBytes(run.getBytes(UTF_8)).toString().substring(0, 8);
    return new ExampleContext(options, counts, "evenkeel-" + example.name() + "-" + digest);
  }

  /** The topic to read. */
  public String input() {
    return options.input();
  }

  /** The topic to write. */
  public String output() {
    return options.output();
  }

  /** A topic named after the output, which is created if it is missing. */
  String sideOutput(String suffix) {
    String topic = output() + "-" + suffix;
    try (TopicInspector topics = TopicInspector.open(ClientSettings.from(streamsConfig))) {
      if (topics.find(topic, WRITE).isEmpty()) {
        topics.create(topic, Map.of());
      }
    }
    return topic;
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

  private static int partitionCount(TopicInspector topics, String topic) {
    return topics
        .find(topic, DESCRIBE)
        .map(description -> description.partitions().size())
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "The topic %s does not exist; create it first.".formatted(topic)));
  }

  private static String clusterId(ClientSettings settings, ExampleOptions options) {
    try (Admin admin = Admin.create(settings.admin())) {
      return Failures.await(admin.describeCluster().clusterId(), DESCRIBE, options.input());
    }
  }
}
