package io.evenkeel.streams.internals.compat;

import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.jspecify.annotations.Nullable;

/** A partitioner that declares the method which Streams 3.9 requires and the one that 4.x does. */
public abstract class PortablePartitioner<K, V> implements StreamPartitioner<K, V> {
  /** The partitions to write to, or none to leave it to the producer. */
  public abstract Optional<Set<Integer>> choose(
      String topic, @Nullable K key, @Nullable V value, @Nullable Headers headers, int count);

  @Override
  @SuppressWarnings({"deprecation", "removal"})
  public final Optional<Set<Integer>> partitions(
      String topic, @Nullable K key, @Nullable V value, int count) {
    return choose(topic, key, value, null, count);
  }

  /** Called in place of the method above by the releases that declare it. */
  @Override
  public final Optional<Set<Integer>> partitions(
      String topic, @Nullable K key, @Nullable V value, Headers headers, int count) {
    return choose(topic, key, value, headers, count);
  }

  /** Abstract in Streams 3.9, which does not call it when the method above is overridden. */
  public final @Nullable Integer partition(String topic, K key, V value, int count) {
    return choose(topic, key, value, null, count)
        .map(chosen -> chosen.iterator().next())
        .orElse(null);
  }
}
