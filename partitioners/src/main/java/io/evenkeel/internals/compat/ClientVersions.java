package io.evenkeel.internals.compat;

import io.evenkeel.internals.Failures;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Calls that differ between Kafka's clients 3.9 and 4.x. */
public final class ClientVersions {
  private static final boolean ACKNOWLEDGES_WITH_HEADERS =
      has(ProducerInterceptor.class, "onAcknowledgement", 3);
  private static final boolean HAS_NEXT_OFFSETS = has(ConsumerRecords.class, "nextOffsets", 0);

  private ClientVersions() {}

  public static void onAcknowledgement(
      ProducerInterceptor<?, ?> interceptor,
      RecordMetadata metadata,
      @Nullable Exception failure,
      Headers headers) {
    if (ACKNOWLEDGES_WITH_HEADERS) {
      interceptor.onAcknowledgement(metadata, failure, headers);
    } else {
      interceptor.onAcknowledgement(metadata, failure);
    }
  }

  /** The records of a poll, with some partitions cut short before these offsets. */
  @SuppressWarnings({"deprecation", "removal"}) // Clients 3.9 have no other constructor.
  public static <K, V> ConsumerRecords<K, V> cut(
      ConsumerRecords<K, V> polled, Map<TopicPartition, Long> ends) {
    Map<TopicPartition, List<ConsumerRecord<K, V>>> kept = new LinkedHashMap<>();
    for (TopicPartition partition : polled.partitions()) {
      long end = ends.getOrDefault(partition, Long.MAX_VALUE);
      kept.put(
          partition,
          polled.records(partition).stream().takeWhile(record -> record.offset() < end).toList());
    }
    kept.values().removeIf(List::isEmpty);
    if (!HAS_NEXT_OFFSETS) {
      return new ConsumerRecords<>(kept);
    }
    Map<TopicPartition, OffsetAndMetadata> next = new HashMap<>(polled.nextOffsets());
    ends.forEach((partition, end) -> next.put(partition, new OffsetAndMetadata(end)));
    return new ConsumerRecords<>(kept, next);
  }

  /** Whether a poll has moved any position, if only past transaction markers. */
  public static boolean hasNews(ConsumerRecords<?, ?> polled) {
    return !polled.isEmpty() || (HAS_NEXT_OFFSETS && !polled.nextOffsets().isEmpty());
  }

  /** The groups whose members may read a topic through Kafka's consumer. */
  @SuppressWarnings({"deprecation", "removal"}) // Clients before 4.1 lack the successor.
  public static List<String> consumerGroups(Admin admin, String topic) {
    return Failures.await(admin.listConsumerGroups().all(), AclOperation.DESCRIBE, topic).stream()
        .map(group -> group.groupId())
        .toList();
  }

  /**
   * The live groups under {@code group.protocol=streams} that read a topic; none where the client
   * cannot ask.
   */
  public static List<String> streamsGroupsReading(Admin admin, String topic) {
    return has(Admin.class, "describeStreamsGroups", 1)
        ? StreamsGroups.reading(admin, topic)
        : List.of();
  }

  private static boolean has(Class<?> type, String method, int parameters) {
    return Arrays.stream(type.getMethods())
        .anyMatch(m -> m.getName().equals(method) && m.getParameterCount() == parameters);
  }

  /** Apart, because older clients cannot link it. */
  private static final class StreamsGroups {
    static List<String> reading(Admin admin, String topic) {
      List<String> ids =
          Failures.await(admin.listGroups().all(), AclOperation.DESCRIBE, topic).stream()
              .filter(group -> group.type().equals(Optional.of(GroupType.STREAMS)))
              .map(GroupListing::groupId)
              .toList();
      return ids.isEmpty()
          ? ids
          : Failures.await(admin.describeStreamsGroups(ids).all(), AclOperation.DESCRIBE, topic)
              .values()
              .stream()
              .filter(group -> !group.members().isEmpty())
              .filter(
                  group ->
                      group.subtopologies().stream()
                          .anyMatch(part -> part.sourceTopics().contains(topic)))
              .map(group -> group.groupId())
              .toList();
    }
  }
}
