package io.evenkeel.streams.internals.handover;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.internals.Resources;
import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.compat.RawStore;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.jspecify.annotations.Nullable;

/**
 * The stores of one task whose entries follow their keys. A key's entries leave together and arrive
 * together, as their stored bytes, so that no punctuator meets half of a key.
 */
final class KeyedState {
  private final List<RawStore> stores;
  private final AtomicLong keysMoved = new AtomicLong();
  private final AtomicLong bytesMoved = new AtomicLong();

  KeyedState(List<RawStore> stores) {
    this.stores = stores;
  }

  /** How many keys have left this task. */
  long keysMoved() {
    return keysMoved.get();
  }

  long bytesMoved() {
    return bytesMoved.get();
  }

  /** Takes a key's entries out of every store, and returns them; null if it has none. */
  byte @Nullable [] remove(Object key) {
    return remove(store -> store.bytesOf(key));
  }

  /** Stores the entries that another task has removed. */
  void put(byte[] entries) {
    for (Frame frame = Frame.read(entries); frame.hasMore(); ) {
      String name = new String(frame.getBytes(), UTF_8);
      Bytes key = Bytes.wrap(frame.getBytes());
      byte[] value = frame.getBytes();
      // A store that the topology no longer has needs no entries.
      for (RawStore store : stores) {
        if (store.name().equals(name)) {
          store.bytes().put(key, value);
        }
      }
    }
  }

  /** A scan of each store. */
  List<Scan> scans() {
    return stores.stream().map(Scan::new).toList();
  }

  private byte @Nullable [] remove(Function<RawStore, Bytes> keyIn) {
    Frame entries = null;
    for (RawStore store : stores) {
      Bytes key = keyIn.apply(store);
      byte[] value = store.bytes().get(key);
      if (value != null) {
        entries = entries == null ? Frame.create() : entries;
        entries.putBytes(store.name().getBytes(UTF_8)).putBytes(key.get()).putBytes(value);
        store.bytes().put(key, null);
        bytesMoved.addAndGet((long) key.get().length + value.length);
      }
    }
    if (entries == null) {
      return null;
    }
    keysMoved.incrementAndGet();
    return entries.toBytes();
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
        entries = store.snapshot();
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

    /** As {@link KeyedState#remove(Object)}, for this key, which may have left already. */
    byte @Nullable [] remove() {
      return KeyedState.this.remove(other -> other.equals(store) ? current : other.bytesOf(key()));
    }

    @Override
    public void close() {
      Resources.closeQuietly(entries);
      entries = null;
    }
  }
}
