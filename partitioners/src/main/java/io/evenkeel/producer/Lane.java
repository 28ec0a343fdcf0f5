package io.evenkeel.producer;

import static java.util.Objects.requireNonNull;

import io.evenkeel.internals.Threads;
import io.evenkeel.internals.order.Dependencies;
import io.evenkeel.internals.order.Stamp;
import io.evenkeel.key.RecordView;
import io.evenkeel.topic.PlanVersion;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One topic's way through a {@link PlannedProducer}. Between changes a record takes no lock.
 *
 * <p>At an ordered change a new {@link Term} begins at once. Records that both plans put on one
 * partition are sent on; the others wait until a {@link Handover} has found what they depend on. A
 * version that comes meanwhile gets its turn afterwards.
 */
final class Lane {
  /** What a producer's lanes share. */
  record Context(
      ByteProducer producer, Dispatcher dispatcher, KnownTopics topics, Transaction transaction) {}

  private static final Logger LOG = LoggerFactory.getLogger(Lane.class);

  private final String topic;
  private final boolean governed;
  private final Context context;
  private final Dependencies dependencies = new Dependencies();
  private volatile @Nullable Term term;
  private volatile boolean fresh;
  private volatile long expiredNanos = System.nanoTime();
  private @Nullable Thread handover;
  private boolean stopped;

  Lane(String topic, boolean governed, Context context) {
    this.topic = topic;
    this.governed = governed;
    this.context = context;
  }

  Future<RecordMetadata> send(
      RecordView record, @Nullable Long timestamp, @Nullable Callback callback) {
    if (!fresh) {
      try {
        context.topics().refresh(topic, this::expire);
        fresh = true;
      } catch (ApiException e) {
        // This is how Kafka's producer reports that it has no metadata.
        context.transaction().lost(e);
        new Outgoing(record, null, timestamp, callback).fail(e);
        return CompletableFuture.failedFuture(e);
      }
    }
    TopicRoute latest = latest();
    if (!governed) {
      return new Outgoing(record, null, timestamp, callback).sendBy(context.producer());
    }
    Term now = term;
    if (now == null || (now.route != latest && !now.isHandingOver())) {
      now = advance();
    }
    for (now.enter(); now != term; now.enter()) {
      now.leave();
      now = requireNonNull(term);
    }
    try {
      int partition = now.route.partitionOrThrow(record);
      if (now.holds(record, partition)) {

        Future<RecordMetadata> parked =
            requireNonNull(now.waiting)
                .add(Outgoing.toKeep(record, partition, timestamp, callback));
        if (parked != null) {
          return parked;
        }
      }
      Outgoing outgoing = new Outgoing(record, partition, timestamp, callback);
      return dependencies.of(partition) == null
          ? outgoing.sendBy(context.producer())
          : sendStamped(outgoing, (metadata, failure) -> {});
    } finally {
      now.leave();
    }
  }

  /**
   * An idle producer hands over at once too. Later, its stamps would name offsets that have nothing
   * to do with the change.
   */
  void onPlanChange() {
    if (term != null) {
      Threads.start("evenkeel-plan-change | " + topic, this::catchUp);
    }
  }

  /** Whether it has been idle this long, and holds nothing that a new lane would lack. */
  boolean canBeForgotten(Duration idle) {
    Term now = term;
    return !fresh
        && System.nanoTime() - expiredNanos > idle.toNanos()
        && (now == null || now.route.version() == null);
  }

  boolean awaitSent(Duration timeout) {
    Waiting waiting = waiting();
    return waiting == null || waiting.awaitSent(timeout);
  }

  void failWaiting(RuntimeException failure) {
    Optional.ofNullable(waiting()).ifPresent(waiting -> waiting.failAll(failure, false));
  }

  void stop() {
    synchronized (this) {
      stopped = true;
      Optional.ofNullable(handover).ifPresent(Thread::interrupt);
    }
    Optional.ofNullable(waiting())
        .ifPresent(
            waiting ->
                waiting.failAll(
                    new KafkaException(
                        "The producer was closed while the record waited for its key to move."),
                    true));
  }

  private @Nullable Waiting waiting() {
    Term now = term;
    return now == null ? null : now.waiting;
  }

  private TopicRoute latest() {
    return context.dispatcher().route(topic, context.topics().cluster());
  }

  private void expire() {
    expiredNanos = System.nanoTime();
    fresh = false;
  }

  private void catchUp() {
    try {
      advance();
    } catch (RuntimeException e) {
      LOG.debug("The next send to {} will report this.", topic, e);
    }
  }

  /** Returns the term that is in force, having begun the next one if it is due. */
  private synchronized Term advance() {
    Term old = term;
    if (old != null && (old.isHandingOver() || stopped)) {
      return old;
    }
    TopicRoute latest = latest();
    PlanVersion version = latest.version();
    PlanVersion previous = old == null ? null : old.route.version();
    if (old != null && (version == null || version.equals(previous))) {
      old.route = latest;
      return old;
    }
    boolean follows =
        previous != null && version != null && version.version() == previous.version() + 1;
    Term next;
    if (version != null && version.keepsOrder()) {
      Waiting waiting = new Waiting(context.dispatcher().config(), context.transaction()::lost);
      next = new Term(latest, follows ? requireNonNull(old).route : null, waiting);
      Handover work = new Handover(topic, context, dependencies, previous, version);
      // The hand-over must not find the old term quiet while sends can still enter it.
      term = next;
      handover = Handover.start(topic, () -> handOver(work, old, next, waiting));
    } else {
      next = new Term(latest, null, null);
      term = next;
    }
    return next;
  }

  @SuppressWarnings(
      "FutureReturnValueIgnored") // The callback completes the future that the sender holds.
  private void handOver(Handover work, @Nullable Term old, Term next, Waiting waiting) {
    try {
      work.run(() -> old == null || old.isQuiet(), waiting::failExpired);
    } catch (InterruptException closed) {
      return;
    }
    waiting.drain(
        parked ->
            sendStamped(
                parked.record(),
                (metadata, failure) -> {
                  if (failure == null) {
                    parked.result().complete(metadata);
                  } else {
                    parked.result().completeExceptionally(failure);
                  }
                }));
    next.before = null;
    catchUp();
  }

  private Future<RecordMetadata> sendStamped(Outgoing record, Callback then) {
    int partition = record.partition();
    Stamp stamp = dependencies.of(partition);
    return record.sendBy(
        context.producer(),
        stamp,
        (metadata, failure) -> {
          if (stamp != null && failure == null) {
            context
                .transaction()
                .whenDurable(
                    List.of(topic, partition), () -> dependencies.written(partition, stamp));
          }
          then.onCompletion(metadata, failure);
        });
  }
}
