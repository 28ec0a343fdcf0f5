package io.evenkeel.streams.internals.time;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.streams.processor.PunctuationType.STREAM_TIME;

import io.evenkeel.internals.Resources;
import io.evenkeel.streams.internals.DefaultSerdes;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.compat.TaskInternals;
import io.evenkeel.streams.internals.compat.TestDriver;
import io.evenkeel.streams.internals.compat.TopologyGraph.Node;
import java.time.Duration;
import java.util.function.LongUnaryOperator;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.jspecify.annotations.Nullable;

/**
 * The sending side of event time. It publishes the latest timestamp that it has passed on, with its
 * task's commits, and asks for those while a holder depends on them.
 *
 * <p>It also gives each record its {@link DueTime}.
 */
@SuppressWarnings("NullAway.Init")
public final class SenderClock<K, V> extends ContextualFixedKeyProcessor<K, V, V> {
  private static final long BACKLOG_AGE_MS = 10_000;

  private final OperatorSpec<K, ?> spec;
  private final Alignment alignment;
  private final boolean stamps;
  private final DefaultSerdes defaults;
  private final String key;

  /** Null while no holder waits for this sender. */
  private @Nullable TaskInternals task;

  private @Nullable DueTime<K> dueTime;
  private Ticker ticker;
  private LongUnaryOperator limit;
  private long latest;

  /** The time from which the clock is news that a receiver may be waiting for. */
  private long newsAt;

  private long publishedAt;

  /** The task's stream time at the last tick, and what waits for it to advance once ticks stop. */
  private long streamTime;

  private @Nullable Cancellable watch;

  private SenderClock(
      OperatorSpec<K, ?> spec, Alignment alignment, boolean stamps, DefaultSerdes defaults) {
    this.spec = spec;
    this.alignment = alignment;
    this.stamps = stamps;
    this.defaults = defaults;
    this.key = Entry.LATEST.of(name(spec));
  }

  /** For a stream on its way to the {@link Gate} of this name. */
  public static <K, V> KStream<K, V> addTo(
      KStream<K, V> stream, OperatorSpec<K, ?> spec, Alignment alignment) {
    return add(stream, spec, alignment, true);
  }

  /** For a stream on its way to a sort, which needs no due times. */
  public static <K, V> KStream<K, V> addBeforeSort(
      KStream<K, V> stream, OperatorSpec<K, ?> spec, TimeWindows windows) {
    return add(stream, spec, Alignment.ofShuffle().needWindows(windows), false);
  }

  private static <K, V> KStream<K, V> add(
      KStream<K, V> stream, OperatorSpec<K, ?> spec, Alignment alignment, boolean stamps) {
    DefaultSerdes defaults = DslInternals.defaults(stream);
    return stream.processValues(
        () -> new SenderClock<K, V>(spec, alignment, stamps, defaults), Named.as(name(spec)));
  }

  private static String name(OperatorSpec<?, ?> spec) {
    return spec.name() + Dataflow.CLOCK;
  }

  @Override
  public void init(FixedKeyProcessorContext<K, V> context) {
    super.init(context);
    defaults.bind(context);
    if (TestDriver.isCaller()) {
      return;
    }
    Dataflow flow = Dataflow.of(context);
    Node node = flow.node(name(spec));
    if (!flow.isAwaited(node)) {
      return;
    }
    task = new TaskInternals(context);
    latest = task.get(key, Watermark.NEVER);
    limit = alignment.limit();
    newsAt = limit.applyAsLong(latest);
    if (stamps && alignment.waits() && flow.isOrdered(node)) {
      dueTime = new DueTime<>(latest, spec.keyCodec(context));
    }
    ticker = new Ticker(context, this::tick);
    ticker.within(Ticker.LOOK_MS);
    watch = null;
    publishedAt = 0;
    streamTime = Watermark.NEVER;
  }

  @Override
  public void process(FixedKeyRecord<K, V> record) {
    if (task != null) {
      if (record.timestamp() > latest) {
        latest = record.timestamp();
        task.put(key, latest);
      }
      ticker.within(Ticker.COMMIT_MS);
    }
    context()
        .forward(dueTime == null ? record : dueTime.stamp(record, context().currentSystemTimeMs()));
  }

  @Override
  public void close() {
    Resources.closeQuietly(ticker);
    if (watch != null) {
      watch.cancel();
    }
  }

  /** A commit flushes every cache of the thread, so it is asked for only when it may be needed. */
  private void tick(long now) {
    long time = context().currentStreamTimeMs();
    boolean advancing = time > streamTime;
    streamTime = time;
    // While it has a backlog, a task lets no barrier pass, so only its clock is of interest.
    boolean replaying = advancing && now - time > BACKLOG_AGE_MS;
    boolean due =
        Math.max(latest, time) >= newsAt || (!replaying && now - publishedAt >= Ticker.RELAXED_MS);
    boolean published = due && publish(now);
    if (advancing || !published) {
      ticker.within(Ticker.COMMIT_MS);
    } else if (watch == null) {
      watch = context().schedule(Duration.ofMillis(1), STREAM_TIME, this::wake);
    }
  }

  private boolean publish(long now) {
    if (!requireNonNull(task).commitsEveryInput()) {
      return false;
    }
    task.put(key, latest);
    newsAt = limit.applyAsLong(latest);
    publishedAt = now;
    context().commit();
    return true;
  }

  /**
   * Records that are filtered out or cached before this node must be committed too, and only stream
   * time tells of them. Streams takes smaller batches after each punctuation, so only a quiet task
   * punctuates on it.
   */
  private void wake(long time) {
    if (time > streamTime) {
      requireNonNull(watch).cancel();
      watch = null;
      ticker.within(Ticker.COMMIT_MS);
    }
  }
}
