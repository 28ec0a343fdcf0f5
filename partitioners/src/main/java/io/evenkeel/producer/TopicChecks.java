package io.evenkeel.producer;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.internals.Compaction;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * Asks the cluster what the producer's metadata cannot say of one topic. Each question takes a
 * connection of its own, since most producers never ask one.
 */
final class TopicChecks {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** How long an answer that refuses sends is trusted, so that they do not each ask again. */
  private static final Duration RECHECK = Duration.ofSeconds(1);

  private final ClientSettings settings;
  private final boolean hasCluster;
  private final String topic;
  private final Question<Boolean> compacted;
  private final Question<Integer> partitions;

  TopicChecks(PartitionerConfig config, String topic) {
    this.topic = topic;
    this.compacted = new Question<>(cluster -> cluster.isCompacted(topic), yes -> !yes);
    this.partitions = new Question<>(cluster -> cluster.partitionCount(topic), any -> false);
    this.settings = ClientSettings.from(config.originals());
    // A MockProducer has none.
    this.hasCluster = config.originals().containsKey(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG);
  }

  /** Refuses a plan that would defeat compaction, unless the topic is known not to be compacted. */
  void requireSafe(Plan plan) {
    if (plan.keepsKeysWhole() || !hasCluster) {
      return;
    }
    Answer<Boolean> answer = compacted.answer();
    if (answer.failure() != null) {
      throw new KafkaException(
          "This placement is wrong for a compacted topic, and it is not known whether %s is one. %s"
              .formatted(topic, answer.failure().getMessage()),
          answer.failure());
    }
    if (Boolean.TRUE.equals(answer.value())) {
      Compaction.requireSafe(plan, topic);
    }
  }

  /**
   * The topic's partition count, if it is needed for this plan and can be had. A producer can take
   * minutes to hear of added partitions, but sending to one makes it ask at once.
   */
  OptionalInt partitionsFor(Plan plan, int lastHeard) {
    if (plan.partitions() <= lastHeard || !hasCluster) {
      return OptionalInt.of(lastHeard);
    }
    Integer count = partitions.answer().value();
    return count == null ? OptionalInt.empty() : OptionalInt.of(count);
  }

  private record Answer<T>(@Nullable T value, @Nullable KafkaException failure, long nanos) {}

  /** A cached answer, fetched again when it expires unless it is final. */
  private final class Question<T> {
    private final Function<TopicInspector, T> ask;
    private final Predicate<T> isFinal;
    private @Nullable Answer<T> last;

    Question(Function<TopicInspector, T> ask, Predicate<T> isFinal) {
      this.ask = ask;
      this.isFinal = isFinal;
    }

    synchronized Answer<T> answer() {
      if (last != null
          && ((last.value != null && isFinal.test(last.value))
              || System.nanoTime() - last.nanos < RECHECK.toNanos())) {
        return last;
      }
      try (TopicInspector cluster = TopicInspector.open(settings, TIMEOUT)) {
        last = new Answer<>(ask.apply(cluster), null, System.nanoTime());
      } catch (InterruptException e) {
        throw e;
      } catch (KafkaException e) {
        last = new Answer<>(null, e, System.nanoTime());
      }
      return last;
    }
  }
}
