package io.evenkeel.streams.internals.shuffle;

import java.util.function.Function;
import java.util.function.ToIntBiFunction;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** Chooses each record's partition before its sink does, and makes its key an {@link Addressed}. */
@SuppressWarnings("NullAway.Init")
final class Addresser<K, V> extends ContextualProcessor<K, V, Object, V> {
  private final Function<ProcessingContext, String> topicOf;
  private final ToIntBiFunction<String, Record<K, V>> partitionOf;
  private String topic;

  Addresser(
      Function<ProcessingContext, String> topicOf,
      ToIntBiFunction<String, Record<K, V>> partitionOf) {
    this.topicOf = topicOf;
    this.partitionOf = partitionOf;
  }

  @Override
  public void init(ProcessorContext<Object, V> context) {
    super.init(context);
    topic = topicOf.apply(context);
  }

  @Override
  public void process(Record<K, V> record) {
    context()
        .forward(
            record.withKey(new Addressed(record.key(), partitionOf.applyAsInt(topic, record))));
  }
}
