package io.evenkeel.internals;

import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * A range of offsets in each partition of a topic, indexed by partition.
 *
 * @param from the first offset
 * @param until the offset after the last
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Offsets(long[] from, long[] until) {
  public int partitions() {
    return from.length;
  }

  public long size(int partition) {
    return until[partition] - from[partition];
  }

  public long size() {
    return IntStream.range(0, partitions()).mapToLong(this::size).sum();
  }

  /** The part of each range from the offset that the function gives for its partition. */
  public Offsets startingAt(IntToLongFunction start) {
    long[] later = new long[partitions()];
    Arrays.setAll(later, p -> Math.max(from[p], Math.min(start.applyAsLong(p), until[p])));
    return new Offsets(later, until);
  }
}
