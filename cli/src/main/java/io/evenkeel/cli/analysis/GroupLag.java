package io.evenkeel.cli.analysis;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.acl.AclOperation.DESCRIBE;

import io.evenkeel.cli.source.TopicSource;
import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Failures;
import io.evenkeel.internals.Offsets;
import io.evenkeel.internals.Skew;
import io.evenkeel.internals.TopicScan;
import io.evenkeel.internals.order.OrderSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;

/**
 * How far one consumer group is behind on a topic.
 *
 * @param lags the offsets that it has not committed, for each partition
 * @param members the partitions of each member that reads the topic
 * @param ordered whether it reads with {@code OrderedConsumer}
 */
record GroupLag(String id, List<Long> lags, List<List<Integer>> members, boolean ordered) {
  /** The groups that have committed offsets of the topic, the furthest behind first. */
  static List<GroupLag> of(TopicSource topic) {
    ClientSettings settings = ClientSettings.from(topic.config());
    List<TopicPartition> partitions =
        IntStream.range(0, topic.partitions())
            .mapToObj(p -> new TopicPartition(topic.name(), p))
            .toList();
    Admin admin = Admin.create(settings.within(settings.timeout()).admin());
    try {
      Map<String, ListConsumerGroupOffsetsSpec> asked = new HashMap<>();
      for (GroupListing group :
          Failures.await(admin.listGroups().valid(), DESCRIBE, topic.name())) {
        asked.put(group.groupId(), new ListConsumerGroupOffsetsSpec().topicPartitions(partitions));
      }
      if (asked.isEmpty()) {
        return List.of();
      }
      var commits = admin.listConsumerGroupOffsets(asked);
      Map<String, Map<TopicPartition, OffsetAndMetadata>> readers = new HashMap<>();
      for (String group : asked.keySet()) {
        ifAllowed(commits.partitionsToOffsetAndMetadata(group), topic)
            .filter(offsets -> offsets.values().stream().anyMatch(Objects::nonNull))
            .ifPresent(offsets -> readers.put(group, offsets));
      }
      return readers.isEmpty() ? List.of() : describe(readers, partitions, admin, topic);
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  long total() {
    return lags.stream().mapToLong(Long::longValue).sum();
  }

  int worstPartition() {
    return lags.indexOf(Collections.max(lags));
  }

  /** The busiest member's part of these loads over the members' mean. */
  double memberSkew(long[] loads) {
    return Skew.of(
        members.stream().mapToLong(own -> own.stream().mapToLong(p -> loads[p]).sum()).toArray());
  }

  private static List<GroupLag> describe(
      Map<String, Map<TopicPartition, OffsetAndMetadata>> readers,
      List<TopicPartition> partitions,
      Admin admin,
      TopicSource topic) {
    Offsets held;
    try (TopicScan scan =
        new TopicScan(
            ClientSettings.from(topic.config()),
            topic.name(),
            IsolationLevel.READ_COMMITTED,
            false)) {
      held = scan.held(topic.partitions());
    }
    var described = admin.describeConsumerGroups(readers.keySet()).describedGroups();
    List<GroupLag> groups = new ArrayList<>();
    readers.forEach(
        (id, offsets) -> {
          Offsets unread =
              held.startingAt(
                  p ->
                      Optional.ofNullable(offsets.get(partitions.get(p)))
                          .map(OffsetAndMetadata::offset)
                          .orElse(0L));
          Collection<MemberDescription> all =
              ifAllowed(requireNonNull(described.get(id)), topic)
                  .map(ConsumerGroupDescription::members)
                  .orElse(List.of());
          boolean ordered =
              all.stream()
                  .anyMatch(member -> member.clientId().endsWith(OrderSettings.CLIENT_ID_SUFFIX));
          List<List<Integer>> members =
              all.stream()
                  .map(member -> partitionsOf(member, partitions))
                  .filter(own -> !own.isEmpty())
                  .toList();
          groups.add(
              new GroupLag(
                  id,
                  partitions.stream().map(p -> unread.size(p.partition())).toList(),
                  members,
                  ordered));
        });
    groups.sort(Comparator.comparingLong(GroupLag::total).reversed().thenComparing(GroupLag::id));
    return groups;
  }

  private static List<Integer> partitionsOf(MemberDescription member, List<TopicPartition> all) {
    return all.stream()
        .filter(member.assignment().topicPartitions()::contains)
        .map(TopicPartition::partition)
        .toList();
  }

  /** A group may be hidden from this user, of another kind, or gone. */
  private static <T> Optional<T> ifAllowed(Future<T> request, TopicSource topic) {
    try {
      return Optional.of(Failures.await(request, DESCRIBE, topic.name()));
    } catch (KafkaException e) {
      if (e.getCause() instanceof ApiException && !(e.getCause() instanceof RetriableException)) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
