package io.evenkeel.producer;

import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyReader;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import java.util.Arrays;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * All that is needed to place a topic's records, worked out once for one state of the cluster's
 * metadata and of the plans. Threads share an instance.
 */
final class TopicRoute {
  /** A governed topic's plan, compiled, with a counter for each of its partitions. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared, and read for each record.
  record Governed(Plan plan, Router router, KeyReader keys, LongAdder[] counters) {}

  private final String topic;
  private final Cluster cluster;
  private final int planChanges;
  private final int partitions;
  private final @Nullable Governed governed;
  private final boolean ignoresKeys;
  private final StickyCursor cursor;
  private final int[] keylessTargets;

  TopicRoute(
      String topic,
      Cluster cluster,
      int planChanges,
      @Nullable Governed governed,
      boolean ignoresKeys,
      StickyCursor cursor) {
    this.topic = topic;
    this.cluster = cluster;
    this.planChanges = planChanges;
    this.partitions = cluster.partitionsForTopic(topic).size();
    this.governed = governed;
    this.ignoresKeys = ignoresKeys;
    this.cursor = cursor;
    int[] shared =
        governed == null
            ? IntStream.range(0, partitions).toArray()
            : governed.plan().sharedPartitions().stream().mapToInt(Integer::intValue).toArray();
    int[] led = Arrays.stream(shared).filter(this::mayHaveLeader).toArray();
    this.keylessTargets = led.length > 0 ? led : shared;
  }

  /** A producer replaces its {@code Cluster} whenever anything in it changes. */
  @SuppressWarnings("ReferenceEquality")
  boolean isFor(Cluster cluster, int planChanges) {
    return this.cluster == cluster && this.planChanges == planChanges;
  }

  int partition(
      @Nullable Object key,
      byte @Nullable [] keyBytes,
      @Nullable Object value,
      byte @Nullable [] valueBytes) {
    if (governed == null) {
      return keyBytes == null || ignoresKeys
          ? cursor.next(keylessTargets, keyBytes, valueBytes)
          : Hashes.kafkaPartition(keyBytes, partitions);
    }
    int partition =
        governed.router().isKeyless(keyBytes)
            ? cursor.next(keylessTargets, keyBytes, valueBytes)
            : governed.router().partition(topic, key, keyBytes, value, valueBytes);
    governed.counters()[partition].increment();
    return partition;
  }

  /**
   * Places a record that was most likely placed on {@code previous} a moment ago. It stays there if
   * it may, and then takes no second turn in any rotation and is not counted twice.
   */
  int partitionAgain(
      int previous,
      @Nullable Object key,
      byte @Nullable [] keyBytes,
      @Nullable Object value,
      byte @Nullable [] valueBytes) {
    boolean mayStay;
    if (governed == null || governed.router().isKeyless(keyBytes)) {
      mayStay =
          (keyBytes == null || ignoresKeys) && Arrays.binarySearch(keylessTargets, previous) >= 0;
    } else if (governed.plan().subKey() != null) {
      // Nothing takes turns under a sub-key, so the router may be asked again.
      mayStay = governed.router().partition(topic, key, keyBytes, value, valueBytes) == previous;
    } else {
      Key columns = governed.keys().read(topic, key, keyBytes, value, valueBytes);
      mayStay = governed.router().partitionsOf(columns).contains(previous);
    }
    return mayStay ? previous : partition(key, keyBytes, value, valueBytes);
  }

  /** A partition that the producer has not heard of was just added, and probably has a leader. */
  private boolean mayHaveLeader(int partition) {
    PartitionInfo info = cluster.partition(new TopicPartition(topic, partition));
    return info == null || info.leader() != null;
  }
}
