package io.evenkeel.streams.internals.sort;

import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.time.Watermark;
import java.nio.ByteBuffer;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/**
 * The records that wait for their window, on disk and in the order in which they will leave.
 *
 * <p>A record's position is its window's start, its sort key, its timestamp and its offset. A
 * window's start alone is the position before all its records. The store has no cache, so its
 * changelog has the writes in the order in which they were made.
 */
public final class SortStore {
  /** The position before every record. */
  static final Bytes START = before(0);

  /** A window never starts below zero, so these sort after every record. */
  private static final Bytes END = before(Long.MIN_VALUE);

  private static final Bytes CHECKPOINT = before(-1);

  private final KeyValueStore<Bytes, byte[]> store;

  SortStore(KeyValueStore<Bytes, byte[]> store) {
    this.store = store;
  }

  public static StoreBuilder<?> builder(String name) {
    return Stores.keyValueStoreBuilder(
        Stores.persistentKeyValueStore(name), Serdes.Bytes(), Serdes.ByteArray());
  }

  static Bytes before(long windowStart) {
    return Bytes.wrap(ByteBuffer.allocate(Long.BYTES).putLong(windowStart).array());
  }

  static Bytes position(long windowStart, byte[] sortKey, long timestamp, long offset) {
    ByteBuffer bytes = ByteBuffer.allocate(3 * Long.BYTES + sortKey.length);
    return Bytes.wrap(
        bytes.putLong(windowStart).put(sortKey).putLong(timestamp).putLong(offset).array());
  }

  void put(Bytes position, byte[] record) {
    store.put(position, record);
  }

  boolean has(Bytes position) {
    return store.get(position) != null;
  }

  void delete(Bytes position) {
    store.put(position, null);
  }

  /** The start of the latest window that has a record, or {@link Watermark#NEVER}. */
  long latestWindow() {
    try (KeyValueIterator<Bytes, byte[]> records = store.reverseRange(START, END)) {
      return records.hasNext()
          ? ByteBuffer.wrap(records.next().key.get()).getLong()
          : Watermark.NEVER;
    }
  }

  /** The start of the first window that has a record from this position on, or the end of time. */
  long firstWindow(Bytes from) {
    try (KeyValueIterator<Bytes, byte[]> records = store.range(from, END)) {
      return records.hasNext()
          ? ByteBuffer.wrap(records.next().key.get()).getLong()
          : Long.MAX_VALUE;
    }
  }

  /**
   * Visits the records from one position up to another, for as long as there is time.
   *
   * @return the position from which to go on, which is {@code to} if none is left
   */
  Bytes visit(Bytes from, Bytes to, BooleanSupplier hasTime, BiConsumer<Bytes, byte[]> visitor) {
    if (from.compareTo(to) >= 0) {
      return from;
    }
    try (KeyValueIterator<Bytes, byte[]> records = store.range(from, to)) {
      while (records.hasNext()) {
        KeyValue<Bytes, byte[]> record = records.next();
        if (record.key.equals(to)) {
          break;
        } else if (!hasTime.getAsBoolean()) {
          return record.key;
        }
        visitor.accept(record.key, record.value);
      }
    }
    return to;
  }

  @Nullable Checkpoint checkpoint() {
    byte[] bytes = store.get(CHECKPOINT);
    if (bytes == null) {
      return null;
    }
    Frame frame = Frame.read(bytes);
    return new Checkpoint(frame.getLong(), Bytes.wrap(frame.getBytes()), frame.getLong());
  }

  void save(Checkpoint at) {
    Frame frame =
        Frame.create().putLong(at.closed()).putBytes(at.sent().get()).putLong(at.number());
    store.put(CHECKPOINT, frame.toBytes());
  }

  /**
   * How far the sort has come.
   *
   * @param closed the time below which windows take no more records
   * @param sent the position below which records have been forwarded
   * @param number rises with each checkpoint; Evenkeel 0.1.0 put an input offset here
   */
  record Checkpoint(long closed, Bytes sent, long number) {}
}
