package io.evenkeel.producer;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.BufferExhaustedException;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The records of moved keys, in their order, until the hand-over that they wait for is done. They
 * take at most {@code buffer.memory}, and wait at most {@code delivery.timeout.ms}. Thread-safe.
 */
final class Waiting {
  /** A record, and the future that its sender holds. */
  record Parked(
      Outgoing record, long bytes, long sinceNanos, CompletableFuture<RecordMetadata> result) {
    void fail(RuntimeException failure) {
      record.fail(failure);
      result.completeExceptionally(failure);
    }
  }

  /** Past this many new records, senders wait for the queue to drain, or it might never. */
  private static final int MOST_WHILE_DRAINING = 10_000;

  private final Deque<Parked> queue = new ArrayDeque<>();
  private final PartitionerConfig config;
  private final Consumer<RuntimeException> onLoss;
  private long bytes;
  private long added;
  private long done;
  private long limit = Long.MAX_VALUE;
  private volatile boolean open = true;

  /** Why no record is taken: the producer is closed, or its transaction is being aborted. */
  private @Nullable RuntimeException refusal;

  Waiting(PartitionerConfig config, Consumer<RuntimeException> onLoss) {
    this.config = config;
    this.onLoss = onLoss;
  }

  boolean isOpen() {
    return open;
  }

  /** Returns the record's future, or null if the wait is over and it can be sent. */
  @Nullable Future<RecordMetadata> add(Outgoing record) {
    Parked parked =
        new Parked(record, record.bytes(), System.nanoTime(), new CompletableFuture<>());
    long room = config.bufferMemory();
    synchronized (this) {
      if (ByteProducer.isInCallback()
          || Handover.isCaller()
          || await(
              () ->
                  !open
                      || refusal != null
                      || queue.isEmpty()
                      || (bytes + parked.bytes <= room && added < limit),
              config.maxBlock())) {
        if (!open) {
          return null;
        } else if (refusal != null) {
          throw new KafkaException("The record was not sent. " + refusal.getMessage(), refusal);
        }
        queue.add(parked);
        bytes += parked.bytes;
        added++;
        return parked.result;
      }
    }
    lose(
        parked,
        new BufferExhaustedException(
            "The records of keys that move have filled buffer.memory for max.block.ms."));
    return parked.result;
  }

  /** Hands on every record, those that come meanwhile too, and then closes. */
  void drain(Consumer<Parked> send) {
    synchronized (this) {
      limit = added + MOST_WHILE_DRAINING;
    }
    for (Parked next = takeOrClose(); next != null; next = takeOrClose()) {
      try {
        send.accept(next);
      } catch (RuntimeException e) {
        lose(next, e);
      }
      finished();
    }
  }

  void failExpired(RuntimeException cause) {
    long timeout = config.deliveryTimeout().toNanos();
    failWhile(
        parked -> System.nanoTime() - parked.sinceNanos > timeout,
        new TimeoutException(
            "The record's key moves, and the hand-over did not end within delivery.timeout.ms: "
                + cause.getMessage(),
            cause));
  }

  /**
   * Fails all that wait.
   *
   * @param forGood whether to refuse later records too; if not, it returns once no other is on its
   *     way out
   */
  @SuppressWarnings("ReferenceEquality") // A callback may have closed the producer meanwhile.
  void failAll(RuntimeException failure, boolean forGood) {
    synchronized (this) {
      refusal = failure;
    }
    failWhile(any -> true, failure);
    if (!forGood) {
      awaitSent(ByteProducer.isInCallback() ? Duration.ZERO : config.maxBlock());
      synchronized (this) {
        refusal = refusal == failure ? null : refusal;
      }
    }
  }

  /** Waits for the records that are here now, and returns whether they are gone. */
  synchronized boolean awaitSent(Duration timeout) {
    long target = added;
    return await(() -> done >= target, Handover.isCaller() ? Duration.ZERO : timeout);
  }

  /** The callbacks run last and with no lock, as they may close the producer or send again. */
  private void failWhile(Predicate<Parked> due, RuntimeException failure) {
    List<Parked> failed = new ArrayList<>();
    synchronized (this) {
      while (!queue.isEmpty() && due.test(queue.element())) {
        bytes -= queue.element().bytes;
        failed.add(queue.remove());
      }
      if (!failed.isEmpty()) {
        onLoss.accept(failure);
      }
      done += failed.size();
      notifyAll();
    }
    failed.forEach(parked -> parked.fail(failure));
  }

  private synchronized @Nullable Parked takeOrClose() {
    Parked next = queue.poll();
    open = next != null;
    bytes -= next == null ? 0 : next.bytes;
    notifyAll();
    return next;
  }

  private void lose(Parked parked, RuntimeException failure) {
    onLoss.accept(failure);
    parked.fail(failure);
  }

  private synchronized void finished() {
    done++;
    notifyAll();
  }

  private synchronized boolean await(BooleanSupplier condition, Duration timeout) {
    long nanos = TimeUnit.NANOSECONDS.convert(timeout);
    long start = System.nanoTime();
    try {
      while (!condition.getAsBoolean()) {
        long left = nanos - (System.nanoTime() - start);
        if (left <= 0) {
          return false;
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
      return true;
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }
}
