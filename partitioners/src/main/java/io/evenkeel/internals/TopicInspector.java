package io.evenkeel.internals;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeClusterResult;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Asks a cluster about its topics. A failure is a {@link KafkaException} that names the missing
 * topic or ACL. Threads may share an instance.
 */
public final class TopicInspector implements AutoCloseable {
  private static final int REPLICAS = 3;

  private final Admin admin;
  private final int timeoutMs;

  private TopicInspector(Admin admin, Duration timeout) {
    this.admin = admin;
    this.timeoutMs = (int) Math.min(Integer.MAX_VALUE, timeout.toMillis());
  }

  /** An inspector whose requests each take at most the settings' timeout. */
  public static TopicInspector open(ClientSettings settings) {
    return open(settings, settings.timeout());
  }

  /** An inspector whose requests each take at most this long. */
  public static TopicInspector open(ClientSettings settings, Duration timeout) {
    return new TopicInspector(Admin.create(settings.admin()), timeout);
  }

  /** The number of partitions that the topic has now. */
  public int partitionCount(String topic) {
    return describe(topic, DESCRIBE).partitions().size();
  }

  /** Whether the broker compacts the topic. */
  public boolean isCompacted(String topic) {
    return settings(topic)
        .getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, "")
        .contains(TopicConfig.CLEANUP_POLICY_COMPACT);
  }

  /** Whether any record was written to the topic, even one that has since been deleted. */
  public boolean wasEverWritten(String topic) {
    return endOffsets(topic).anyMatch(end -> end > 0);
  }

  /**
   * The topic, unless it does not exist.
   *
   * @param purpose the ACL to ask for if the topic is hidden; reading and writing imply describing
   */
  public Optional<TopicDescription> find(String topic, AclOperation purpose) {
    try {
      return Optional.of(describe(topic, purpose));
    } catch (KafkaException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** The topic's settings, those that it takes from the broker included. */
  public Map<String, String> settings(String topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    var request =
        admin.describeConfigs(List.of(resource), new DescribeConfigsOptions().timeoutMs(timeoutMs));
    var configs = Failures.await(request.all(), DESCRIBE_CONFIGS, topic);
    Map<String, String> settings = new HashMap<>();
    for (ConfigEntry entry : requireNonNull(configs.get(resource)).entries()) {
      if (entry.value() != null) {
        settings.put(entry.name(), entry.value());
      }
    }
    return settings;
  }

  /** Creates a topic of one partition, on three brokers or on as many as there are. */
  public void create(String topic, Map<String, String> settings) {
    int replicas = Math.min(REPLICAS, Failures.await(cluster().nodes(), CREATE, topic).size());
    create(new NewTopic(topic, 1, (short) replicas).configs(settings));
  }

  /**
   * Returns once each partition has a leader. It is no error if another client created it first.
   */
  public void create(NewTopic topic) {
    String name = topic.name();
    try {
      var request =
          admin.createTopics(List.of(topic), new CreateTopicsOptions().timeoutMs(timeoutMs));
      Failures.await(request.all(), CREATE, name);
    } catch (KafkaException e) {
      if (!(e.getCause() instanceof TopicExistsException)) {
        throw e;
      }
    }
    // Brokers learn of a new topic a moment after the controller has answered.
    if (Threads.retry(Duration.ofMillis(timeoutMs), () -> withLeaders(name)).isEmpty()) {
      throw Failures.explain(new TimeoutException(), CREATE, name);
    }
  }

  public String clusterId() {
    return Failures.await(cluster().clusterId(), DESCRIBE, "*");
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  private TopicDescription describe(String topic, AclOperation purpose) {
    var request =
        admin.describeTopics(List.of(topic), new DescribeTopicsOptions().timeoutMs(timeoutMs));
    return requireNonNull(Failures.await(request.allTopicNames(), purpose, topic).get(topic));
  }

  private DescribeClusterResult cluster() {
    return admin.describeCluster(new DescribeClusterOptions().timeoutMs(timeoutMs));
  }

  /** Only a partition's leader answers for its offsets. */
  private Optional<TopicDescription> withLeaders(String topic) {
    try {
      return find(topic, CREATE).filter(found -> endOffsets(topic).findAny().isPresent());
    } catch (KafkaException e) {
      if (e.getCause() instanceof RetriableException) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private LongStream endOffsets(String topic) {
    Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
    for (int partition = partitionCount(topic) - 1; partition >= 0; partition--) {
      latest.put(new TopicPartition(topic, partition), OffsetSpec.latest());
    }
    var ends = admin.listOffsets(latest, new ListOffsetsOptions().timeoutMs(timeoutMs));
    return Failures.await(ends.all(), DESCRIBE, topic).values().stream()
        .mapToLong(end -> end.offset());
  }
}
