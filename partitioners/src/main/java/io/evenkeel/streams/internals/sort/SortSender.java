package io.evenkeel.streams.internals.sort;

import static java.util.Objects.requireNonNull;

import io.evenkeel.internals.Resources;
import io.evenkeel.key.Key;
import io.evenkeel.key.internals.SortableBytes;
import io.evenkeel.streams.internals.Codec;
import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.shuffle.Addressed;
import io.evenkeel.streams.internals.shuffle.Placement;
import io.evenkeel.streams.internals.time.Panes;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** The side of a sort before its shuffle. It sends each record to its range, with its sort key. */
@SuppressWarnings("NullAway.Init")
public final class SortSender<K, V> extends ContextualProcessor<K, V, Object, byte[]> {
  /** What follows in a frame. */
  enum Message implements Frame.Tag {
    /** The sort key and the value. */
    RECORD('R'),
    /** Nothing of use: Evenkeel 0.1.0 sent its watermarks this way. */
    WATERMARK('W'),
    /** The same as a record, for a window that has closed and whose plan is gone. */
    LATE('L');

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

  private final Panes panes;
  private final Function<ProcessingContext, WindowPlans> plansOf;
  private @Nullable WindowPlans plans;
  private String topic;
  private Codec<V> values;

  /** Reads the sort key as this placement does, and places it by its window's plan. */
  public SortSender(
      Placement<K> placement,
      OperatorSpec<K, V> spec,
      TimeWindows windows,
      Function<ProcessingContext, WindowPlans> plansOf) {
    this.panes = new Panes(windows);
    this.plansOf = plansOf;
    this.placement = placement;
    this.spec = spec;
  }

  @Override
  public void init(ProcessorContext<Object, byte[]> context) {
    super.init(context);
    topic = spec.topic(context);
    values = spec.valueCodec(context);
    plans = plansOf.apply(context);
  }

  @Override
  public void close() {
    Resources.closeQuietly(plans);
    plans = null;
  }

  @Override
  public void process(Record<K, V> record) {
    Key columns = placement.read(topic, record.key(), record.value(), record.headers());
    Optional<Placement<?>> plan =
        requireNonNull(plans).of(panes.start(record.timestamp()), columns);
    int partition =
        plan.orElse(placement).partition(topic, record.key(), record.value(), record.headers());
    Frame frame =
        Frame.create()
            .putTag(plan.isPresent() ? Message.RECORD : Message.LATE)
            .putBytes(SortableBytes.of(columns))
            .putBytes(values.encode(record.value()));
    context()
        .forward(record.withKey(new Addressed(record.key(), partition)).withValue(frame.toBytes()));
  }
}
