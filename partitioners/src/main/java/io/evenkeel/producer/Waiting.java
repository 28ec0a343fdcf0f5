package io.evenkeel.producer;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.producer.BufferExhaustedException;
import org.apache.kafka.clients.producer.RecordMetadata;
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
      Outgoing record, long bytes, long sinceNanos, CompletableFuture<RecordMetadata> result) {}

  /** Past this many new records, senders wait for the queue to drain, or it might never. */
  private static final int MOST_WHILE_DRAINING = 10_000;

  private final Deque<Parked> queue = new ArrayDeque<>();
  private final PartitionerConfig config;
  private final BiConsumer<Parked, RuntimeException> fail;
  private long bytes;
  private long added;
  private long done;
  private long limit = Long.MAX_VALUE;
  private volatile boolean open = true;

  Waiting(PartitionerConfig config, BiConsumer<Parked, RuntimeException> fail) {
    this.config = config;
    this.fail = fail;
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
              () -> !open || queue.isEmpty() || (bytes + parked.bytes <= room && added < limit),
              config.maxBlock())) {
        if (!open) {
          return null;
        }
        queue.add(parked);
        bytes += parked.bytes;
        added++;
        return parked.result;
      }
    }
    fail.accept(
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
    for (Parked next = take(any -> true, true); next != null; next = take(any -> true, true)) {
      try {
        send.accept(next);
      } catch (RuntimeException e) {
        fail.accept(next, e);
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

  /** Fails all that wait, and returns once no other is on its way out. */
  void failAll(RuntimeException failure) {
    failWhile(any -> true, failure);
    awaitSent(ByteProducer.isInCallback() ? Duration.ZERO : config.maxBlock());
  }

  /** Waits for the records that are here now, and returns whether they are gone. */
  synchronized boolean awaitSent(Duration timeout) {
    long target = added;
    return await(() -> done >= target, Handover.isCaller() ? Duration.ZERO : timeout);
  }

  synchronized int size() {
    return queue.size();
  }

  private void failWhile(Predicate<Parked> due, RuntimeException failure) {
    for (Parked next = take(due, false); next != null; next = take(due, false)) {
      fail.accept(next, failure);
      finished();
    }
  }

  private synchronized @Nullable Parked take(Predicate<Parked> due, boolean closesIfEmpty) {
    Parked next = queue.peek();
    if (next == null || !due.test(next)) {
      open &= !closesIfEmpty;
      notifyAll();
      return null;
    }
    bytes -= queue.remove().bytes;
    return next;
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
