package io.evenkeel.streams.internals.time;

import static java.util.Objects.requireNonNull;

import io.evenkeel.streams.internals.Frame;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * A priority queue of any size in a few megabytes of heap: an external merge sort. New records go
 * to a buffer, which is written to the store as sorted {@link Chunk}s. They leave by a merge of the
 * chunks whose time has come.
 *
 * <p>Taking a record changes nothing in the store. The caller commits the place of the last one
 * taken with its offsets, and starts again from there. A chunk is deleted only when a place beyond
 * it is known to be committed; without transactions, a crash could otherwise keep the deletion and
 * lose the output.
 */
final class HeldRecords {
  private static final int MAX_BUFFER_BYTES = 1 << 20;
  private static final int MAX_OPEN_BYTES = 2 << 20;
  private static final int HEAP_BYTES_PER_RECORD = 48;

  /** The entry that holds a number above all that were given out. It sorts before every chunk. */
  private static final Bytes NEXT_NUMBER = Bytes.wrap(new byte[1]);

  private final KeyValueStore<Bytes, byte[]> store;
  private final List<Held> buffer = new ArrayList<>();
  private final PriorityQueue<Chunk> open =
      new PriorityQueue<>(Comparator.comparing(Chunk::head, Held.IN_ORDER));
  private final Deque<Retired> retired = new ArrayDeque<>();

  private long bufferBytes;
  private long earliestBuffered = Long.MAX_VALUE;
  private long openBytes;

  /** The key of the first chunk that has not been opened, and where it starts. */
  private @Nullable Bytes unopened;

  private Held unopenedStart = Held.at(Long.MAX_VALUE, Long.MAX_VALUE);
  private Held taken;
  private long nextNumber;

  /** Opens a store, from which all records up to this place have been taken. */
  HeldRecords(KeyValueStore<Bytes, byte[]> store, Held taken) {
    this.store = store;
    this.taken = taken;
    byte[] stored = store.get(NEXT_NUMBER);
    nextNumber = Math.max(taken.number() + 1, stored == null ? 0 : Frame.read(stored).getLong());
    seekAfter(NEXT_NUMBER);
    settle();
  }

  /** Adds a record. One that is overdue comes next, after those that are due as early. */
  void add(long due, byte[] record) {
    Held held = new Held(Math.max(due, taken.due()), nextNumber++, record);
    buffer.add(held);
    earliestBuffered = Math.min(earliestBuffered, held.due());
    bufferBytes += HEAP_BYTES_PER_RECORD + record.length;
    if (bufferBytes >= MAX_BUFFER_BYTES) {
      flush();
    }
  }

  /** When the first record is due, or {@link Long#MAX_VALUE} if there is none. */
  long earliest() {
    return Math.min(earliestBuffered, firstStored().due());
  }

  /** Removes the first record, which must exist. */
  Held take() {
    if (earliestBuffered < firstStored().due()) {
      flush();
    }
    if (openBytes > MAX_OPEN_BYTES && open.size() > 1) {
      compact();
    }
    if (open.isEmpty() || open.element().head().isAfter(unopenedStart)) {
      openNext();
    }
    taken = open.element().head();
    settle();
    return taken;
  }

  /** The place of the last record taken. */
  Held taken() {
    return taken;
  }

  /** Writes the buffer to the store. */
  void flush() {
    if (!buffer.isEmpty()) {
      buffer.sort(Held.IN_ORDER);
      write(buffer);
      buffer.clear();
      bufferBytes = 0;
      earliestBuffered = Long.MAX_VALUE;
    }
  }

  /** Deletes the chunks that no start from this place needs. */
  void deleteUpTo(Held committed) {
    while (!retired.isEmpty() && !retired.element().at().isAfter(committed)) {
      store.put(retired.remove().key(), null);
    }
  }

  boolean hasChunksToDelete() {
    return !retired.isEmpty();
  }

  private Held firstStored() {
    Chunk first = open.peek();
    return first == null || first.head().isAfter(unopenedStart) ? unopenedStart : first.head();
  }

  /** Skips all that has been taken. After a crash, two chunks may hold one record. */
  private void settle() {
    while (!firstStored().isAfter(taken)) {
      if (open.isEmpty() || open.element().head().isAfter(taken)) {
        if (openBytes > MAX_OPEN_BYTES && open.size() > 1) {
          compact();
        }
        openNext();
      }
      Chunk chunk = open.remove();
      if (chunk.advance()) {
        open.add(chunk);
      } else {
        retire(chunk);
      }
    }
  }

  private void openNext() {
    Bytes key = requireNonNull(unopened);
    Chunk chunk = new Chunk(key, store.get(key));
    open.add(chunk);
    openBytes += chunk.size();
    seekAfter(key);
  }

  /** Writes what is left of the open chunks as new ones, which overlap less. */
  private void compact() {
    List<Held> rest = new ArrayList<>();
    for (Chunk chunk : open) {
      do {
        rest.add(chunk.head());
      } while (chunk.advance());
    }
    rest.sort(Held.IN_ORDER);
    write(rest);
    open.forEach(this::retire);
    open.clear();
  }

  private void retire(Chunk chunk) {
    openBytes -= chunk.size();
    retired.add(new Retired(chunk.key(), Held.at(taken.due(), taken.number())));
  }

  private void write(List<Held> sorted) {
    // The changelog keeps the order of writes, so no chunk outlives the record of its numbers.
    store.put(NEXT_NUMBER, Frame.create().putLong(nextNumber + sorted.size()).toBytes());
    Chunk.write(
        sorted,
        () -> nextNumber++,
        (key, chunk) -> {
          store.put(key, chunk);
          if (unopened == null || key.compareTo(unopened) < 0) {
            setUnopened(key);
          }
        });
  }

  private void seekAfter(Bytes key) {
    Bytes successor = Bytes.wrap(Arrays.copyOf(key.get(), key.get().length + 1));
    try (KeyValueIterator<Bytes, byte[]> later = store.range(successor, null)) {
      setUnopened(later.hasNext() ? later.peekNextKey() : null);
    }
  }

  private void setUnopened(@Nullable Bytes key) {
    unopened = key;
    unopenedStart = key == null ? Held.at(Long.MAX_VALUE, Long.MAX_VALUE) : Chunk.start(key);
  }

  /** A chunk that is needed only by a start from before this place. */
  private record Retired(Bytes key, Held at) {}
}
