package io.evenkeel.streams.internals.aggregate;

import io.evenkeel.streams.internals.Codec;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Partial results on the heap, by key and pane, with an estimate of their size.
 *
 * <p>As in a state store, keys are the same when their bytes are, and what is held is a copy, so a
 * function may change its accumulator in place. Immutable scalars need neither precaution.
 */
final class Partials<K, V, A> {
  /** The map's node, the partial, and the headers of a small key and result. */
  private static final int BYTES_PER_ENTRY = 128;

  private final Map<Object, Partial<K, A>> partials = new HashMap<>();
  private final Fold<K, V, A> fold;
  private final Codec<K> keys;
  private final Codec<A> results;
  private final Sink<K, A> next;
  private long bytes;
  private long records;

  /** Takes a partial result, with its latest timestamp and the number of its records. */
  interface Sink<K, A> {
    void accept(K key, A result, long timestamp, long records);
  }

  Partials(Fold<K, V, A> fold, Codec<K> keys, Codec<A> results, Sink<K, A> next) {
    this.next = next;
    this.fold = fold;
    this.keys = keys;
    this.results = results;
  }

  /**
   * Adds a record, unless the user's function refuses to. Either the record or the one that began
   * the partial result may be at fault, so that result is handed over, and the caller should pass
   * the record on alone. The merge behind the shuffle then fails for the bad one only.
   */
  boolean add(K key, V value, long timestamp, long pane) {
    byte[] keyBytes = isImmutable(key) ? null : keys.encode(key);
    Object identity = keyBytes == null ? key : Bytes.wrap(keyBytes);
    Object slot = pane == 0 ? identity : new InPane(identity, pane);
    Partial<K, A> partial = partials.get(slot);
    if (partial == null) {
      A first = fold.lift(key, value);
      partial =
          new Partial<>(
              keyBytes == null ? key : Objects.requireNonNull(keys.decode(keyBytes)),
              isImmutable(first)
                  ? first
                  : Objects.requireNonNull(results.decode(results.encode(first))));
      partials.put(slot, partial);
      bytes += BYTES_PER_ENTRY + (keyBytes == null ? scalarBytes(key) : 2L * keyBytes.length);
    } else {
      try {
        partial.result = fold.add(key, value, partial.result);
      } catch (RuntimeException refused) {
        partials.remove(slot);
        handOver(partial);
        return false;
      }
    }
    partial.timestamp = Math.max(partial.timestamp, timestamp);
    records++;
    // A result may grow with every record. Weighing it each time their number doubles is cheap.
    if (Long.bitCount(++partial.records) == 1) {
      weigh(partial);
    }
    return true;
  }

  /** Hands over every partial result, and forgets it. */
  void drain() {
    for (Iterator<Partial<K, A>> all = partials.values().iterator(); all.hasNext(); ) {
      handOver(all.next());
      all.remove();
    }
    bytes = 0;
    records = 0;
  }

  int size() {
    return partials.size();
  }

  long records() {
    return records;
  }

  long bytes() {
    return bytes;
  }

  private void handOver(Partial<K, A> partial) {
    next.accept(partial.key, partial.result, partial.timestamp, partial.records);
  }

  private void weigh(Partial<K, A> partial) {
    A result = partial.result;
    int now = isImmutable(result) ? scalarBytes(result) : results.encode(result).length;
    bytes += now - partial.bytes;
    partial.bytes = now;
  }

  private static boolean isImmutable(@Nullable Object object) {
    return object instanceof String
        || object instanceof Long
        || object instanceof Integer
        || object instanceof Double
        || object instanceof UUID;
  }

  private static int scalarBytes(@Nullable Object scalar) {
    return scalar instanceof String text ? text.length() : 0;
  }

  private record InPane(Object identity, long pane) {}

  private static final class Partial<K, A> {
    final K key;
    A result;
    long timestamp;
    long records;
    int bytes;

    Partial(K key, A result) {
      this.key = key;
      this.result = result;
    }
  }
}
