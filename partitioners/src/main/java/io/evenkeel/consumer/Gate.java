package io.evenkeel.consumer;

import io.evenkeel.internals.compat.ClientVersions;
import io.evenkeel.internals.order.Stamp;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.TimeUnit;
import java.util.function.IntToLongFunction;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds a partition at a record whose {@link Stamp} the group has not met. It knows no plans and no
 * keys. Every stamp names offsets that were written before it, so holds cannot wait for each other
 * in a circle.
 *
 * <p>A hold is a seek back and a pause, and nothing else: dropping one is always safe, since the
 * record is then fetched and judged again.
 */
final class Gate {
  static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

  private static final Logger LOG = LoggerFactory.getLogger(OrderedConsumer.class);
  private static final Duration LEAST_PATIENCE = Duration.ofMillis(100);
  private static final Duration MOST_PATIENCE = Duration.ofSeconds(2);

  /** The time between checks grows with the wait, up to this many times the first. */
  private static final int MOST_BACK_OFF = 8;

  private final Consumer<?, ?> consumer;
  private final Pauses pauses;
  private final TopicIds topicIds;
  private final HoldReport report;
  private final Map<TopicPartition, Hold> holds = new HashMap<>();

  /** Each partition's last header that was met. A producer repeats one until it is acknowledged. */
  private final Map<TopicPartition, byte[]> met = new HashMap<>();

  private Duration patience = LEAST_PATIENCE;
  private long checkAtNanos;

  Gate(Consumer<?, ?> consumer, Pauses pauses, TopicIds topicIds, HoldReport report) {
    this.consumer = consumer;
    this.pauses = pauses;
    this.topicIds = topicIds;
    this.report = report;
  }

  boolean isHolding() {
    return !holds.isEmpty();
  }

  /**
   * The records that may be processed now. If it throws, as on an interrupt, all of them will be
   * fetched again.
   */
  <K, V> ConsumerRecords<K, V> filter(ConsumerRecords<K, V> polled) {
    Map<TopicPartition, Long> ends = new HashMap<>();
    try {
      for (TopicPartition partition : polled.partitions()) {
        List<ConsumerRecord<K, V>> records = polled.records(partition);
        for (int at = nextStamped(records, 0);
            at < records.size();
            at = nextStamped(records, at + 1)) {
          if (holdsAt(partition, records.get(at).offset(), records.get(at).headers())) {
            ends.put(partition, records.get(at).offset());
            break;
          }
        }
      }
    } catch (RuntimeException e) {
      rewind(polled);
      throw e;
    }
    return ends.isEmpty() ? polled : ClientVersions.cut(polled, ends);
  }

  private static int nextStamped(List<? extends ConsumerRecord<?, ?>> records, int from) {
    int size = records.size();
    int at = from;
    while (at < size && records.get(at).headers().lastHeader(Stamp.HEADER) == null) {
      at++;
    }
    return at;
  }

