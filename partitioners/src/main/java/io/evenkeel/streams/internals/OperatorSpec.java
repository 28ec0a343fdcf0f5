package io.evenkeel.streams.internals;

import java.util.function.UnaryOperator;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.jspecify.annotations.Nullable;

/**
 * One use of an operator: the name that its nodes, topics and stores start with, and its serdes.
 *
 * @param keys one of the {@link DefaultSerdes} for the application's default
 * @param values null for the application's default
 * @param topicOf from the application id to the topic by which serdes name their subjects
 */
public record OperatorSpec<K, V>(
    String name, Serde<K> keys, @Nullable Serde<V> values, UnaryOperator<String> topicOf) {
  /** An operator with a repartition topic of this name. */
  public OperatorSpec(String name, Serde<K> keys, @Nullable Serde<V> values) {
    this(name, keys, values, application -> application + "-" + name + "-repartition");
  }

  public Named node(String role) {
    return Named.as(name + "-" + role);
  }

  public OperatorSpec<K, V> part(String role) {
    return new OperatorSpec<>(name + "-" + role, keys, values);
  }

  public OperatorSpec<K, V> onTopicOf(OperatorSpec<?, ?> other) {
    return new OperatorSpec<>(name, keys, values, other.topicOf);
  }

  public OperatorSpec<K, V> withName(String other) {
    return new OperatorSpec<>(other, keys, values, topicOf);
  }

  /** The key serde, or null to leave the default to Streams. */
  public @Nullable Serde<K> declaredKeys() {
    return DefaultSerdes.isStandIn(keys) ? null : keys;
  }

  public <L> OperatorSpec<L, V> withKeys(Serde<L> serde) {
    return new OperatorSpec<>(name, serde, values, topicOf);
  }

  public <W> OperatorSpec<K, W> withValues(@Nullable Serde<W> serde) {
    return new OperatorSpec<>(name, keys, serde, topicOf);
  }

  public OperatorSpec<K, V> orKeys(Serde<K> fallback) {
    return declaredKeys() == null ? withKeys(fallback) : this;
  }

  public OperatorSpec<K, V> orValues(@Nullable Serde<V> fallback) {
    return values == null ? withValues(fallback) : this;
  }

  public String topic(ProcessingContext context) {
    return topicOf.apply(context.applicationId());
  }

  public Codec<K> keyCodec(ProcessingContext context) {
    return new Codec<>(keys, topic(context));
  }

  public Codec<V> valueCodec(ProcessingContext context) {
    return new Codec<>(valueSerde(context), topic(context));
  }

  @SuppressWarnings("unchecked") // As in the DSL, the default serde is taken on trust.
  public Serde<V> valueSerde(ProcessingContext context) {
    return values != null ? values : (Serde<V>) context.valueSerde();
  }
}
