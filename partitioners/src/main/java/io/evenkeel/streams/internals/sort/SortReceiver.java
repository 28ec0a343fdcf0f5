package io.evenkeel.streams.internals.sort;

import static java.util.Objects.requireNonNull;

import io.evenkeel.internals.Resources;
import io.evenkeel.streams.internals.Codec;
import io.evenkeel.streams.internals.DefaultSerdes;
import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.Guarantee;
import io.evenkeel.streams.internals.OperatorMetrics;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.TaskInternals;
import io.evenkeel.streams.internals.compat.TestDriver;
import io.evenkeel.streams.internals.sort.SortSender.Message;
import io.evenkeel.streams.internals.time.Dataflow;
import io.evenkeel.streams.internals.time.Entry;
import io.evenkeel.streams.internals.time.HolderMetrics;
import io.evenkeel.streams.internals.time.Idleness;
import io.evenkeel.streams.internals.time.Panes;
import io.evenkeel.streams.internals.time.Ticker;
import io.evenkeel.streams.internals.time.Watermark;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * The side of a sort behind its shuffle. It stores records, and forwards each window in order once
 * its {@link Watermark} has passed the window and its grace period.
 */
@SuppressWarnings("NullAway.Init")
public final class SortReceiver<K, V>
    extends ContextualProcessor<K, byte[], K, SortReceiver.Outcome<V>> {
  /** A value, and whether it missed its window. */
  public record Outcome<V>(@Nullable V value, boolean late) {}

  private final Panes panes;
  private final Idleness idleness;
  private final OperatorSpec<K, V> spec;
  private final DefaultSerdes defaults;
  private final BooleanSupplier dropsLate;
  private final String name;
  private final String latestKey;
  private final String countKey;

  private Codec<K> keys;
  private Codec<V> values;
  private TaskInternals task;
  private WindowSorter windows;
  private @Nullable Watermark watermark;
  private @Nullable OperatorMetrics metrics;
  private Ticker ticker;
  private boolean simulated;

  /** The latest timestamp, and the latest that is not in the future. */
  private long latest;

  private long wanted;
  private long time;
  private long held;
  private long dropped;

  public SortReceiver(
      TimeWindows windows,
      Duration idleTimeout,
      OperatorSpec<K, V> spec,
      DefaultSerdes defaults,
      BooleanSupplier dropsLate) {
    this.panes = new Panes(windows);
    // The wall clock closes no window beyond the latest with a record, so a replay may pause.
    this.idleness = Idleness.after(idleTimeout, panes::closesAt);
    this.spec = spec;
    this.defaults = defaults;
    this.dropsLate = dropsLate;
    this.name = spec.name() + Dataflow.SORT;
    this.latestKey = Entry.LATEST.of(name);
    this.countKey = Entry.COUNT.of(name);
  }

  @Override
  public void init(ProcessorContext<K, Outcome<V>> context) {
    super.init(context);
    defaults.bind(context);
    keys = spec.keyCodec(context);
    values = spec.valueCodec(context);
    task = new TaskInternals(context);
    simulated = TestDriver.isCaller();
    SortStore store = new SortStore(context.getStateStore(spec.name()));
    boolean atomic = simulated || Guarantee.isExactlyOnce(context.appConfigs());
    long committed = task.get(Entry.RELEASED_NUMBER.of(name), Watermark.NEVER);
    windows = new WindowSorter(store, number -> atomic || number == committed);
    latest = Math.max(store.latestWindow(), task.get(latestKey, Watermark.NEVER));
    held = task.get(countKey, 0);
    wanted = Watermark.NEVER;
    time = Watermark.NEVER;
    publish();
    watermark = Watermark.of(context, name, idleness);
    metrics =
        HolderMetrics.of(
                context, spec.name(), () -> held, () -> held == 0 ? 0 : Math.max(0, latest - time))
            .addDropped(() -> dropped);
    ticker = new Ticker(context, this::tick);
    ticker.within(Ticker.LOOK_MS);
  }

  @Override
  public void process(Record<K, byte[]> record) {
    requireNonNull(watermark).received(name);
    Frame frame = Frame.read(record.value());
    Message message = frame.getTag(Message.class);
    if (message != Message.WATERMARK) {
      receive(record, frame, message == Message.LATE);
    }
    if (simulated) {
      tick(context().currentSystemTimeMs());
    }
  }

  @Override
  public void close() {
    // Streams also closes a task that it never started.
    Resources.closeQuietly(watermark);
    Resources.closeQuietly(metrics);
    Resources.closeQuietly(ticker);
    watermark = null;
  }

  private void receive(Record<K, byte[]> record, Frame frame, boolean late) {
    long timestamp = record.timestamp();
    long window = panes.start(timestamp);
    long offset = context().recordMetadata().orElseThrow().offset();
    Bytes position = SortStore.position(window, frame.getBytes(), timestamp, offset);
    byte[] value = frame.getBytes();
    if (!late && windows.isOpen(window)) {
      boolean isEarliest = window < windows.earliest();
      Frame stored = Frame.create().putBytes(keys.encode(record.key())).putBytes(value);
      windows.add(
          window, position, stored.putLong(timestamp).putHeaders(record.headers()).toBytes());
      latest = Math.max(latest, timestamp);
      wanted = timestamp <= context().currentSystemTimeMs() ? Math.max(wanted, timestamp) : wanted;
      task.put(latestKey, latest);
      task.put(countKey, ++held);
      if (isEarliest) {
        publish();
      }
      ticker.within(Ticker.COMMIT_MS);
    } else if (!windows.has(position)) {
      dropped += dropsLate.getAsBoolean() ? 1 : 0;
      context().forward(record.withValue(new Outcome<>(values.decode(value), true)));
    }
  }

  private void tick(long now) {
    long earliest = windows.earliest();
    if (earliest == Long.MAX_VALUE && !windows.needsSweep() && !simulated) {
      return;
    }
    ticker.within(Ticker.RELAXED_MS);
    if (!simulated && !task.commitsEveryInput()) {
      return;
    }
    if (earliest <= now && wanted < earliest) {
      // It was stored before the task started, or was in the future when it came.
      wanted = Math.min(latest, now);
    }
    Watermark source = requireNonNull(watermark);
    time = source.advance(wanted);
    long deadline = System.nanoTime() + source.turn().toNanos();
    BooleanSupplier hasTime = () -> System.nanoTime() - deadline < 0;
    long before = windows.number();
    windows.send(panes.firstOpen(time), hasTime, this::forward);
    if (windows.number() != before) {
      publish();
    }
    windows.sweep(source.committed(Entry.RELEASED_NUMBER.of(name)), hasTime);
    if (windows.isSending()) {
      ticker.within(1);
    }
    if (windows.needsSweep() || (earliest <= now && wanted >= panes.closesAt(earliest))) {
      ticker.within(Ticker.COMMIT_MS);
      ticker.requestCommit(now);
    }
  }

  private void forward(byte[] stored) {
    held--;
    Frame frame = Frame.read(stored);
    K key = keys.decode(frame.getBytes());
    Outcome<V> value = new Outcome<>(values.decode(frame.getBytes()), false);
    context().forward(new Record<>(key, value, frame.getLong(), frame.getHeaders()));
  }

  private void publish() {
    held = windows.earliest() == Long.MAX_VALUE ? 0 : Math.max(held, 1);
    task.put(Entry.EARLIEST.of(name), windows.earliest());
    task.put(Entry.RELEASED_NUMBER.of(name), windows.number());
    task.put(Entry.RELEASED_DUE.of(name), windows.closed());
    task.put(latestKey, latest);
    task.put(countKey, held);
  }
}
