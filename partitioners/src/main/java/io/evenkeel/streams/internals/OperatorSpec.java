package io.evenkeel.streams.internals;

import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.jspecify.annotations.Nullable;

/**
 * One use of an operator: the name that its nodes, topics and stores start with, and its serdes.
 *
 * @param values null for the application's default
 */
public record OperatorSpec<K, V>(String name, Serde<K> keys, @Nullable Serde<V> values) {
  public Named node(String role) {
    return Named.as(name + "-" + role);
  }

  public OperatorSpec<K, V> part(String role) {
    return new OperatorSpec<>(name + "-" + role, keys, values);
  }

  public <W> OperatorSpec<K, W> withValues(@Nullable Serde<W> serde) {
    return new OperatorSpec<>(name, keys, serde);
  }

  public OperatorSpec<K, V> orValues(@Nullable Serde<V> fallback) {
    return values == null ? withValues(fallback) : this;
  }

  /** The repartition topic of this step, by which serdes with a registry name their subjects. */
  public String topic(ProcessingContext context) {
    return context.applicationId() + "-" + name + "-repartition";
  }

  public Codec<K> keyCodec(ProcessingContext context) {
    return new Codec<>(keys, topic(context));
  }

  @SuppressWarnings("unchecked") // As in the DSL, the default serde is taken on trust.
  public Codec<V> valueCodec(ProcessingContext context) {
    return new Codec<>(values != null ? values : (Serde<V>) context.valueSerde(), topic(context));
  }
}
