package io.evenkeel.consumer;

import io.evenkeel.internals.order.Stamp;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A partition that waits at a record.
 *
 * @param stamp null if the record's header cannot be read, so that only a seek ends the wait
 * @param waitsFor in words
 */
record Hold(
    TopicPartition partition,
    long offset,
    @Nullable Stamp stamp,
    long sinceNanos,
    String waitsFor) {
  Hold waitingFor(String words) {
    return new Hold(partition, offset, stamp, sinceNanos, words);
  }

  long millis() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - sinceNanos);
  }

  @Override
  public String toString() {
    return "%s at offset %d waits for %s".formatted(partition, offset, waitsFor);
  }
}
