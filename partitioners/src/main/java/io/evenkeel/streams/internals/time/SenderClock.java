package io.evenkeel.streams.internals.time;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.streams.processor.PunctuationType.STREAM_TIME;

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
    ticker = new Ticker(context, this::publish);
    ticker.within(Ticker.LOOK_MS);
    // Records that are filtered out or cached before this node must be committed too.
    context.schedule(Duration.ofMillis(1), STREAM_TIME, time -> publishSoon(time));
  }

  @Override
  public void process(FixedKeyRecord<K, V> record) {
    if (task != null) {
      if (record.timestamp() > latest) {
        latest = record.timestamp();
        task.put(key, latest);
      }
      publishSoon(latest);
    }
    context()
        .forward(dueTime == null ? record : dueTime.stamp(record, context().currentSystemTimeMs()));
  }

  private void publishSoon(long time) {
    ticker.within(time >= newsAt ? Ticker.COMMIT_MS : Ticker.RELAXED_MS);
  }

  private void publish(long now) {
    if (requireNonNull(task).commitsEveryInput()) {
      task.put(key, latest);
      newsAt = limit.applyAsLong(latest);
      context().commit();
    } else {
      ticker.within(Ticker.COMMIT_MS);
    }
  }
}