  /** Under the newer group protocol, an interrupted thread cannot seek. */
  private void rewind(ConsumerRecords<?, ?> polled) {
    boolean interrupted = Thread.interrupted();
    for (TopicPartition partition : polled.partitions()) {
      polled.records(partition).stream()
          .findFirst()
          .ifPresent(first -> consumer.seek(partition, first.offset()));
    }
    forget(polled.partitions());
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Holds the partition at this record if it must wait, and returns whether it does. */
  boolean holdsAt(TopicPartition partition, long offset, @Nullable Headers headers) {
    Header header = headers == null ? null : headers.lastHeader(Stamp.HEADER);
    if (header == null
        || (header.value() != null && Arrays.equals(header.value(), met.get(partition)))) {
      return false;
    }
    Hold hold;
    try {
      hold =
          new Hold(
              partition,
              offset,
              Stamp.read(header.value()),
              System.nanoTime(),
              "the group's offsets to be read");
    } catch (IllegalArgumentException e) {
      hold =
          new Hold(
              partition,
              offset,
              null,
              System.nanoTime(),
              "a newer Evenkeel, or a seek past it: " + e.getMessage());
    }
    pauses.hold(partition);
    holds.put(partition, hold);
    try {
      check(List.of(hold));
    } catch (WakeupException e) {
      consumer.wakeup();
    } catch (InterruptException e) {
      throw e;
    } catch (KafkaException e) {
      LOG.debug("The next poll asks again.", e);
    }
    if (holds.containsKey(partition)) {
      consumer.seek(partition, offset);
      checkAtNanos = System.nanoTime() + CHECK_NANOS;
    }
    report.show(holds.values());
    return holds.containsKey(partition);
  }

  /** Ends the holds that have been met, and those from which the user has sought away. */
  void release() {
    if (holds.isEmpty()) {
      return;
    }
    forget(
        holds.values().stream()
            .filter(hold -> Commits.position(consumer, hold.partition()) != hold.offset())
            .map(Hold::partition)
            .toList());
    if (isHolding() && System.nanoTime() - checkAtNanos >= 0) {
      long shortest = holds.values().stream().mapToLong(Hold::millis).min().orElseThrow();
      check(List.copyOf(holds.values()));
      checkAtNanos = System.nanoTime() + CHECK_NANOS * Math.min(MOST_BACK_OFF, 1 + shortest / 1000);
      report.show(holds.values());
    }
  }

  void forget(Collection<TopicPartition> partitions) {
    for (TopicPartition partition : partitions) {
      holds.remove(partition);
      met.remove(partition);
      pauses.release(partition);
      report.show(holds.values());
    }
  }

  private void check(List<Hold> due) {
    Set<TopicPartition> sources = new HashSet<>();
    for (Hold hold : due) {
      Optional.ofNullable(hold.stamp())
          .ifPresent(stamp -> stamp.offsets().keySet().forEach(p -> sources.add(sibling(hold, p))));
    }
    Optional<Map<TopicPartition, Long>> progress = progress(sources);
    for (Hold hold : due) {
      Stamp stamp = hold.stamp();
      if (stamp == null) {
        continue;
      }
      IntToLongFunction reached = p -> progress.orElse(Map.of()).getOrDefault(sibling(hold, p), 0L);
      SortedMap<Integer, Long> unmet = stamp.unmet(reached);
      if (unmet.isEmpty() || topicIds.isForeign(hold.partition().topic(), stamp.topicId())) {
        holds.remove(hold.partition());
        met.put(hold.partition(), stamp.toBytes());
        pauses.release(hold.partition());
      } else if (progress.isPresent()) {
        holds.put(
            hold.partition(),
            hold.waitingFor(
                unmet.entrySet().stream()
                    .map(
                        source ->
                            "offset %d of partition %d (now %d)"
                                .formatted(
                                    source.getValue(),
                                    source.getKey(),
                                    reached.applyAsLong(source.getKey())))
                    .collect(Collectors.joining(", ", "a commit of ", ""))));
      }
    }
  }

  /**
   * How far the group has come; empty if its coordinator does not say in time, for which the other
   * partitions must not wait long. A consumer that has gone back in a partition is not beyond that.
   */
  private Optional<Map<TopicPartition, Long>> progress(Set<TopicPartition> sources) {
    Map<TopicPartition, Long> progress = new HashMap<>();
    try {
      consumer
          .committed(sources, patience)
          .forEach(
              (source, committed) -> {
                if (committed != null) {
                  long own = Commits.position(consumer, source);
                  progress.put(
                      source, own < 0 ? committed.offset() : Math.min(own, committed.offset()));
                }
              });
      return Optional.of(progress);
    } catch (TimeoutException e) {
      patience = Collections.min(List.of(patience.multipliedBy(2), MOST_PATIENCE));
      return Optional.empty();
    }
  }

  private static TopicPartition sibling(Hold hold, int partition) {
    return new TopicPartition(hold.partition().topic(), partition);
  }
}
