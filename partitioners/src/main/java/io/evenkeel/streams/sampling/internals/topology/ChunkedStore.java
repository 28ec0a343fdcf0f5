package io.evenkeel.streams.sampling.internals.topology;

import io.evenkeel.streams.internals.Frame;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.zip.CRC32;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * Named values in a store, cut small enough for any topic. A chunk's key is {@code name#index}.
 * Each holds the whole value's checksum, so that chunks of two writes are never taken for one.
 */
final class ChunkedStore {
  static final int MAX_BYTES = 256 << 10;
  private static final char MARK = '#';

  private final KeyValueStore<String, byte[]> store;

  ChunkedStore(KeyValueStore<String, byte[]> store) {
    this.store = store;
  }

  /** The store entries for a value that is not empty. */
  static List<KeyValue<String, byte[]>> split(String name, byte[] value) {
    CRC32 checksum = new CRC32();
    checksum.update(value);
    List<KeyValue<String, byte[]>> chunks = new ArrayList<>();
    for (int from = 0; from < value.length; from += MAX_BYTES) {
      byte[] part = Arrays.copyOfRange(value, from, Math.min(value.length, from + MAX_BYTES));
      Frame chunk = Frame.create().putLong(checksum.getValue()).putInt(value.length).putBytes(part);
      chunks.add(KeyValue.pair(name + MARK + chunks.size(), chunk.toBytes()));
    }
    return chunks;
  }

  void add(String key, byte[] chunk) {
    store.put(key, chunk);
  }

  void put(String name, byte[] value) {
    store.putAll(split(name, value));
  }

  /** The value, if all of it is there. */
  Optional<byte[]> get(String name) {
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    long expected = 0;
    for (int index = 0; ; index++) {
      byte[] stored = store.get(name + MARK + index);
      if (stored == null) {
        return Optional.empty();
      }
      Frame chunk = Frame.read(stored);
      long checksum = chunk.getLong();
      if (index > 0 && checksum != expected) {
        return Optional.empty();
      }
      expected = checksum;
      int length = chunk.getInt();
      value.writeBytes(chunk.getBytes());
      if (value.size() >= length) {
        return Optional.of(value.toByteArray());
      }
    }
  }

  /** The names with this prefix, whether or not their values are whole. */
  SortedSet<String> names(String prefix) {
    SortedSet<String> names = new TreeSet<>();
    keys(prefix).forEach(key -> names.add(key.substring(0, key.lastIndexOf(MARK))));
    return names;
  }

  void delete(String name) {
    keys(name + MARK).forEach(store::delete);
  }

  private List<String> keys(String prefix) {
    List<String> keys = new ArrayList<>();
    try (KeyValueIterator<String, byte[]> found =
        store.prefixScan(prefix, new StringSerializer())) {
      found.forEachRemaining(entry -> keys.add(entry.key));
    }
    return keys;
  }
}
