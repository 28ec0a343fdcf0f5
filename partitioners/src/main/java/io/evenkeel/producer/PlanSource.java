package io.evenkeel.producer;

import io.evenkeel.plan.Plan;

/** Where a partitioner gets its plans. Threads share an instance. */
interface PlanSource extends AutoCloseable {
  /**
   * The plan to follow for a governed topic, checked against that topic. It is asked for when the
   * producer's metadata or a plan has changed, not for each record, and may wait a bounded time.
   *
   * @param partitions the topic's partition count as the producer last heard it
   */
  Plan plan(String topic, int partitions);

  /** Reports what is known of a topic's plan. */
  default void addMetrics(String topic, PartitionerMetrics.Group metrics) {}

  @Override
  default void close() {}
}
