package io.evenkeel.streams.internals.handover;

import org.apache.kafka.streams.kstream.Aggregator;
import org.apache.kafka.streams.kstream.Initializer;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.TimestampedKeyValueStore;
import org.apache.kafka.streams.state.ValueAndTimestamp;

/**
 * The DSL's {@code aggregate} over a store that can move. The DSL's own would take a key that
 * leaves for one that was deleted, and its store's format differs between releases of Streams.
 */
@SuppressWarnings("NullAway.Init")
public final class Aggregate<K, V, A> extends ContextualFixedKeyProcessor<K, V, A> {
  private final String name;
  private final Initializer<A> initializer;
  private final Aggregator<? super K, ? super V, A> aggregator;
  private TimestampedKeyValueStore<K, A> store;

  public Aggregate(
      String store, Initializer<A> initializer, Aggregator<? super K, ? super V, A> aggregator) {
    this.name = store;
    this.initializer = initializer;
    this.aggregator = aggregator;
  }

  @Override
  public void init(FixedKeyProcessorContext<K, A> context) {
    super.init(context);
    store = context.getStateStore(name);
  }

  @Override
  public void process(FixedKeyRecord<K, V> record) {
    if (record.key() == null || record.value() == null) {
      return;
    }
    ValueAndTimestamp<A> old = store.get(record.key());
    A result =
        aggregator.apply(
            record.key(), record.value(), old == null ? initializer.apply() : old.value());
    long timestamp =
        old == null ? record.timestamp() : Math.max(record.timestamp(), old.timestamp());
    store.put(record.key(), ValueAndTimestamp.make(result, timestamp));
    context().forward(record.withValue(result).withTimestamp(timestamp));
  }
}
