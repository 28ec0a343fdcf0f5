package io.evenkeel.producer;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;

/**
 * The partitions of the governed topics that a producer writes, in the form that a partitioner is
 * handed. Asking Kafka's producer for each record would cost as much as routing it, so an answer is
 * kept for a second. Thread-safe.
 */
final class KnownTopics {
  private static final Executor IN_A_SECOND =
      CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, Runnable::run);

  private final ByteProducer producer;
  private final Map<String, List<PartitionInfo>> partitions = new HashMap<>();
  private volatile Cluster cluster = Cluster.empty();

  KnownTopics(ByteProducer producer) {
    this.producer = producer;
  }

  Cluster cluster() {
    return cluster;
  }

  /**
   * Asks about a topic, which may wait as {@code send} does, and runs {@code onExpiry} when the
   * answer is stale.
   */
  void refresh(String topic, Runnable onExpiry) {
    update(topic, producer.partitionsFor(topic));
    IN_A_SECOND.execute(onExpiry);
  }

  synchronized void forget(String topic) {
    partitions.remove(topic);
    rebuild();
  }

  private synchronized void update(String topic, List<PartitionInfo> now) {
    List<PartitionInfo> before = partitions.put(topic, now);
    if (before == null || !leaderless(before).equals(leaderless(now))) {
      rebuild();
    }
  }

  /** Routing asks only how many partitions there are, and which have a leader. */
  private void rebuild() {
    List<PartitionInfo> all = partitions.values().stream().flatMap(List::stream).toList();
    Set<Node> leaders =
        all.stream()
            .map(PartitionInfo::leader)
            .filter(Objects::nonNull)
            .collect(Collectors.toMap(Node::id, node -> node, (a, b) -> a))
            .values()
            .stream()
            .collect(Collectors.toSet());
    cluster = new Cluster(null, leaders, all, Set.of(), Set.of());
  }

  private static Map<Integer, Boolean> leaderless(List<PartitionInfo> partitions) {
    return partitions.stream()
        .collect(
            Collectors.toMap(PartitionInfo::partition, partition -> partition.leader() == null));
  }
}
