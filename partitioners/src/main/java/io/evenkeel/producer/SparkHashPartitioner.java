package io.evenkeel.producer;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import org.apache.kafka.common.config.ConfigException;

/**
 * Places each record on the partition that Spark would, null keys too. It needs no plan.
 *
 * <pre>{@code
 * partitioner.class=io.evenkeel.producer.SparkHashPartitioner
 * evenkeel.hash=sql
 * evenkeel.key=tenant string, id long
 * }</pre>
 *
 * <p>Like Kafka's default, it follows the topic's partition count, so adding partitions moves keys.
 * A key that does not fit {@code evenkeel.key} fails its {@code send}, and so does a spec that
 * reads the value on a compacted topic. Threads may share an instance.
 */
public final class SparkHashPartitioner extends EvenkeelPartitioner {
  /** For the producer, which then calls {@code configure}. */
  public SparkHashPartitioner() {}

  @Override
  PlanSource plans(PartitionerConfig config, Runnable onChange) {
    KeyHash hash = config.hash();
    KeySpec key = config.key(hash);
    config
        .refusal(Plan.hash(hash, key, 1))
        .ifPresent(
            reason -> {
              throw new ConfigException(PartitionerConfig.KEY, key.toString(), reason);
            });
    return (topic, metrics) -> {
      TopicChecks checks = new TopicChecks(config, topic, metrics, onChange);
      return partitions -> {
        Plan plan = Plan.hash(hash, key, partitions);
        checks.requireSafe(plan);
        return new PlanSource.Versioned(plan, null);
      };
    };
  }
}
