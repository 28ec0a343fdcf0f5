package io.evenkeel.producer;

/**
 * Places records by a range or hot-key plan, from a file or from the plan topic.
 *
 * <pre>{@code
 * partitioner.class=io.evenkeel.producer.PlanPartitioner
 * evenkeel.topics=orders
 * }</pre>
 *
 * <p>A governed topic is never written by another rule. With no plan, {@code send} throws, after
 * one wait of {@code evenkeel.plan.wait.ms}; once there is one, it stays in force through outages
 * and unreadable records until a new version is applied. Partitions that the plan does not name
 * stay unused. Other topics get Kafka's usual placement. Threads may share an instance.
 */
public final class PlanPartitioner extends EvenkeelPartitioner {
  /** For the producer, which then calls {@code configure}. */
  public PlanPartitioner() {}

  @Override
  PlanSource plans(PartitionerConfig config, Runnable onChange) {
    return config
        .planFile()
        .<PlanSource>map(file -> new FilePlan(file, config, onChange))
        .orElseGet(() -> new FollowedPlans(config, onChange));
  }
}
