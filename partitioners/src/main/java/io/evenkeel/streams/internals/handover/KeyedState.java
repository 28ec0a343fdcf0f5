package io.evenkeel.streams.internals.handover;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.internals.Resources;
import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.compat.RawStore;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.jspecify.annotations.Nullable;

/** The stores of one task whose entries follow their keys. An entry travels as its stored bytes. */
final class KeyedState {
  private final List<RawStore> stores;
  private final AtomicLong entriesMoved = new AtomicLong();
  private final AtomicLong bytesMoved = new AtomicLong();

  KeyedState(List<RawStore> stores) {
    this.stores = stores;
  }

  /** How many entries have left this task. */
  long entriesMoved() {
    return entriesMoved.get();
  }

  long bytesMoved() {
    return bytesMoved.get();
  }

  /** Takes a key's entries out of every store. */
  void remove(Object key, java.util.function.Consumer<byte[]> out) {
    stores.forEach(store -> remove(store, store.bytesOf(key), out));
  }

  /** Stores an entry that another task has removed. */
  void put(byte[] entry) {
    Frame frame = Frame.read(entry);
    String name = new String(frame.getBytes(), UTF_8);
    // A store that the topology no longer has needs no entries.
    for (RawStore store : stores) {
      if (store.name().equals(name)) {
        store.bytes().put(Bytes.wrap(frame.getBytes()), frame.getBytes());
      }
    }
  }

  /** A scan of each store. */
  List<Scan> scans() {
    return stores.stream().map(Scan::new).toList();
  }

  private void remove(RawStore store, Bytes key, java.util.function.Consumer<byte[]> out) {
    byte[] value = store.bytes().get(key);
    if (value != null) {
      out.accept(
          Frame.create()
              .putBytes(store.name().getBytes(UTF_8))
              .putBytes(key.get())
              .putBytes(value)
              .toBytes());
      store.bytes().put(key, null);
      entriesMoved.incrementAndGet();
      bytesMoved.addAndGet((long) key.get().length + value.length);
    }
  }

  /**
   * Goes over the keys that a store had when the first was asked for. It may stay open across
   * commits.
   */
  final class Scan implements AutoCloseable {
    private final RawStore store;
    private @Nullable KeyValueIterator<Bytes, byte[]> entries;
    private Bytes current = Bytes.wrap(new byte[0]);

    private Scan(RawStore store) {
      this.store = store;
    }

    String store() {
      return store.name();
    }

    /** Goes to the next key, and returns whether there is one. */
    boolean advance() {
      if (entries == null) {
        entries = store.bytes().all();
      }
      if (!entries.hasNext()) {
        return false;
      }
      current = entries.next().key;
      return true;
    }

    Object key() {
      return store.keyOf(current);
    }

    /** Takes this key's entry out, as it is now, unless it has left already. */
    void remove(java.util.function.Consumer<byte[]> out) {
      KeyedState.this.remove(store, current, out);
    }

    @Override
    public void close() {
      Resources.closeQuietly(entries);
      entries = null;
    }
  }
}
