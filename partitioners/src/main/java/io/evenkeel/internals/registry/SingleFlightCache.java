package io.evenkeel.internals.registry;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.apache.kafka.common.errors.InterruptException;

/**
 * Remembers the results of a slow call. Threads that want the same result share one call, and its
 * failure too, which is then forgotten. Unlike {@code computeIfAbsent}, a call that hangs delays no
 * other key.
 */
public final class SingleFlightCache<K, V> {
  private final ConcurrentMap<K, CompletableFuture<V>> results = new ConcurrentHashMap<>();

  public V get(K key, Function<K, V> call) {
    CompletableFuture<V> result = results.get(key);
    if (result == null) {
      CompletableFuture<V> mine = new CompletableFuture<>();
      result = results.putIfAbsent(key, mine);
      if (result == null) {
        return compute(key, call, mine);
      }
    }
    try {
      return result.get();
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof InterruptException) {
        return get(key, call); // That was meant for the other thread.
      }
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e.getCause());
    }
  }

  private V compute(K key, Function<K, V> call, CompletableFuture<V> result) {
    try {
      V value = call.apply(key);
      result.complete(value);
      return value;
    } catch (RuntimeException | Error e) {
      results.remove(key);
      result.completeExceptionally(e);
      throw e;
    }
  }
}
