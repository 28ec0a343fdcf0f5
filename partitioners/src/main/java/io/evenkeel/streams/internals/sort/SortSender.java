package io.evenkeel.streams.internals.sort;

import io.evenkeel.key.Key;
import io.evenkeel.key.internals.SortableBytes;
import io.evenkeel.streams.internals.Codec;
import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.shuffle.Addressed;
import io.evenkeel.streams.internals.shuffle.Placement;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** The side of a sort before its shuffle. It sends each record to its range, with its sort key. */
@SuppressWarnings("NullAway.Init")
public final class SortSender<K, V> extends ContextualProcessor<K, V, Object, byte[]> {
  /** What follows in a frame. */
  enum Message implements Frame.Tag {
    /** The sort key and the value. */
    RECORD('R'),
    /** Nothing of use: Evenkeel 0.1.0 sent its watermarks this way. */
    WATERMARK('W');

    private final byte code;

    Message(char code) {
      this.code = (byte) code;
    }

    @Override
    public byte code() {
      return code;
    }
  }

  private final Placement<K> placement;
  private final OperatorSpec<K, V> spec;

  private String topic;
  private Codec<V> values;

  public SortSender(Placement<K> placement, OperatorSpec<K, V> spec) {
    this.placement = placement;
    this.spec = spec;
  }

  @Override
  public void init(ProcessorContext<Object, byte[]> context) {
    super.init(context);
    topic = spec.topic(context);
    values = spec.valueCodec(context);
  }

  @Override
  public void process(Record<K, V> record) {
    Key columns = placement.read(topic, record.key(), record.value(), record.headers());
    int partition = placement.partition(topic, record.key(), record.value(), record.headers());
    Frame frame =
        Frame.create()
            .putTag(Message.RECORD)
            .putBytes(SortableBytes.of(columns))
            .putBytes(values.encode(record.value()));
    context()
        .forward(record.withKey(new Addressed(record.key(), partition)).withValue(frame.toBytes()));
  }
}
