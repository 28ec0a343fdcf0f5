package io.evenkeel.streams.internals.compat;

import static java.util.Objects.requireNonNull;

import io.evenkeel.streams.internals.Frame;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StateSerdes;
import org.apache.kafka.streams.state.StoreBuilder;

/**
 * A key-value store of Streams, below its serdes but above its cache and changelog. An entry that
 * is copied from one to another keeps its bytes, a timestamp among them.
 *
 * @param serdes those of the store, of which only the key's are used
 */
public record RawStore(KeyValueStore<Bytes, byte[]> bytes, StateSerdes<Object, ?> serdes) {
  private static final String METERED = "state.internals.MeteredKeyValueStore";
  private static final Method WRAPPED =
      Reflection.method("state.internals.WrappedStateStore", "wrapped");
  private static final Method FLUSH_CACHE =
      Reflection.method("state.internals.CachedStateStore", "flushCache");
  private static final Field SERDES = Reflection.field(METERED, "serdes");

  /** Whether this builds a plain or a timestamped key-value store. */
  public static boolean fits(StoreBuilder<?> builder) {
    return Reflection.type(METERED).isInstance(builder.build());
  }

  /** Takes a store that {@link #fits}, as a processor's context gives it. */
  @SuppressWarnings("unchecked") // Every metered key-value store wraps a store of bytes.
  public static RawStore of(StateStore store) {
    Object metered = requireNonNull(Reflection.call(WRAPPED, store));
    return new RawStore(
        (KeyValueStore<Bytes, byte[]>) requireNonNull(Reflection.call(WRAPPED, metered)),
        (StateSerdes<Object, ?>) requireNonNull(Reflection.get(SERDES, metered)));
  }

  public String name() {
    return bytes.name();
  }

  /**
   * Every entry. A cache is flushed first, or an entry that it evicts during the scan would be
   * missed.
   */
  public KeyValueIterator<Bytes, byte[]> snapshot() {
    if (FLUSH_CACHE.getDeclaringClass().isInstance(bytes)) {
      Reflection.call(FLUSH_CACHE, bytes);
    }
    return bytes.all();
  }

  public Bytes bytesOf(Object key) {
    return Bytes.wrap(serdes.keySerializer().serialize(serdes.topic(), Frame.noHeaders(), key));
  }

  public Object keyOf(Bytes key) {
    return serdes.keyDeserializer().deserialize(serdes.topic(), Frame.noHeaders(), key.get());
  }
}
