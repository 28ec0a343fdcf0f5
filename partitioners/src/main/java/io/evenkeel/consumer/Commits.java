package io.evenkeel.consumer;

import io.evenkeel.internals.compat.StreamsNames;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.WakeupException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * The commits that an {@link OrderedConsumer} makes by itself.
 *
 * <p>One kind is auto-commit, made only between polls. The other is for offsets that hold nothing
 * to process: transaction markers, aborted and deleted records, or all that came before a start at
 * the end. No application commits those, and another partition may wait for them. So the position
 * of an idle partition is committed, once the application has committed all that it was handed.
 */
final class Commits {
  static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private static final Logger LOG = LoggerFactory.getLogger(OrderedConsumer.class);
  private static final long WHILE_HOLDING_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /** What is known of one assigned partition; -1 where nothing is. */
  private static final class Progress {
    long handedOut = -1;
    long lastPosition = -1;
    long settled = -1;
    long autoCommitted = -1;
  }

  private final Consumer<?, ?> consumer;
  private final long autoNanos;
  private final boolean auto;
  private final Map<TopicPartition, Progress> progress = new HashMap<>();
  private long autoAtNanos = System.nanoTime();
  private long idleAtNanos = System.nanoTime();

  Commits(Consumer<?, ?> consumer, ConsumerSettings settings) {
    this.consumer = consumer;
    this.auto = settings.autoCommit().isPresent();
    this.autoNanos = settings.autoCommit().orElse(Duration.ZERO).toNanos();
  }

  /** The position, or -1 if the partition is not assigned or has none yet. It does not wait. */
  static long position(Consumer<?, ?> consumer, TopicPartition partition) {
    try {
      return consumer.position(partition, Duration.ZERO);
    } catch (TimeoutException | InvalidOffsetException | IllegalStateException none) {
      return -1;
    }
  }

  void handedOut(ConsumerRecords<?, ?> records) {
    for (TopicPartition partition : records.partitions()) {
      List<? extends ConsumerRecord<?, ?>> own = records.records(partition);
      if (!own.isEmpty()) {
        of(partition).handedOut = own.get(own.size() - 1).offset() + 1;
        of(partition).settled = -1;
      }
    }
  }

  /**
   * An application that commits its last record again must not undo the commit of the markers after
   * it.
   */
  Map<TopicPartition, OffsetAndMetadata> raised(Map<TopicPartition, OffsetAndMetadata> offsets) {
    Map<TopicPartition, OffsetAndMetadata> raised = new HashMap<>(offsets);
    raised.replaceAll(
        (partition, given) -> {
          Progress known = progress.get(partition);
          return known != null
                  && given.offset() == known.handedOut
                  && known.settled > known.handedOut
                  && known.settled == position(consumer, partition)
              ? new OffsetAndMetadata(known.settled, given.metadata())
              : given;
        });
    return raised;
  }

  void forget(Collection<TopicPartition> partitions) {
    partitions.forEach(progress::remove);
  }

  /**
   * Call this before fetching. A consumer that holds a partition may be waiting for itself, and so
   * commits sooner.
   */
  void maybeCommit(boolean holding) {
    long now = System.nanoTime();
    if (auto
        && now - autoAtNanos >= (holding ? Math.min(autoNanos, WHILE_HOLDING_NANOS) : autoNanos)) {
      autoAtNanos = now;
      autoCommit();
    } else if (!auto && now - idleAtNanos >= IDLE_NANOS) {
      idleAtNanos = now;
      commitIdle();
    }
  }

  /**
   * Auto-commits, and waits for it; with no timeout, as long as any call may. A failure costs only
   * repeats.
   */
  void commitBeforeLeaving(@Nullable Duration timeout) {
    if (!auto) {
      return;
    }
    try {
      Map<TopicPartition, OffsetAndMetadata> positions = positions();
      if (timeout == null) {
        consumer.commitSync(positions);
      } else {
        consumer.commitSync(positions, timeout);
      }
    } catch (WakeupException e) {
      commitBeforeLeaving(timeout);
      consumer.wakeup();
    } catch (KafkaException e) {
      LOG.warn("Auto-commit failed, so some records will be read again: {}", e.getMessage());
    }
  }

  private void autoCommit() {
    Map<TopicPartition, OffsetAndMetadata> positions = positions();
    positions
        .entrySet()
        .removeIf(position -> of(position.getKey()).autoCommitted == position.getValue().offset());
    if (positions.isEmpty()) {
      return;
    }
    positions.forEach((partition, position) -> of(partition).autoCommitted = position.offset());
    consumer.commitAsync(
        positions,
        (offsets, failure) -> {
          if (failure != null) {
            LOG.atLevel(
                    failure instanceof RetriableException
                            || failure instanceof RebalanceInProgressException
                        ? Level.DEBUG
                        : Level.WARN)
                .log("Auto-commit failed, and is tried again: {}", failure.getMessage());
            progress.values().forEach(each -> each.autoCommitted = -1);
          }
        });
  }

  private void commitIdle() {
    Map<TopicPartition, Long> idle = new HashMap<>();
    positions()
        .forEach(
            (partition, position) -> {
              Progress known = of(partition);
              long offset = position.offset();
              if (offset == known.lastPosition
                  && offset > known.handedOut
                  && offset != known.settled
                  && !StreamsNames.isInternalTopic(partition.topic())) {
                idle.put(partition, offset);
              }
              known.lastPosition = offset;
            });
    if (idle.isEmpty()) {
      return;
    }
    try {
      Map<TopicPartition, OffsetAndMetadata> due = new HashMap<>();
      Map<TopicPartition, OffsetAndMetadata> committed =
          consumer.committed(idle.keySet(), Duration.ofSeconds(2));
      idle.forEach(
          (partition, position) -> {
            OffsetAndMetadata last = committed.get(partition);
            long offset = last == null ? -1 : last.offset();
            if (offset >= position) {
              of(partition).settled = position;
            } else if (offset >= of(partition).handedOut) {
              due.put(
                  partition, new OffsetAndMetadata(position, last == null ? "" : last.metadata()));
            }
          });
      // With a shorter timeout, this could land after a later commit of the application's, and undo
      // it.
      if (!due.isEmpty()) {
        consumer.commitSync(due);
      }
      due.forEach((partition, position) -> of(partition).settled = position.offset());
    } catch (TimeoutException | RebalanceInProgressException | CommitFailedException e) {
      LOG.debug("The positions of idle partitions will be committed later.", e);
    }
  }

  private Map<TopicPartition, OffsetAndMetadata> positions() {
    Map<TopicPartition, OffsetAndMetadata> positions = new HashMap<>();
    for (TopicPartition partition : consumer.assignment()) {
      long position = position(consumer, partition);
      if (position >= 0) {
        positions.put(partition, new OffsetAndMetadata(position));
      }
    }
    return positions;
  }

  private Progress of(TopicPartition partition) {
    return progress.computeIfAbsent(partition, any -> new Progress());
  }
}
