package io.evenkeel.internals.order;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * What a record must wait for: the offsets up to which a group must have read other partitions of
 * its topic. {@code docs/ordering.md} specifies the header that carries it. Immutable.
 *
 * @param topicId that of the topic whose offsets these are; a mirror's or a later topic's differs
 * @param offsets for each partition, the offset after the last record that comes first
 */
public record Stamp(Uuid topicId, SortedMap<Integer, Long> offsets) {
  public static final String HEADER = "evenkeel.after";

  private static final byte VERSION = 1;
  private static final int PREFIX = 1 + 2 * Long.BYTES;
  private static final int ENTRY = Integer.BYTES + Long.BYTES;

  public Stamp {
    offsets = Collections.unmodifiableSortedMap(new TreeMap<>(offsets));
  }

  /**
   * Reads a header's value.
   *
   * @throws IllegalArgumentException if it is malformed, or of a later version
   */
  public static Stamp read(byte @Nullable [] value) {
    if (value == null
        || value.length < PREFIX
        || value[0] != VERSION
        || (value.length - PREFIX) % ENTRY != 0) {
      throw new IllegalArgumentException("its header " + HEADER + " is not of version " + VERSION);
    }
    ByteBuffer bytes = ByteBuffer.wrap(value).position(1);
    Uuid topicId = new Uuid(bytes.getLong(), bytes.getLong());
    SortedMap<Integer, Long> offsets = new TreeMap<>();
    while (bytes.hasRemaining()) {
      offsets.put(bytes.getInt(), bytes.getLong());
    }
    return new Stamp(topicId, offsets);
  }

  public byte[] toBytes() {
    ByteBuffer bytes = ByteBuffer.allocate(PREFIX + ENTRY * offsets.size());
    bytes
        .put(VERSION)
        .putLong(topicId.getMostSignificantBits())
        .putLong(topicId.getLeastSignificantBits());
    offsets.forEach((partition, offset) -> bytes.putInt(partition).putLong(offset));
    return bytes.array();
  }

  /** The offsets that a group has yet to reach, given what it has committed in each partition. */
  public SortedMap<Integer, Long> unmet(IntToLongFunction committed) {
    SortedMap<Integer, Long> unmet = new TreeMap<>(offsets);
    unmet
        .entrySet()
        .removeIf(offset -> committed.applyAsLong(offset.getKey()) >= offset.getValue());
    return unmet;
  }
}
