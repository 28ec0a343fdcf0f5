package io.evenkeel.producer;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.evenkeel.hash.internals.Hashes;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.RecordView;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import io.evenkeel.topic.PlanVersion;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.errors.ApiException;
import org.jspecify.annotations.Nullable;

/**
 * All that is needed to place a topic's records, worked out once for one state of the cluster's
 * metadata and of the plans. Threads share an instance.
 */
final class TopicRoute {
  /** A governed topic's plan, compiled, with a counter for each of its partitions. */
  record Governed(@Nullable PlanVersion version, Router router, StripedCounts counters) {}

  private final String topic;

  private final int partitions;
  private final @Nullable Governed governed;
  private final boolean ignoresKeys;
  private final StickyCursor cursor;
  private final int[] keylessTargets;

  /** The partitions with no leader, if the plan deals any key in turn to one of them. */
  private final @Nullable Set<Integer> avoided;

  TopicRoute(
      String topic,
      Cluster cluster,
      @Nullable Governed governed,
      boolean ignoresKeys,
      StickyCursor cursor) {
    this.topic = topic;

    this.partitions = cluster.partitionsForTopic(topic).size();
    this.governed = governed;
    this.ignoresKeys = ignoresKeys;
    this.cursor = cursor;
    int[] shared =
        governed == null
            ? IntStream.range(0, partitions).toArray()
            : governed.router().plan().sharedPartitions().stream()
                .mapToInt(Integer::intValue)
                .toArray();
    // A partition that the producer has not heard of was just added, and probably has a leader.
    Set<Integer> leaderless =
        cluster.partitionsForTopic(topic).stream()
            .filter(p -> p.leader() == null)
            .map(PartitionInfo::partition)
            .collect(toSet());
    int[] led = Arrays.stream(shared).filter(p -> !leaderless.contains(p)).toArray();
    this.keylessTargets = led.length > 0 ? led : shared;
    this.avoided =
        governed != null && dealsTo(governed.router().plan(), leaderless) ? leaderless : null;
  }

  /** The version that places these records; null if the plan is not from the plan topic. */
  @Nullable PlanVersion version() {
    return governed == null ? null : governed.version();
  }

  /**
   * A producer tells only the callback of an {@link ApiException}, such as a registry's timeout,
   * and the record may be lost unseen.
   */
  static KafkaException thrownFromSend(ApiException failure) {
    return new KafkaException("The record cannot be placed. " + failure.getMessage(), failure);
  }

  int partitionOrThrow(RecordView record) {
    try {
      return partition(record);
    } catch (ApiException e) {
      throw thrownFromSend(e);
    }
  }

  /** Whether the record may go to any partition, and so has no order to keep. */
  boolean isKeyless(RecordView record) {
    return governed == null || governed.router().isKeyless(record.keyBytes());
  }

  boolean plansFor(int partition) {
    return partition < requireNonNull(governed).router().plan().partitions();
  }

  /** Whether every record like this one goes to this partition. It counts nothing. */
  boolean placesOnlyOn(int partition, RecordView record) {
    Router router = requireNonNull(governed).router();
    try {
      return router.plan().subKey() != null
          ? !isKeyless(record) && router.partition(record) == partition
          : router.partitionsOf(router.keyOf(record)).equals(List.of(partition));
    } catch (KeyException | ApiException unreadable) {
      return false;
    }
  }

  /** As {@link #partition(RecordView)}, with no view made for a scalar key. */
  int partition(
      @Nullable Object key,
      byte @Nullable [] keyBytes,
      @Nullable Object value,
      byte @Nullable [] valueBytes) {
    if (avoided != null) {
      return partition(new RecordView(topic, key, keyBytes, value, valueBytes, null));
    }
    return counted(
        governed == null || governed.router().isKeyless(keyBytes)
            ? asKafkaWould(keyBytes, valueBytes)
            : governed.router().partition(topic, key, keyBytes, value, valueBytes));
  }

  int partition(RecordView record) {
    return counted(
        governed == null || governed.router().isKeyless(record.keyBytes())
            ? asKafkaWould(record.keyBytes(), record.valueBytes())
            : withLeader(governed, record));
  }

  /**
   * Places a record that was most likely placed on {@code previous} a moment ago. It stays there if
   * it may, and then takes no second turn in any rotation and is not counted twice.
   */
  int partitionAgain(int previous, RecordView record) {
    boolean mayStay;
    if (governed == null || governed.router().isKeyless(record.keyBytes())) {
      mayStay =
          (record.keyBytes() == null || ignoresKeys)
              && Arrays.binarySearch(keylessTargets, previous) >= 0;
    } else if (governed.router().plan().subKey() != null) {
      // Nothing takes turns under a sub-key, so the router may be asked again.
      mayStay = governed.router().partition(record) == previous;
    } else {
      mayStay = governed.router().partitionsOf(governed.router().keyOf(record)).contains(previous);
    }
    return mayStay ? previous : partition(record);
  }

  private static boolean dealsTo(Plan plan, Set<Integer> partitions) {
    return plan.subKey() == null
        && !partitions.isEmpty()
        && plan.rules().stream()
            .anyMatch(
                rule ->
                    rule.partitions().size() > 1
                        && !Collections.disjoint(rule.partitions(), partitions));
  }

  /** A key that is dealt in turn has no order to keep, so it skips a partition with no leader. */
  private int withLeader(Governed by, RecordView record) {
    int partition = by.router().partition(record);
    if (avoided == null || !avoided.contains(partition)) {
      return partition;
    }
    List<Integer> led = new ArrayList<>(by.router().partitionsOf(by.router().keyOf(record)));
    led.removeAll(avoided);
    return led.isEmpty() ? partition : led.get(ThreadLocalRandom.current().nextInt(led.size()));
  }

  private int asKafkaWould(byte @Nullable [] keyBytes, byte @Nullable [] valueBytes) {
    return keyBytes == null || ignoresKeys
        ? cursor.next(keylessTargets, keyBytes, valueBytes)
        : Hashes.kafkaPartition(keyBytes, partitions);
  }

  private int counted(int partition) {
    if (governed != null) {
      governed.counters().increment(partition);
    }
    return partition;
  }
}
