package io.evenkeel.producer;

import io.evenkeel.plan.Plan;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.PlanFollower;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.config.ConfigException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Each governed topic's active plan in the plan topic.
 *
 * <p>The publisher has checked a version against its topic, so it is trusted unless the cluster
 * says that it has too many partitions, as it may in a mirrored cluster whose topic has not grown.
 */
final class FollowedPlans implements PlanSource {
  private static final Logger LOG = LoggerFactory.getLogger(FollowedPlans.class);

  private final Duration wait;
  private final TopicChecks checks;
  private final PlanFollower follower;
  private final Map<String, PlanVersion> inUse = new ConcurrentHashMap<>();
  private final Map<String, PlanVersion> misfits = new ConcurrentHashMap<>();
  private final AtomicLong misfitCount = new AtomicLong();

  FollowedPlans(PartitionerConfig config, Runnable onChange) {
    Set<String> topics = config.topics().orElseThrow(FollowedPlans::noTopics);
    this.wait = config.planWait();
    this.checks = new TopicChecks(config);
    this.follower = PlanFollower.start(config.originals(), config.planTopic(), topics, onChange);
  }

  @Override
  public Plan plan(String topic, int partitions) {
    PlanVersion version = follower.await(topic, wait);
    Plan plan = version.plan();
    try {
      checks.partitionsFor(plan, topic, partitions).ifPresent(n -> plan.requireFits(topic, n));
    } catch (IllegalArgumentException e) {
      if (!version.equals(misfits.put(topic, version))) {
        misfitCount.incrementAndGet();
        LOG.warn("Rejected {}: {}", version, e.getMessage());
      }
      PlanVersion kept = inUse.get(topic);
      if (kept == null || kept.plan().partitions() > partitions) {
        throw e;
      }
      return kept.plan();
    }
    inUse.put(topic, version);
    misfits.remove(topic);
    return plan;
  }

  @Override
  public void addMetrics(String topic, PartitionerMetrics.Group metrics) {
    metrics.text(PartitionerMetric.PLAN_NAME, () -> topic);
    metrics.number(
        PartitionerMetric.PLAN_VERSION, now -> inForce(topic).map(PlanVersion::version).orElse(-1));
    metrics.number(
        PartitionerMetric.PLAN_AGE,
        now -> inForce(topic).map(v -> now - v.publishedAt().toEpochMilli()).orElse(-1L));
    metrics.flag(
        PartitionerMetric.PLAN_CURRENT,
        () -> follower.isCurrent(topic) && inForce(topic).equals(follower.inForce(topic)));
    metrics.flag(PartitionerMetric.PLAN_TOPIC_REACHABLE, follower::isReachable);
    metrics.number(
        PartitionerMetric.REJECTED_PLANS,
        now -> (double) (follower.rejected() + misfitCount.get()));
  }

  @Override
  public void close() {
    follower.close();
  }

  /** The version by which the next record would be placed. */
  private Optional<PlanVersion> inForce(String topic) {
    return follower
        .inForce(topic)
        .filter(version -> !version.equals(misfits.get(topic)))
        .or(() -> Optional.ofNullable(inUse.get(topic)));
  }

  private static ConfigException noTopics() {
    return new ConfigException(
        "Set %s to the topics whose plans to follow, or %s to a plan file."
            .formatted(PartitionerConfig.TOPICS, PartitionerConfig.PLAN_FILE));
  }
}
