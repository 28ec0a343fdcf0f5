package io.evenkeel.internals;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.acl.AclOperation.CREATE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE_CONFIGS;

import io.evenkeel.internals.compat.ClientVersions;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreatePartitionsOptions;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeClusterResult;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks a cluster about its topics. A failure is a {@link KafkaException} that names the missing
 * topic or ACL. Threads may share an instance.
 */
public final class TopicInspector implements AutoCloseable {
  /** What a new topic would get. */
  public record Defaults(int replicas, Map<String, String> settings) {
    public int number(String setting, int absent) {
      return Integer.parseInt(settings.getOrDefault(setting, String.valueOf(absent)));
    }
  }

  private static final Logger LOG = LoggerFactory.getLogger(TopicInspector.class);
  private static final int TOPICS_CONSULTED = 20;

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
    try {
      return new TopicInspector(Admin.create(settings.within(timeout).admin()), timeout);
    } catch (KafkaException e) {
      throw Failures.withoutSecrets(e);
    }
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
    return offsets(topic, OffsetSpec.latest()).values().stream().anyMatch(end -> end > 0);
  }

  public Uuid topicId(String topic) {
    return describe(topic, DESCRIBE).topicId();
  }

  /** An offset for each partition, in their order; -1 where no record has such a timestamp. */
  public SortedMap<Integer, Long> offsets(String topic, OffsetSpec spec) {
    Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
    for (int partition = partitionCount(topic) - 1; partition >= 0; partition--) {
      asked.put(new TopicPartition(topic, partition), spec);
    }
    SortedMap<Integer, Long> offsets = new TreeMap<>();
    Failures.await(
            admin.listOffsets(asked, new ListOffsetsOptions().timeoutMs(timeoutMs)).all(),
            DESCRIBE,
            topic)
        .forEach((partition, found) -> offsets.put(partition.partition(), found.offset()));
    return offsets;
  }

  /** The groups that read the topic now, and have a member whose client id is not of this kind. */
  public SortedSet<String> liveGroupsWithout(Predicate<String> clientIds, String topic) {
    SortedSet<String> groups = new TreeSet<>(ClientVersions.streamsGroupsReading(admin, topic));
    List<String> all = ClientVersions.consumerGroups(admin, topic);
    admin
        .describeConsumerGroups(all)
        .describedGroups()
        .forEach(
            (id, request) -> {
              Collection<MemberDescription> members;
              try {
                members = Failures.await(request, DESCRIBE, topic).members();
              } catch (KafkaException e) {
                if (e.getCause() instanceof GroupIdNotFoundException) {
                  return;
                }
                throw e;
              }
              if (members.stream().anyMatch(member -> !clientIds.test(member.clientId()))
                  && reads(id, members, topic)) {
                groups.add(id);
              }
            });
    return groups;
  }

  /** A group that is rebalancing shows no assignment, and is judged by its offsets. */
  private boolean reads(String group, Collection<MemberDescription> members, String topic) {
    List<TopicPartition> assigned =
        members.stream().flatMap(member -> member.assignment().topicPartitions().stream()).toList();
    Collection<TopicPartition> partitions =
        !assigned.isEmpty()
            ? assigned
            : Failures.await(
                    admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata(),
                    DESCRIBE,
                    topic)
                .keySet();
    return partitions.stream().anyMatch(partition -> partition.topic().equals(topic));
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
    return toMap(requireNonNull(configs.get(resource)));
  }

  /** Checks that a topic could be created, and creates nothing. */
  public Defaults rehearse(NewTopic topic) {
    String name = topic.name();
    var request =
        admin.createTopics(
            List.of(topic), new CreateTopicsOptions().timeoutMs(timeoutMs).validateOnly(true));
    Failures.await(request.all(), CREATE, name);
    return new Defaults(
        Failures.await(request.replicationFactor(name), DESCRIBE_CONFIGS, name),
        toMap(Failures.await(request.config(name), DESCRIBE_CONFIGS, name)));
  }

  /**
   * How many replicas the cluster means an internal topic to have, whichever brokers are up. Where
   * the brokers' settings are hidden, that is judged by its size and by the topics that it has.
   */
  public int intendedReplicas() {
    Collection<Node> up = Failures.await(cluster().nodes(), DESCRIBE, "*");
    try {
      ConfigResource broker =
          new ConfigResource(ConfigResource.Type.BROKER, up.iterator().next().idString());
      var request =
          admin.describeConfigs(
              List.of(broker), new DescribeConfigsOptions().timeoutMs(timeoutMs / 5));
      String replicas =
          toMap(requireNonNull(Failures.await(request.all(), DESCRIBE_CONFIGS, "*").get(broker)))
              .get("offsets.topic.replication.factor");
      if (replicas != null) {
        return Math.max(up.size(), Integer.parseInt(replicas));
      }
    } catch (InterruptException e) {
      throw e;
    } catch (KafkaException hidden) {
      LOG.debug("The brokers' settings cannot be read.", hidden);
    }
    var names =
        admin.listTopics(new ListTopicsOptions().listInternal(true).timeoutMs(timeoutMs)).names();
    return Failures.await(names, DESCRIBE, "*").stream()
        .sorted()
        .limit(TOPICS_CONSULTED)
        .flatMap(name -> find(name, DESCRIBE).stream())
        .mapToInt(topic -> topic.partitions().get(0).replicas().size())
        .reduce(up.size(), Math::max);
  }

  /** Adds partitions in one request, and returns once each has a leader. */
  public void grow(List<String> topics, int partitions) {
    Map<String, NewPartitions> sizes = new HashMap<>();
    topics.forEach(topic -> sizes.put(topic, NewPartitions.increaseTo(partitions)));
    // A missing right to one topic must not leave the others grown.
    for (boolean rehearsal : List.of(true, false)) {
      admin
          .createPartitions(
              sizes, new CreatePartitionsOptions().timeoutMs(timeoutMs).validateOnly(rehearsal))
          .values()
          .forEach((topic, request) -> Failures.await(request, AclOperation.ALTER, topic));
    }
    topics.forEach(topic -> awaitLeaders(topic, partitions));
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
    awaitLeaders(name);
  }

  /** Brokers learn of a new topic a moment after the controller has answered. */
  public void awaitLeaders(String topic) {
    awaitLeaders(topic, 1);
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

  private void awaitLeaders(String topic, int partitions) {
    if (Threads.retry(
            Duration.ofMillis(timeoutMs),
            () -> withLeaders(topic).filter(found -> found.partitions().size() >= partitions))
        .isEmpty()) {
      throw Failures.explain(new TimeoutException(), CREATE, topic);
    }
  }

  private static Map<String, String> toMap(Config config) {
    Map<String, String> settings = new HashMap<>();
    for (ConfigEntry entry : config.entries()) {
      if (entry.value() != null) {
        settings.put(entry.name(), entry.value());
      }
    }
    return settings;
  }

  private DescribeClusterResult cluster() {
    return admin.describeCluster(new DescribeClusterOptions().timeoutMs(timeoutMs));
  }

  /** Only a partition's leader answers for its offsets. */
  private Optional<TopicDescription> withLeaders(String topic) {
    try {
      return find(topic, CREATE).filter(found -> !offsets(topic, OffsetSpec.latest()).isEmpty());
    } catch (KafkaException e) {
      if (e.getCause() instanceof RetriableException) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
