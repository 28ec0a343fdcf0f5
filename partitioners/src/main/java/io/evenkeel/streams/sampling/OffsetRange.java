package io.evenkeel.streams.sampling;

/**
 * Some consecutive offsets of one partition.
 *
 * @param from the first offset
 * @param until the offset after the last
 */
public record OffsetRange(int partition, long from, long until) {
  public OffsetRange {
    if (partition < 0 || from < 0 || until < from) {
      throw new IllegalArgumentException(
          "An offset range needs 0 <= from <= until, but got %d until %d in partition %d."
              .formatted(from, until, partition));
    }
  }
}
