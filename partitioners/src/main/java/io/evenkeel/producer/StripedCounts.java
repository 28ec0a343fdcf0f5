package io.evenkeel.producer;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An exact count of records for each partition. An atomic add would cost as much as routing the
 * record, so the first thread to reach a stripe has it to itself, and adds without one. Threads
 * that find theirs taken by a live one share a {@link LongAdder} for each partition.
 */
final class StripedCounts {
  private static final int STRIPES = 16;

  private record Stripe(Thread owner, AtomicLongArray counts) {}

  private final AtomicReferenceArray<@Nullable Stripe> stripes =
      new AtomicReferenceArray<>(STRIPES);
  private final LongAdder[] shared;

  StripedCounts(int partitions) {
    shared = Stream.generate(LongAdder::new).limit(partitions).toArray(LongAdder[]::new);
  }

  int partitions() {
    return shared.length;
  }

  void increment(int partition) {
    Thread thread = Thread.currentThread();
    int index = (int) thread.getId() & (STRIPES - 1);
    Stripe stripe = stripes.getPlain(index);
    if (stripe != null && stripe.owner == thread) {
      stripe.counts.setOpaque(partition, stripe.counts.getPlain(partition) + 1);
    } else {
      shared[partition].increment();
      claim(index, stripe);
    }
  }

  /** The state is cheap to read, but only {@code isAlive} makes a dead thread's counts visible. */
  private void claim(int index, @Nullable Stripe seen) {
    if (seen == null
        || (seen.owner.getState() == Thread.State.TERMINATED && !seen.owner.isAlive())) {
      AtomicLongArray counts = seen == null ? new AtomicLongArray(shared.length) : seen.counts;
      stripes.compareAndSet(index, seen, new Stripe(Thread.currentThread(), counts));
    }
  }

  long get(int partition) {
    long sum = shared[partition].sum();
    for (int i = 0; i < STRIPES; i++) {
      Stripe stripe = stripes.get(i);
      sum += stripe == null ? 0 : stripe.counts.get(partition);
    }
    return sum;
  }
}
