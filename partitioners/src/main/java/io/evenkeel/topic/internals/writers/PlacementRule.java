package io.evenkeel.topic.internals.writers;

import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A rule that may have placed a topic's records.
 *
 * @param id the rule's name for scripts
 * @param partitions the partition count that it works with, which may be less than the topic's
 * @param plan the plan, if the rule is one; otherwise it is a hash
 * @param adoption for a hash, the plan that places keys as it does, if there is one
 */
public record PlacementRule(
    String id,
    String description,
    int partitions,
    @Nullable Plan plan,
    @Nullable Plan adoption,
    Placement placement) {
  @FunctionalInterface
  public interface Placement {
    boolean explains(ConsumerRecord<byte[], byte[]> record, int partitions);
  }

  /** Whether this rule would put the record where it is. */
  public boolean explains(ConsumerRecord<byte[], byte[]> record) {
    return record.partition() < partitions && placement.explains(record, partitions);
  }

  /** The same hash over fewer partitions. */
  public PlacementRule over(int fewer) {
    Plan narrower =
        adoption != null && adoption.base() instanceof Base.Hash base
            ? Plan.hash(base.hash(), adoption.keySpec(), fewer).withFormats(adoption.formats())
            : null;
    return new PlacementRule(id, description, fewer, null, narrower, placement);
  }

  public boolean placesLike(PlacementRule other) {
    return (plan != null && other.plan != null)
        ? plan.placesAlike(other.plan)
        : id.equals(other.id) && partitions == other.partitions;
  }

  /** Whether this is a hash over fewer partitions than the topic has now. */
  public boolean isNarrowerThan(int topicPartitions) {
    return plan == null && partitions < topicPartitions;
  }

  public String name(int topicPartitions) {
    return isNarrowerThan(topicPartitions)
        ? "%s over %d of %d partitions".formatted(id, partitions, topicPartitions)
        : id;
  }

  /** The command that makes the {@link #adoption}. */
  public Optional<String> adoptionCommand() {
    if (adoption == null || !(adoption.base() instanceof Base.Hash base)) {
      return Optional.empty();
    }
    String key =
        adoption.keySpec().equals(KeySpec.SERIALIZED_KEY)
            ? ""
            : " --key '" + adoption.keySpec().toString().replace("'", "'\\''") + "'";
    return Optional.of(
        "evenkeel plan --partitions %d --by hash --hash %s%s --out plan.json"
            .formatted(partitions, base.hash(), key));
  }
}
