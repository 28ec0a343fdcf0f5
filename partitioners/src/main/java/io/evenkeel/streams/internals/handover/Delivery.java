package io.evenkeel.streams.internals.handover;

import io.evenkeel.streams.internals.OperatorSpec;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/**
 * Deserializes a record for the user's steps. A failure here is that record's alone, so a handler
 * may skip it.
 */
@SuppressWarnings("NullAway.Init")
final class Delivery<K, V> extends ContextualProcessor<byte[], byte[], K, V> {
  private final OperatorSpec<K, V> spec;
  private String topic;
  private Deserializer<K> keys;
  private Deserializer<V> values;

  Delivery(OperatorSpec<K, V> spec) {
    this.spec = spec;
  }

  @Override
  public void init(ProcessorContext<K, V> context) {
    super.init(context);
    topic = spec.topic(context);
    keys = spec.keys().deserializer();
    values = spec.valueSerde(context).deserializer();
  }

  @Override
  public void process(Record<byte[], byte[]> record) {
    Headers headers = record.headers();
    K key = record.key() == null ? null : keys.deserialize(topic, headers, record.key());
    V value = record.value() == null ? null : values.deserialize(topic, headers, record.value());
    context().forward(new Record<>(key, value, record.timestamp(), headers));
  }
}
