package io.evenkeel.streams.internals.sort;

import io.evenkeel.streams.internals.Codec;
import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.sort.SortSender.Message;
import io.evenkeel.streams.internals.sort.SortStore.Checkpoint;
import io.evenkeel.streams.internals.time.CommittedOffsets;
import io.evenkeel.streams.internals.time.Panes;
import io.evenkeel.streams.internals.time.Watermark;
import io.evenkeel.streams.internals.time.Watermarks;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The side of a sort behind its shuffle. It stores records, and forwards each window in order once
 * the {@link Watermarks} say that it is complete.
 *
 * <p>Without transactions a crash can keep a store's writes and lose the output that came before
 * them. So records are forwarded only under an input record, never by a timer, and are deleted only
 * once that input is committed. A task that is given the input again forwards them again; one that
 * starts beyond it does not.
 */
@SuppressWarnings("NullAway.Init")
public final class SortReceiver<K, V>
    extends ContextualProcessor<K, byte[], K, SortReceiver.Outcome<V>> {
  /** A large window leaves in slices, so that neither a poll nor a transaction times out. */
  private static final Duration SLICE = Duration.ofSeconds(1);

  private static final long SWEEP_INTERVAL_MS = 1000;

  /** A value, and whether it missed its window. */
  public record Outcome<V>(@Nullable V value, boolean late) {}

  private final TimeWindows windows;
  private final Panes panes;
  private final OperatorSpec<K, V> spec;
  private final Function<ProcessingContext, CommittedOffsets> offsetsOf;

  private Codec<K> keys;
  private Codec<V> values;
  private SortStore store;
  private CommittedOffsets offsets;
  private Watermarks watermarks;
  private Checkpoint checkpoint;
  private boolean resumed;
  private long replayEnd;
  private long outOfTimeAt;

  /** Records from here up to the checkpoint to sweep are sent, and wait to be deleted. */
  private Bytes swept;

  private @Nullable Checkpoint toSweep;
  private long sweepAt;

  public SortReceiver(
      TimeWindows windows,
      OperatorSpec<K, V> spec,
      Function<ProcessingContext, CommittedOffsets> offsetsOf) {
    this.offsetsOf = offsetsOf;
    this.windows = windows;
    this.panes = new Panes(windows);
    this.spec = spec;
  }

  @Override
  public void init(ProcessorContext<K, Outcome<V>> context) {
    super.init(context);
    keys = spec.keyCodec(context);
    values = spec.valueCodec(context);
    store = new SortStore(context.getStateStore(spec.name()));
    offsets = offsetsOf.apply(context);
    watermarks = new Watermarks(windows, store.latestWindow());
    Checkpoint saved = store.checkpoint();
    checkpoint = saved == null ? new Checkpoint(0, SortStore.START, -1) : saved;
    replayEnd = checkpoint.offset();
    resumed = false;
    outOfTimeAt = -1;
    swept = SortStore.START;
    toSweep = null;
  }

  @Override
  public void process(Record<K, byte[]> record) {
    RecordMetadata input = context().recordMetadata().orElseThrow();
    if (!resumed && input.offset() <= replayEnd) {
      checkpoint = new Checkpoint(checkpoint.closed(), SortStore.START, replayEnd);
      store.save(checkpoint);
    }
    resumed = true;
    Frame frame = Frame.read(record.value());
    if (frame.getTag(Message.class) == Message.RECORD) {
      receive(record, frame, input.offset());
      return;
    }
    long closed = Math.max(checkpoint.closed(), watermarks.advance(Watermark.from(frame)));
    BooleanSupplier hasTime = slice();
    send(closed, input.offset(), hasTime);
    sweep(input, hasTime);
  }

  @Override
  public void close() {
    // Streams also closes a task that it never started.
    if (offsets != null) {
      offsets.close();
    }
  }

  private void receive(Record<K, byte[]> record, Frame frame, long offset) {
    long window = panes.start(record.timestamp());
    Bytes position = SortStore.position(window, frame.getBytes(), record.timestamp(), offset);
    byte[] value = frame.getBytes();
    if (window >= checkpoint.closed()) {
      Frame stored = Frame.create().putBytes(keys.encode(record.key())).putBytes(value);
      store.put(
          position, stored.putLong(record.timestamp()).putHeaders(record.headers()).toBytes());
    } else if (offset > replayEnd || !store.has(position)) {
      context().forward(record.withValue(new Outcome<>(values.decode(value), true)));
    }
  }

  private void send(long closed, long offset, BooleanSupplier hasTime) {
    Bytes sent = store.visit(checkpoint.sent(), SortStore.before(closed), hasTime, this::forward);
    if (closed != checkpoint.closed() || !sent.equals(checkpoint.sent())) {
      checkpoint = new Checkpoint(closed, sent, Math.max(offset, checkpoint.offset()));
      store.save(checkpoint);
    }
  }

  private void forward(Bytes position, byte[] stored) {
    Frame frame = Frame.read(stored);
    K key = keys.decode(frame.getBytes());
    Outcome<V> value = new Outcome<>(values.decode(frame.getBytes()), false);
    context().forward(new Record<>(key, value, frame.getLong(), frame.getHeaders()));
  }

  private void sweep(RecordMetadata input, BooleanSupplier hasTime) {
    long now = context().currentSystemTimeMs();
    if (toSweep == null) {
      toSweep = swept.compareTo(checkpoint.sent()) < 0 ? checkpoint : null;
    } else if (now >= sweepAt) {
      sweepAt = now + SWEEP_INTERVAL_MS;
      if (offsets.hasCommitted(input.topic(), input.partition(), toSweep.offset())) {
        swept = store.visit(swept, toSweep.sent(), hasTime, (at, record) -> store.delete(at));
        toSweep = null;
      }
    }
  }

  /** Streams' clock stands still within a batch of records, so a batch overruns only once. */
  private BooleanSupplier slice() {
    long now = context().currentSystemTimeMs();
    long deadline = System.nanoTime() + SLICE.toNanos();
    return () -> {
      if (now != outOfTimeAt && System.nanoTime() - deadline > 0) {
        outOfTimeAt = now;
      }
      return now != outOfTimeAt;
    };
  }
}
