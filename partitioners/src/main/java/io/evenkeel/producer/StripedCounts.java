package io.evenkeel.producer;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An exact count of records for each partition. An atomic add would cost as much as routing the
 * record, so the first thread to reach a stripe has it to itself, and adds without one. Threads
 * that find theirs taken share a {@link LongAdder} for each partition.
 */
final class StripedCounts {
  private static final int STRIPES = 16;

  private record Stripe(long owner, AtomicLongArray counts) {}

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
    long thread = Thread.currentThread().getId();
    int index = (int) thread & (STRIPES - 1);
    Stripe stripe = stripes.getPlain(index);
    if (stripe != null && stripe.owner == thread) {
      stripe.counts.setOpaque(partition, stripe.counts.getPlain(partition) + 1);
      return;
    }
    shared[partition].increment();
    if (stripe == null) {
      stripes.compareAndSet(index, null, new Stripe(thread, new AtomicLongArray(shared.length)));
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
