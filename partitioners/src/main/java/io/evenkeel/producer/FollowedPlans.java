package io.evenkeel.producer;

import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.PlanFollower;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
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
  private final PartitionerConfig config;
  private final PlanFollower follower;

  private final AtomicLong tooLargeCount = new AtomicLong();

  FollowedPlans(PartitionerConfig config, Runnable onChange) {
    Set<String> topics = config.topics().orElseThrow(FollowedPlans::noTopics);
    this.wait = config.planWait();
    this.config = config;
    this.follower = PlanFollower.start(config.originals(), config.planTopic(), topics, onChange);
  }

  @Override
  public OfTopic open(String topic, PartitionerMetrics.Group metrics) {
    Followed plans = new Followed(topic);
    metrics.text(PartitionerMetric.PLAN_NAME, () -> topic);
    metrics.number(
        PartitionerMetric.PLAN_VERSION,
        now -> plans.inForce().map(PlanVersion::version).orElse(-1));
    metrics.number(
        PartitionerMetric.PLAN_AGE,
        now -> plans.inForce().map(v -> now - v.publishedAt().toEpochMilli()).orElse(-1L));
    metrics.flag(
        PartitionerMetric.PLAN_CURRENT,
        () -> follower.isCurrent(topic) && plans.inForce().equals(follower.inForce(topic)));
    metrics.flag(PartitionerMetric.PLAN_TOPIC_REACHABLE, follower::isReachable);
    metrics.number(
        PartitionerMetric.REJECTED_PLANS,
        now -> (double) (follower.rejected() + tooLargeCount.get()));
    return plans;
  }

  @Override
  public void close() {
    follower.close();
  }

  private static ConfigException noTopics() {
    return new ConfigException(
        "Set %s to the topics whose plans to follow, or %s to a plan file."
            .formatted(PartitionerConfig.TOPICS, PartitionerConfig.PLAN_FILE));
  }

  private final class Followed implements OfTopic {
    private final String topic;
    private final TopicChecks checks;
    private final AtomicReference<@Nullable PlanVersion> tooLarge = new AtomicReference<>();
    private volatile @Nullable PlanVersion inUse;

    Followed(String topic) {
      this.topic = topic;
      this.checks = new TopicChecks(config, topic);
    }

    @Override
    public Versioned current(int partitions) {
      PlanVersion version = follower.await(topic, wait);
      Plan plan = version.plan();
      try {
        checks.partitionsFor(plan, partitions).ifPresent(count -> plan.requireFits(topic, count));
      } catch (PlanException e) {
        if (!version.equals(tooLarge.getAndSet(version))) {
          tooLargeCount.incrementAndGet();
          LOG.warn("Rejected {}: {}", version, e.getMessage());
        }
        PlanVersion kept = inUse;
        if (kept == null || kept.plan().partitions() > partitions) {
          throw e;
        }
        return new Versioned(kept.plan(), kept.version());
      }
      inUse = version;
      tooLarge.set(null);
      return new Versioned(plan, version.version());
    }

    /** The version by which the next record would be placed. */
    Optional<PlanVersion> inForce() {
      return follower
          .inForce(topic)
          .filter(version -> !version.equals(tooLarge.get()))
          .or(() -> Optional.ofNullable(inUse));
    }
  }
}
