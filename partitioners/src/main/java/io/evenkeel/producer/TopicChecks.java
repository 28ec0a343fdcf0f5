package io.evenkeel.producer;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Failures;
import io.evenkeel.internals.Threads;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.internals.Compaction;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks the cluster what the producer's metadata cannot say of one topic. Questions are asked in the
 * background, each over a connection of its own, since most producers never ask one. A send waits
 * only while it has no plan at all, and only for a first answer.
 */
final class TopicChecks {
  private static final Logger LOG = LoggerFactory.getLogger(TopicChecks.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** How long an answer that keeps a plan out is trusted. */
  private static final Duration RECHECK = Duration.ofSeconds(1);

  private final ClientSettings settings;
  private final boolean hasCluster;
  private final String topic;
  private final Duration compactionRecheck;
  private final Runnable onChange;
  private final Question<Boolean> compacted;
  private final Question<Integer> partitions;
  private volatile boolean wasSafe;
  private volatile boolean unsafe;

  /** Runs {@code onChange} when an answer has come, and again when it expires. */
  TopicChecks(
      PartitionerConfig config, String topic, PartitionerMetrics.Group metrics, Runnable onChange) {
    this.topic = topic;
    this.onChange = onChange;
    this.compacted = new Question<>(cluster -> cluster.isCompacted(topic));
    this.partitions = new Question<>(cluster -> cluster.partitionCount(topic));
    this.settings = ClientSettings.from(config.originals());
    this.compactionRecheck = Collections.max(List.of(RECHECK, config.metadataMaxAge()));
    // A MockProducer has none.
    this.hasCluster = config.originals().containsKey(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG);
    metrics.flag(PartitionerMetric.PLAN_UNSAFE, () -> unsafe);
  }

  /** Refuses a plan that would defeat compaction, until the topic is known not to be compacted. */
  void requireSafe(Plan plan) {
    if (!plan.keepsKeysWhole() && hasCluster && !wasSafe) {
      Answer<Boolean> answer = compacted.await(RECHECK);
      if (answer.failure() != null) {
        throw new KafkaException(
            "This placement is wrong for a compacted topic, and it is not known whether %s is one. %s"
                .formatted(topic, answer.failure().getMessage()),
            answer.failure());
      } else if (Boolean.TRUE.equals(answer.value())) {
        Compaction.requireSafe(plan, topic);
      }
      wasSafe = true;
    }
    watchCompaction(plan);
  }

  /**
   * Reports compaction that is turned on under a plan in use. Stopping its writers would not undo
   * it.
   */
  void watchCompaction(Plan plan) {
    boolean found =
        !plan.keepsKeysWhole()
            && hasCluster
            && compacted
                .latest(compactionRecheck)
                .map(answer -> answer.value() == null ? unsafe : answer.value())
                .orElse(false);
    if (found && !unsafe) {
      LOG.error(
          "Topic {} is now compacted, but its plan splits keys, so a deleted key can keep a value. Turn compaction off.",
          topic);
    }
    unsafe = found;
  }

  /**
   * The topic's partition count, as far as this plan needs it. A producer can take minutes to hear
   * of added partitions, but sending to one makes it ask at once.
   *
   * @param waits whether to wait for a first answer
   */
  int partitionsFor(Plan plan, int lastHeard, boolean waits) {
    if (plan.partitions() <= lastHeard || !hasCluster) {
      return lastHeard;
    }
    Optional<Answer<Integer>> answer =
        waits ? Optional.of(partitions.await(RECHECK)) : partitions.latest(RECHECK);
    return answer.map(Answer::value).map(count -> Math.max(count, lastHeard)).orElse(lastHeard);
  }

  /** Whether a count that is too small for a plan may yet be corrected by an answer under way. */
  boolean isCounting() {
    return partitions.isUnderWay();
  }

  private record Answer<T>(@Nullable T value, @Nullable KafkaException failure, long nanos) {}

  /** A cached answer, fetched again when it is wanted and has expired. */
  private final class Question<T> {
    private final Function<TopicInspector, T> ask;
    private final CompletableFuture<Boolean> first = new CompletableFuture<>();
    private @Nullable Answer<T> last;
    private boolean underWay;

    Question(Function<TopicInspector, T> ask) {
      this.ask = ask;
    }

    Answer<T> await(Duration maxAge) {
      return latest(maxAge)
          .orElseGet(
              () -> {
                Failures.await(first, AclOperation.DESCRIBE, topic);
                return latest(maxAge).orElseThrow();
              });
    }

    synchronized Optional<Answer<T>> latest(Duration maxAge) {
      if (!underWay && (last == null || System.nanoTime() - last.nanos() >= maxAge.toNanos())) {
        underWay = true;
        Threads.start("evenkeel-topic-check | " + topic, () -> fetch(maxAge));
      }
      return Optional.ofNullable(last);
    }

    synchronized boolean isUnderWay() {
      return underWay;
    }

    private void fetch(Duration maxAge) {
      T value = null;
      KafkaException failure = new KafkaException("The question could not be asked.");
      try (TopicInspector cluster = TopicInspector.open(settings, TIMEOUT)) {
        value = ask.apply(cluster);
        failure = null;
      } catch (KafkaException e) {
        failure = e;
      } finally {
        synchronized (this) {
          last = new Answer<>(value, failure, System.nanoTime());
          underWay = false;
          onChange.run();
        }
        first.complete(true);
        CompletableFuture.delayedExecutor(maxAge.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
            .execute(onChange);
      }
    }
  }
}
