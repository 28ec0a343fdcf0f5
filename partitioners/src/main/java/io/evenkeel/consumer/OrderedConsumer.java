package io.evenkeel.consumer;

import io.evenkeel.internals.Resources;
import io.evenkeel.internals.compat.ClientVersions;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * A {@link KafkaConsumer} that keeps each key's order when a {@code PlannedProducer} moves it to
 * another partition. It holds that partition at the key's first record there, until the group has
 * committed the key's earlier records.
 *
 * <pre>{@code
 * Consumer<String, String> consumer = new OrderedConsumer<>(props);
 * }</pre>
 *
 * <p>It needs a {@code group.id}, and an application that commits a record once it has processed
 * it. With {@code enable.auto.commit}, what one poll returns is committed in a later one. A
 * partition that is held is not among those that {@link #paused} lists, and {@link #resume} does
 * not release it; seeking elsewhere does.
 */
public final class OrderedConsumer<K, V> extends KafkaConsumer<K, V> {
  private final Resources resources = new Resources();
  private final Pauses pauses = new Pauses(super::pause, super::resume, super::paused);
  private final Commits commits;
  private final AddedPartitions added;
  private final Gate gate;
  private boolean closed;

  public OrderedConsumer(Map<String, Object> configs) {
    this(new ConsumerSettings(configs), null, null);
  }

  public OrderedConsumer(Properties properties) {
    this(new ConsumerSettings(properties), null, null);
  }

  public OrderedConsumer(
      Map<String, Object> configs,
      @Nullable Deserializer<K> keyDeserializer,
      @Nullable Deserializer<V> valueDeserializer) {
    this(new ConsumerSettings(configs), keyDeserializer, valueDeserializer);
  }

  public OrderedConsumer(
      Properties properties,
      @Nullable Deserializer<K> keyDeserializer,
      @Nullable Deserializer<V> valueDeserializer) {
    this(new ConsumerSettings(properties), keyDeserializer, valueDeserializer);
  }

  private OrderedConsumer(
      ConsumerSettings settings,
      @Nullable Deserializer<K> keyDeserializer,
      @Nullable Deserializer<V> valueDeserializer) {
    super(settings.forKafka(), keyDeserializer, valueDeserializer);
    commits = new Commits(this, settings);
    added = new AddedPartitions(this, settings);
    try {
      gate =
          new Gate(
              this,
              pauses,
              new TopicIds(settings.connection()),
              resources.add(new HoldReport(settings)));
    } catch (RuntimeException e) {
      super.close();
      throw e;
    }
  }

  @Override
  public ConsumerRecords<K, V> poll(Duration timeout) {
    long nanos = TimeUnit.NANOSECONDS.convert(timeout);
    long start = System.nanoTime();
    added.rewind(List.of());
    ConsumerRecords<K, V> records;
    long left = nanos;
    do {
      commits.maybeCommit(gate.isHolding());
      gate.release();
      records =
          fetch(
              Duration.ofNanos(
                  Math.min(left, gate.isHolding() ? Gate.CHECK_NANOS : Commits.IDLE_NANOS)));
      left = nanos - (System.nanoTime() - start);
    } while (!ClientVersions.hasNews(records) && left > 0);
    commits.handedOut(records);
    return records;
  }

  @Override
  public void subscribe(Collection<String> topics) {
    super.subscribe(topics, new Listener(null));
  }

  @Override
  public void subscribe(Collection<String> topics, ConsumerRebalanceListener listener) {
    super.subscribe(topics, wrapped(listener));
  }

  @Override
  public void subscribe(Pattern pattern) {
    super.subscribe(pattern, new Listener(null));
  }

  @Override
  public void subscribe(Pattern pattern, ConsumerRebalanceListener listener) {
    super.subscribe(pattern, wrapped(listener));
  }

  @Override
  public void subscribe(SubscriptionPattern pattern) {
    super.subscribe(pattern, new Listener(null));
  }

  @Override
  public void subscribe(SubscriptionPattern pattern, ConsumerRebalanceListener listener) {
    super.subscribe(pattern, wrapped(listener));
  }

  @Override
  public void assign(Collection<TopicPartition> partitions) {
    Set<TopicPartition> dropped = new HashSet<>(assignment());
    commits.commitBeforeLeaving(null);
    super.assign(partitions);
    dropped.removeAll(assignment());
    forget(dropped);
  }

  @Override
  public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets) {
    super.commitSync(commits.raised(offsets));
  }

  @Override
  public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets, Duration timeout) {
    super.commitSync(commits.raised(offsets), timeout);
  }

  @Override
  public void commitAsync(
      Map<TopicPartition, OffsetAndMetadata> offsets, @Nullable OffsetCommitCallback callback) {
    super.commitAsync(commits.raised(offsets), callback);
  }

  @Override
  public void pause(Collection<TopicPartition> partitions) {
    pauses.pause(partitions);
  }

  @Override
  public void resume(Collection<TopicPartition> partitions) {
    pauses.resume(partitions);
  }

  @Override
  public Set<TopicPartition> paused() {
    return pauses.byUser();
  }

  /**
   * A held partition has nothing to give, and Streams would otherwise wait for it before it reads
   * another.
   */
  @Override
  public OptionalLong currentLag(TopicPartition partition) {
    return pauses.isHeld(partition) ? OptionalLong.of(0) : super.currentLag(partition);
  }

  @Override
  public void close() {
    closeBy(null, super::close);
  }

  @Override
  @SuppressWarnings({"deprecation", "removal"}) // Clients before 4.1 have no other.
  public void close(Duration timeout) {
    closeBy(timeout, () -> super.close(timeout));
  }

  @Override
  public void close(CloseOptions options) {
    commitLast(options.timeout().orElse(null));
    try (resources) {
      super.close(options);
    }
  }

  private void closeBy(@Nullable Duration timeout, Runnable close) {
    commitLast(timeout);
    try (resources) {
      close.run();
    }
  }

  private void commitLast(@Nullable Duration timeout) {
    if (!closed) {
      commits.commitBeforeLeaving(timeout);
      closed = true;
    }
  }

  private ConsumerRecords<K, V> fetch(Duration timeout) {
    try {
      return gate.filter(super.poll(timeout));
    } catch (RecordDeserializationException e) {
      // An application seeks past such a record, and so past its stamp.
      if (gate.holdsAt(e.topicPartition(), e.offset(), e.headers())) {
        return ConsumerRecords.empty();
      }
      throw e;
    }
  }

  private void forget(Collection<TopicPartition> partitions) {
    gate.forget(partitions);
    commits.forget(partitions);
  }

  private ConsumerRebalanceListener wrapped(@Nullable ConsumerRebalanceListener listener) {
    if (listener == null) {
      throw new IllegalArgumentException("RebalanceListener cannot be null");
    }
    return new Listener(listener);
  }

  /**
   * Does its part first, so that the user's listener has the last word on positions and commits.
   */
  private final class Listener implements ConsumerRebalanceListener {
    private final Optional<ConsumerRebalanceListener> users;

    Listener(@Nullable ConsumerRebalanceListener users) {
      this.users = Optional.ofNullable(users);
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
      try {
        added.rewind(partitions);
      } finally {
        users.ifPresent(listener -> listener.onPartitionsAssigned(partitions));
      }
    }

    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
      if (!closed) {
        commits.commitBeforeLeaving(null);
      }
      forget(partitions);
      users.ifPresent(listener -> listener.onPartitionsRevoked(partitions));
    }

    @Override
    public void onPartitionsLost(Collection<TopicPartition> partitions) {
      forget(partitions);
      users.ifPresent(listener -> listener.onPartitionsLost(partitions));
    }
  }
}
