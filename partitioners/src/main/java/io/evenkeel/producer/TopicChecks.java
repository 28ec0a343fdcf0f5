package io.evenkeel.producer;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.internals.Compaction;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * Asks the cluster what the producer's metadata cannot say. Each question takes a connection of its
 * own, since most producers never ask one.
 */
final class TopicChecks {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  /** How long an answer that refuses sends is trusted, so that they do not each ask again. */
  private static final Duration RECHECK = Duration.ofSeconds(1);

  private final ClientSettings settings;
  private final boolean hasCluster;
  private final Map<String, Answer<Boolean>> compacted = new ConcurrentHashMap<>();
  private final Map<String, Answer<Integer>> partitions = new ConcurrentHashMap<>();

  TopicChecks(PartitionerConfig config) {
    this.settings = ClientSettings.from(config.originals());
    // A MockProducer has none.
    this.hasCluster = config.originals().containsKey(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG);
  }

  /** Refuses a plan that would defeat compaction, unless the topic is known not to be compacted. */
  void requireSafe(Plan plan, String topic) {
    if (plan.keepsKeysWhole() || !hasCluster) {
      return;
    }
    Answer<Boolean> answer =
        ask(compacted, topic, isCompacted -> !isCompacted, cluster -> cluster.isCompacted(topic));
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
  OptionalInt partitionsFor(Plan plan, String topic, int lastHeard) {
    if (plan.partitions() <= lastHeard || !hasCluster) {
      return OptionalInt.of(lastHeard);
    }
    Integer count =
        ask(partitions, topic, any -> false, cluster -> cluster.partitionCount(topic)).value();
    return count == null ? OptionalInt.empty() : OptionalInt.of(count);
  }

  private <T> Answer<T> ask(
      Map<String, Answer<T>> answers,
      String topic,
      Predicate<T> isFinal,
      Function<TopicInspector, T> question) {
    Answer<T> known = answers.get(topic);
    if (known != null && known.holds(isFinal)) {
      return known;
    }
    synchronized (this) {
      Answer<T> answer = answers.get(topic);
      if (answer == null || !answer.holds(isFinal)) {
        answer = askNow(question);
        answers.put(topic, answer);
      }
      return answer;
    }
  }

  private <T> Answer<T> askNow(Function<TopicInspector, T> question) {
    try (TopicInspector cluster = TopicInspector.open(settings, TIMEOUT)) {
      return new Answer<>(question.apply(cluster), null, System.nanoTime());
    } catch (InterruptException e) {
      throw e;
    } catch (KafkaException e) {
      return new Answer<>(null, e, System.nanoTime());
    }
  }

  private record Answer<T>(@Nullable T value, @Nullable KafkaException failure, long nanos) {
    boolean holds(Predicate<T> isFinal) {
      return (value != null && isFinal.test(value))
          || System.nanoTime() - nanos < RECHECK.toNanos();
    }
  }
}
