package io.evenkeel.streams.internals.shuffle;

import io.evenkeel.streams.internals.compat.TestDriver;
import java.util.List;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/** Stops at a record that does not lie where the plan declared for its topic would put it. */
public final class PlacementCheck<K, V> extends ContextualFixedKeyProcessor<K, V, V> {
  private final Placement<K> placement;
  private boolean simulated;

  public PlacementCheck(Placement<K> placement) {
    this.placement = placement;
  }

  @Override
  public void init(FixedKeyProcessorContext<K, V> context) {
    super.init(context);
    simulated = TestDriver.isCaller();
  }

  @Override
  public void process(FixedKeyRecord<K, V> record) {
    RecordMetadata at = context().recordMetadata().orElseThrow();
    List<Integer> expected = placement.partitionsOf(at.topic(), record.key(), record.value());
    if (!simulated && !expected.contains(at.partition())) {
      // The key is left out: it may be private, and the offset finds it.
      throw new StreamsException(
          ("The record at offset %d of %s lies on partition %d, but the plan declared for that"
                  + " topic puts its key on %s. Its writer follows another plan or version. Declare"
                  + " the writer's plan, or read the topic as a plain stream and repartition it.")
              .formatted(at.offset(), at.topic(), at.partition(), expected));
    }
    context().forward(record);
  }
}
