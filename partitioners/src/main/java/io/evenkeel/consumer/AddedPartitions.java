package io.evenkeel.consumer;

import io.evenkeel.internals.Offsets;
import io.evenkeel.internals.Progress;
import io.evenkeel.internals.TopicScan;
import io.evenkeel.internals.order.Stamp;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads an added partition from its start. A key moves there before the group has noticed it, so
 * Kafka's default, {@code auto.offset.reset=latest}, would skip that key's records.
 */
final class AddedPartitions {
  /** Enough to hold a record, between transaction markers. */
  private static final int OFFSETS_PROBED = 20;

  private final Consumer<?, ?> consumer;
  private final ConsumerSettings settings;
  private final Set<TopicPartition> pending = new HashSet<>();
  private final Map<String, Integer> firstCounts = new HashMap<>();

  AddedPartitions(Consumer<?, ?> consumer, ConsumerSettings settings) {
    this.consumer = consumer;
    this.settings = settings;
  }

  /**
   * Takes the partitions that have just been assigned. Those that a failure or a wakeup keeps it
   * from are taken at the next call.
   */
  void rewind(Collection<TopicPartition> assigned) {
    if (settings.startsAtEnd()) {
      pending.addAll(assigned);
    }
    if (!pending.isEmpty()) {
      pending.retainAll(consumer.assignment());
      pending.stream().collect(Collectors.groupingBy(TopicPartition::topic)).forEach(this::rewind);
      pending.clear();
    }
  }

  /**
   * A partition with no committed offset is new if this consumer has seen the topic without it.
   * Otherwise it is taken for new if the group has read others, and it is empty or starts with a
   * stamp.
   */
  private void rewind(String topic, List<TopicPartition> assigned) {
    int count =
        Math.max(
            consumer.partitionsFor(topic).size(),
            assigned.stream().mapToInt(TopicPartition::partition).max().orElseThrow() + 1);
    int before = firstCounts.computeIfAbsent(topic, any -> count);
    Map<TopicPartition, OffsetAndMetadata> committed =
        consumer.committed(
            IntStream.range(0, count)
                .mapToObj(p -> new TopicPartition(topic, p))
                .collect(Collectors.toSet()));
    boolean hasRead = committed.values().stream().anyMatch(Objects::nonNull);
    List<TopicPartition> unread =
        assigned.stream().filter(partition -> committed.get(partition) == null).toList();
    List<TopicPartition> inDoubt =
        unread.stream().filter(partition -> hasRead && partition.partition() < before).toList();
    Set<Integer> old = inDoubt.isEmpty() ? Set.of() : startingWithNoStamp(topic, count, inDoubt);
    List<TopicPartition> added =
        unread.stream()
            .filter(
                partition ->
                    partition.partition() >= before
                        || (hasRead && !old.contains(partition.partition())))
            .toList();
    if (!added.isEmpty()) {
      consumer.seekToBeginning(added);
    }
  }

  private Set<Integer> startingWithNoStamp(
      String topic, int count, List<TopicPartition> partitions) {
    Map<Integer, Boolean> stamped = new HashMap<>();
    try (TopicScan scan =
        new TopicScan(settings.connection(), topic, IsolationLevel.READ_UNCOMMITTED, false)) {
      Offsets held = scan.held(count);
      long[] until = held.from().clone();
      partitions.forEach(
          each -> until[each.partition()] += Math.min(OFFSETS_PROBED, held.size(each.partition())));
      scan.read(
          new Offsets(held.from(), until),
          Progress.NONE,
          record ->
              stamped.putIfAbsent(
                  record.partition(), record.headers().lastHeader(Stamp.HEADER) != null));
    }
    stamped.values().removeIf(Boolean::booleanValue);
    return stamped.keySet();
  }
}
