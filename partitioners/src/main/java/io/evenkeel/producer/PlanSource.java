package io.evenkeel.producer;

import io.evenkeel.plan.Plan;
import io.evenkeel.topic.PlanVersion;
import org.jspecify.annotations.Nullable;

/** Where a partitioner gets its plans. Threads share an instance. */
interface PlanSource extends AutoCloseable {
  /** A plan, and its version if it comes from the plan topic. */
  record Versioned(Plan plan, @Nullable PlanVersion version) {}

  /** The plans of one governed topic. */
  interface OfTopic {
    /**
     * The plan to follow, checked against the topic. It is asked for when the producer's metadata
     * or a plan has changed, not for each record, and may wait a bounded time.
     *
     * @param partitions the topic's partition count as the producer last heard it
     */
    Versioned current(int partitions);
  }

  /** Starts on a topic, and reports what is known of its plan among these metrics. */
  OfTopic open(String topic, PartitionerMetrics.Group metrics);

  /** Hears that the producer writes a topic which it does not govern. */
  default void writesUngoverned(String topic, PartitionerMetrics.Group metrics) {}

  @Override
  default void close() {}
}
