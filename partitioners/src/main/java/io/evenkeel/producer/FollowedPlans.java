package io.evenkeel.producer;

import static java.util.Objects.requireNonNull;

import io.evenkeel.plan.PlanException;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.PlanFollower;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Each governed topic's active plan in the plan topic.
 *
 * <p>The publisher has checked a version against its topic, so it is trusted, unless it has more
 * partitions than the cluster is known to have, as it may in a mirror whose topic has not grown, or
 * this producer could not follow it as it is meant. The version in use then stays.
 */
final class FollowedPlans implements PlanSource {
  private static final Logger LOG = LoggerFactory.getLogger(FollowedPlans.class);

  private final PartitionerConfig config;
  private final Map<String, String> names;
  private final Runnable onChange;
  private final PlanFollower follower;
  private final AtomicLong refusedCount = new AtomicLong();

  FollowedPlans(PartitionerConfig config, Runnable onChange) {
    this.config = config;
    this.names = config.planNames();
    this.onChange = onChange;
    this.follower =
        PlanFollower.start(
            config.originals(), config.planTopic(), Set.copyOf(names.values()), onChange);
  }

  @Override
  public OfTopic open(String topic, PartitionerMetrics.Group metrics) {
    String name = names.getOrDefault(topic, topic);
    Followed plans = new Followed(topic, name, new TopicChecks(config, topic, metrics, onChange));
    metrics.text(PartitionerMetric.PLAN_NAME, () -> name);
    metrics.number(
        PartitionerMetric.PLAN_VERSION,
        now -> plans.inForce().map(PlanVersion::version).orElse(-1));
    metrics.number(
        PartitionerMetric.PLAN_AGE,
        now -> plans.inForce().map(v -> now - v.publishedAt().toEpochMilli()).orElse(-1L));
    metrics.flag(
        PartitionerMetric.PLAN_CURRENT,
        () -> follower.isCurrent(name) && plans.inForce().equals(follower.inForce(name)));
    metrics.flag(PartitionerMetric.PLAN_TOPIC_REACHABLE, follower::isReachable);
    metrics.number(
        PartitionerMetric.REJECTED_PLANS,
        now -> (double) (follower.rejected() + refusedCount.get()));
    return plans;
  }

  @Override
  public void writesUngoverned(String topic, PartitionerMetrics.Group metrics) {
    metrics.onClose(
        follower.whenPlanned(
            topic,
            () -> {
              metrics.flag(PartitionerMetric.PLAN_IGNORED, () -> true);
              LOG.warn(
                  "Topic {} has an active plan, but this producer places it by Kafka's default. Add it to {}.",
                  topic,
                  PartitionerConfig.TOPICS);
            }));
  }

  @Override
  public void close() {
    follower.close();
  }

  private final class Followed implements OfTopic {
    private final String topic;
    private final String name;
    private final TopicChecks checks;
    private final AtomicReference<@Nullable Long> waitEnds = new AtomicReference<>();
    private final AtomicReference<@Nullable PlanVersion> rejected = new AtomicReference<>();
    private volatile int lastHeard;
    private volatile @Nullable PlanVersion inUse;

    Followed(String topic, String name, TopicChecks checks) {
      this.topic = topic;
      this.name = name;
      this.checks = checks;
    }

    @Override
    public Versioned current(int partitions) {
      // There is one wait for a first plan, however many sends come.
      waitEnds.compareAndSet(null, System.nanoTime() + config.planWait().toNanos());
      PlanVersion version =
          follower.await(
              name, Duration.ofNanos(requireNonNull(waitEnds.get()) - System.nanoTime()));
      lastHeard = partitions;
      PlanVersion kept = inUse;
      int known = checks.partitionsFor(version.plan(), partitions, kept == null);
      try {
        config
            .refusal(version)
            .ifPresent(
                reason -> {
                  throw new PlanException(
                      "Cannot follow the plan of topic %s. %s".formatted(topic, reason));
                });
        version.plan().requireFits(topic, known);

      } catch (PlanException e) {

        if (!checks.isCounting() && !version.equals(rejected.getAndSet(version))) {
          refusedCount.incrementAndGet();
          LOG.warn("Rejected {}: {}", version, e.getMessage());
        }
        if (kept == null) {
          throw e;
        }
        version = kept;
        version.plan().requireFits(topic, checks.partitionsFor(kept.plan(), known, false));
      }
      inUse = version;
      checks.watchCompaction(version.plan());
      return new Versioned(version.plan(), version);
    }

    /** The version by which the next record would be placed. */
    Optional<PlanVersion> inForce() {
      return follower
          .inForce(name)
          .filter(version -> config.refusal(version).isEmpty())
          .filter(
              version ->
                  lastHeard == 0
                      || version.plan().partitions()
                          <= checks.partitionsFor(version.plan(), lastHeard, false))
          .or(() -> Optional.ofNullable(inUse));
    }
  }
}
