package io.evenkeel.streams.internals.aggregate;

import io.evenkeel.internals.Resources;
import io.evenkeel.streams.internals.OperatorMetrics;
import io.evenkeel.streams.internals.time.Panes;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.jspecify.annotations.Nullable;

/**
 * Counts the records that a windowed aggregation is about to drop. Streams' own metric counts each
 * partial result as one, and once for each of its windows.
 */
@SuppressWarnings("NullAway.Init")
final class LateRecords<K, A> extends ContextualFixedKeyProcessor<K, A, A> {
  private final String operator;
  private final Panes panes;
  private @Nullable OperatorMetrics metrics;
  private long streamTime;
  private long dropped;

  LateRecords(String operator, Panes panes) {
    this.operator = operator;
    this.panes = panes;
  }

  @Override
  public void init(FixedKeyProcessorContext<K, A> context) {
    super.init(context);
    metrics = new OperatorMetrics(context, operator).addDropped(() -> dropped);
  }

  @Override
  public void process(FixedKeyRecord<K, A> record) {
    long records = PartialHeader.take(record.headers());
    streamTime = Math.max(streamTime, record.timestamp());
    if (streamTime >= panes.lastCloses(record.timestamp())) {
      dropped += records;
    }
    context().forward(record);
  }

  @Override
  public void close() {
    Resources.closeQuietly(metrics);
  }
}
