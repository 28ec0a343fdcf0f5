package io.evenkeel.producer;

import io.evenkeel.key.RecordView;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TransactionAbortedException;
import org.jspecify.annotations.Nullable;

/**
 * Hands a {@link PlannedProducer}'s records to the {@link Lane} of their topic, and keeps its
 * transactions whole. Thread-safe.
 */
final class Lanes implements AutoCloseable {
  private final Map<String, Lane> lanes = new ConcurrentHashMap<>();
  private final Lane.Context context;
  private final Predicate<String> governed;
  private volatile boolean stopped;

  Lanes(ProducerSettings settings, @Nullable Class<?> keySerializer, ByteProducer producer) {
    // A plan may change before this constructor ends, but then there is no lane to tell.
    Dispatcher dispatcher =
        settings.dispatcher(keySerializer, () -> lanes.values().forEach(Lane::onPlanChange));
    this.governed = dispatcher.config().governed();
    this.context =
        new Lane.Context(
            producer,
            dispatcher,
            new KnownTopics(producer),
            new Transaction(settings.isTransactional()));
  }

  /** Takes the partition that the record names, if it does. */
  Future<RecordMetadata> send(
      RecordView record,
      @Nullable Integer partition,
      @Nullable Long timestamp,
      @Nullable Callback callback) {
    if (stopped) {
      throw new IllegalStateException("Cannot perform operation after producer has been closed");
    } else if (partition != null) {
      return new Outgoing(record, partition, timestamp, callback).sendBy(context.producer());
    }
    Lane lane = lanes.get(record.topic());
    if (lane == null) {
      forgetIdle();
      lane =
          lanes.computeIfAbsent(
              record.topic(), topic -> new Lane(topic, governed.test(topic), context));
    }
    return lane.send(record, timestamp, callback);
  }

  /** Waits until Kafka's producer has the records that wait now, and returns whether it has. */
  boolean awaitSent(Duration timeout) {
    long start = System.nanoTime();
    boolean sent = true;
    for (Lane lane : lanes.values()) {
      sent &=
          lane.awaitSent(
              ByteProducer.isInCallback()
                  ? Duration.ZERO
                  : timeout.minusNanos(System.nanoTime() - start));
    }
    return sent;
  }

  void commit(Runnable commit) {
    Duration patience = context.dispatcher().config().maxBlock();
    if (!awaitSent(patience)) {
      throw new TimeoutException(
          "Records of keys that move still waited after %d ms. Commit again, or abort."
              .formatted(patience.toMillis()));
    }
    context.transaction().commit(commit);
  }

  void abort(Runnable abort) {
    lanes.values().forEach(lane -> lane.failWaiting(new TransactionAbortedException()));
    context.transaction().abort(abort);
  }

  private void forgetIdle() {
    Duration idle = context.dispatcher().config().metadataMaxIdle();
    lanes.forEach(
        (topic, lane) -> {
          if (lane.canBeForgotten(idle) && lanes.remove(topic, lane)) {
            context.topics().forget(topic);
          }
        });
  }

  /** Fails the records that still wait, and takes no more. */
  void stop() {
    stopped = true;
    lanes.values().forEach(Lane::stop);
  }

  @Override
  public void close() {
    context.dispatcher().close();
  }
}
