package io.evenkeel.cli.audit;

import io.evenkeel.cli.terminal.Text;
import io.evenkeel.plan.Plan;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A rule that may have placed a topic's records.
 *
 * @param id the rule's name for scripts
 * @param partitions the partition count that it works with, which may be an earlier one
 * @param plan the plan, if the rule is one; otherwise it is a hash
 */
record PlacementRule(
    String id, String description, int partitions, @Nullable Plan plan, Placement placement) {

  @FunctionalInterface
  interface Placement {
    boolean explains(ConsumerRecord<byte[], byte[]> record, int partitions);
  }

  /** Whether this rule would put the record where it is. */
  boolean explains(ConsumerRecord<byte[], byte[]> record) {
    return record.partition() < partitions && placement.explains(record, partitions);
  }

  /** The same hash in the days when the topic had fewer partitions. */
  PlacementRule over(int fewer) {
    return new PlacementRule(id, description, fewer, null, placement);
  }

  boolean placesLike(PlacementRule other) {
    return (plan != null && other.plan != null)
        ? plan.placesAlike(other.plan)
        : id.equals(other.id) && partitions == other.partitions;
  }

  /** Whether this is a hash over fewer partitions than the topic has now. */
  boolean isOutgrown(int topicPartitions) {
    return plan == null && partitions < topicPartitions;
  }

  String name(int topicPartitions) {
    return id + (isOutgrown(topicPartitions) ? " over " + Text.count(partitions, "partition") : "");
  }
}
