package io.evenkeel.producer;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Sticky partitioning: deals one topic's keyless records to partitions a batch at a time, as Kafka
 * does when no partitioner is set.
 *
 * <p>The whole state is the number of bytes sent, so threads need one atomic addition and no lock.
 * Each {@code batch.size} bytes make a turn, and partitions take turns in order. The first is
 * random, or else short-lived producers would all fill the same one.
 */
final class StickyCursor {
  /** The least that a record adds to a batch, beside its key and value. */
  private static final int RECORD_OVERHEAD = 7;

  private final int turnBytes;
  private final AtomicLong bytes;

  StickyCursor(int batchSize) {
    this.turnBytes = Math.max(1, batchSize);
    this.bytes = new AtomicLong((long) ThreadLocalRandom.current().nextInt(1 << 24) * turnBytes);
  }

  int next(int[] partitions, byte @Nullable [] key, byte @Nullable [] value) {
    long size = RECORD_OVERHEAD + length(key) + length(value);
    // Records of k turns each would otherwise reach only every k-th partition.
    long turn = bytes.getAndAdd(Math.min(size, turnBytes)) / turnBytes;
    return partitions[Math.floorMod(turn, partitions.length)];
  }

  private static long length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }
}
