package io.evenkeel.streams.internals;

import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.jspecify.annotations.Nullable;

/**
 * Stand-ins for the application's default serdes, which are not known until a task starts. A
 * partitioner is never told them, so the processors on both sides of a shuffle bind them.
 */
public final class DefaultSerdes {
  private final StandIn keys = new StandIn();
  private final StandIn values = new StandIn();

  /** A stand-in that no topology binds, for options that give no key serde. */
  public static <K> Serde<K> unknown() {
    return new StandIn().use();
  }

  public static boolean isStandIn(Serde<?> serde) {
    return serde instanceof StandIn;
  }

  /** The serializer itself, or the one that it stands in for. */
  public static Serializer<?> resolve(Serializer<?> serializer) {
    return serializer instanceof StandIn standIn ? standIn.bound().serializer() : serializer;
  }

  public <K> Serde<K> keys() {
    return keys.use();
  }

  public <V> Serde<V> values() {
    return values.use();
  }

  /** Binds those that were handed out; the application may have no default for the others. */
  public void bind(ProcessingContext context) {
    keys.bind(context::keySerde);
    values.bind(context::valueSerde);
  }

  @SuppressWarnings("unchecked") // As in the DSL, a default serde is taken on trust.
  private static final class StandIn
      implements Serde<Object>, Serializer<Object>, Deserializer<Object> {
    private boolean used;
    private volatile @Nullable Serde<Object> bound;

    <T> Serde<T> use() {
      used = true;
      return (Serde<T>) (Serde<?>) this;
    }

    void bind(Supplier<Serde<?>> actual) {
      if (used && bound == null) {
        Serde<Object> serde = (Serde<Object>) actual.get();
        bound = Serdes.serdeFrom(serde.serializer(), serde.deserializer());
      }
    }

    Serde<Object> bound() {
      Serde<Object> serde = bound;
      if (serde == null) {
        throw new IllegalStateException(
            "The default serdes are not known until this instance has run a task. Give the"
                + " operator its serdes.");
      }
      return serde;
    }

    @Override
    public Serializer<Object> serializer() {
      return this;
    }

    @Override
    public Deserializer<Object> deserializer() {
      return this;
    }

    @Override
    public byte[] serialize(String topic, Object data) {
      return bound().serializer().serialize(topic, data);
    }

    @Override
    public byte[] serialize(String topic, Headers headers, Object data) {
      return bound().serializer().serialize(topic, headers, data);
    }

    @Override
    public Object deserialize(String topic, byte[] data) {
      return bound().deserializer().deserialize(topic, data);
    }

    @Override
    public Object deserialize(String topic, Headers headers, byte[] data) {
      return bound().deserializer().deserialize(topic, headers, data);
    }

    @Override
    public void configure(Map<String, ?> settings, boolean isKey) {}

    @Override
    public void close() {}
  }
}
