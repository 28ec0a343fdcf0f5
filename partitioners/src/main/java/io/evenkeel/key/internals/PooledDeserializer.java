package io.evenkeel.key.internals;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Lets every sending thread use a kind of deserializer that may have been written for a consumer's
 * one thread. There are as many instances as were ever in use at once.
 */
final class PooledDeserializer implements Deserializer<@Nullable Object> {
  private final Supplier<Deserializer<?>> factory;
  private final Queue<Deserializer<?>> idle = new ConcurrentLinkedQueue<>();

  PooledDeserializer(Deserializer<?> first, Supplier<Deserializer<?>> factory) {
    this.factory = factory;
    idle.add(first);
  }

  @Override
  public @Nullable Object deserialize(String topic, byte[] data) {
    return deserialize(topic, null, data);
  }

  @Override
  public @Nullable Object deserialize(String topic, @Nullable Headers headers, byte[] data) {
    Deserializer<?> spare = idle.poll();
    Deserializer<?> deserializer = spare == null ? factory.get() : spare;
    try {
      return headers == null
          ? deserializer.deserialize(topic, data)
          : deserializer.deserialize(topic, headers, data);
    } finally {
      idle.add(deserializer);
    }
  }

  @Override
  public void close() {
    for (Deserializer<?> deserializer; (deserializer = idle.poll()) != null; ) {
      deserializer.close();
    }
  }
}
