package io.evenkeel.internals;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** Values that are shared by key, each dropped when its last user has closed. */
public final class RefCounted<K, V> {
  private final Map<K, V> values = new HashMap<>();
  private final Map<K, Integer> users = new HashMap<>();

  public synchronized V acquire(K key, Supplier<V> create) {
    V value = values.computeIfAbsent(key, absent -> create.get());
    users.merge(key, 1, Integer::sum);
    return value;
  }

  /** Returns whether that was the last user. */
  public synchronized boolean release(K key) {
    if (users.merge(key, -1, Integer::sum) > 0) {
      return false;
    }
    users.remove(key);
    values.remove(key);
    return true;
  }

  public synchronized int users(K key) {
    return users.getOrDefault(key, 0);
  }
}
