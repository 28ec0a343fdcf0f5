package io.evenkeel.streams.internals.time;

import io.evenkeel.streams.internals.Frame;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import org.apache.kafka.common.utils.Bytes;

/**
 * A sorted run of held records, as one entry of a store. Its key is its first record's due time and
 * number, and then a number of its own, so a store lists chunks in the order in which they are
 * first needed. An instance reads one from start to end.
 */
final class Chunk {
  private static final int TARGET_BYTES = 64 << 10;
  private static final int BYTES_PER_RECORD = 2 * Long.BYTES + Integer.BYTES;

  /** With fewer records than this, a gap in time says little. */
  private static final int FEWEST_BEFORE_GAP = 16;

  private final Bytes key;
  private final int size;
  private final Frame frame;
  private Held head;

  Chunk(Bytes key, byte[] value) {
    this.key = key;
    this.size = value.length;
    this.frame = Frame.read(value);
    this.head = read();
  }

  /**
   * Writes sorted records as chunks. One ends early at a gap longer than its own span, where one
   * sender's records end and another's begin; it would otherwise stay in memory across the gap.
   */
  static void write(List<Held> sorted, LongSupplier numbers, BiConsumer<Bytes, byte[]> store) {
    Frame frame = Frame.create();
    for (int from = 0, to = 0; from < sorted.size(); from = to) {
      Held first = sorted.get(from);
      frame.clear();
      do {
        Held held = sorted.get(to++);
        frame.putLong(held.due()).putLong(held.number()).putBytes(held.record());
      } while (to < sorted.size()
          && frame.size() + sizeOf(sorted.get(to)) <= TARGET_BYTES
          && !(to - from >= FEWEST_BEFORE_GAP && isGap(first, sorted.get(to - 1), sorted.get(to))));
      ByteBuffer key = ByteBuffer.allocate(3 * Long.BYTES);
      key.putLong(first.due()).putLong(first.number()).putLong(numbers.getAsLong());
      store.accept(Bytes.wrap(key.array()), frame.toBytes());
    }
  }

  static int sizeOf(Held held) {
    return BYTES_PER_RECORD + held.record().length;
  }

  /** Where the chunk with this key starts. */
  static Held start(Bytes key) {
    ByteBuffer bytes = ByteBuffer.wrap(key.get());
    return Held.at(bytes.getLong(), bytes.getLong());
  }

  Bytes key() {
    return key;
  }

  int size() {
    return size;
  }

  Held head() {
    return head;
  }

  /** Moves to the next record, if there is one. */
  boolean advance() {
    if (!frame.hasMore()) {
      return false;
    }
    head = read();
    return true;
  }

  private Held read() {
    return new Held(frame.getLong(), frame.getLong(), frame.getBytes());
  }

  private static boolean isGap(Held first, Held last, Held next) {
    return next.due() - last.due() > last.due() - first.due() + 1;
  }
}
