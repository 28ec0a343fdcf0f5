package io.evenkeel.streams.internals.sort;

import static org.apache.kafka.streams.processor.PunctuationType.WALL_CLOCK_TIME;

import io.evenkeel.key.Key;
import io.evenkeel.key.internals.SortableBytes;
import io.evenkeel.streams.internals.Codec;
import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.shuffle.Addressed;
import io.evenkeel.streams.internals.shuffle.Placement;
import io.evenkeel.streams.internals.time.CommittedOffsets;
import io.evenkeel.streams.internals.time.Watermark;
import io.evenkeel.streams.internals.time.Watermarks;
import java.time.Duration;
import java.util.OptionalInt;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/**
 * The side of a sort before its shuffle. It sends each record to its range, and a {@link Watermark}
 * to every range each second and whenever it passes a window.
 */
@SuppressWarnings("NullAway.Init")
public final class SortSender<K, V> extends ContextualProcessor<K, V, Object, byte[]> {
  private static final Duration TICK = Duration.ofSeconds(1);
  private static final Addressed EVERYONE = new Addressed(null, Addressed.ALL);

  /** What follows in a frame. */
  enum Message implements Frame.Tag {
    /** The sort key and the value. */
    RECORD('R'),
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
  private final TimeWindows windows;
  private final long idleTimeoutMs;
  private final OperatorSpec<K, V> spec;

  private String topic;
  private Codec<V> values;
  private CommittedOffsets offsets;
  private OptionalInt tasks;
  private long latest;
  private long lastRecordAt;
  private long lastClaimAt;
  private boolean idle;

  public SortSender(
      Placement<K> placement, TimeWindows windows, Duration idleTimeout, OperatorSpec<K, V> spec) {
    this.placement = placement;
    this.windows = windows;
    this.idleTimeoutMs = idleTimeout.toMillis();
    this.spec = spec;
  }

  @Override
  public void init(ProcessorContext<Object, byte[]> context) {
    super.init(context);
    topic = spec.topic(context);
    values = spec.valueCodec(context);
    offsets = CommittedOffsets.of(context);
    tasks = offsets.tasks();
    latest = Watermark.NEVER;
    lastRecordAt = context.currentSystemTimeMs();
    idle = false;
    context.schedule(TICK, WALL_CLOCK_TIME, this::tick);
  }

  @Override
  public void process(Record<K, V> record) {
    lastRecordAt = context().currentSystemTimeMs();
    Key columns = placement.read(topic, record.key(), record.value());
    int partition = placement.partition(topic, record.key(), record.value());
    Frame frame =
        Frame.create()
            .putTag(Message.RECORD)
            .putBytes(SortableBytes.of(columns))
            .putBytes(values.encode(record.value()));
    context()
        .forward(record.withKey(new Addressed(record.key(), partition)).withValue(frame.toBytes()));

    long wasOpen = Watermarks.firstOpen(latest, windows);
    latest = Math.max(latest, record.timestamp());
    if (idle || Watermarks.firstOpen(latest, windows) > wasOpen) {
      announce(Watermark.NEVER);
    }
  }

  @Override
  public void close() {
    // Streams also closes a task that it never started.
    if (offsets != null) {
      offsets.close();
    }
  }

  private void tick(long now) {
    tasks = offsets.tasks();
    if (now - lastRecordAt < idleTimeoutMs) {
      announce(Watermark.NEVER);
    } else if (now - lastClaimAt >= TICK.toMillis() / 2 && offsets.reachedEnd()) {
      // The pause lets the previous claim reach the broker first, which Watermarks relies on.
      lastClaimAt = now;
      announce(now);
    } else if (!idle) {
      announce(Watermark.NEVER);
    }
  }

  private void announce(long idleAt) {
    if (tasks.isPresent()) {
      Watermark mark =
          new Watermark(context().taskId().partition(), tasks.getAsInt(), latest, idleAt);
      idle = mark.isIdle();
      byte[] frame = mark.putIn(Frame.create().putTag(Message.WATERMARK)).toBytes();
      // Under any later timestamp, it would move stream time behind the shuffle.
      context().forward(new Record<>(EVERYONE, frame, Math.max(latest, 0)));
    }
  }
}
