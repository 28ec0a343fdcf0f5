package io.evenkeel.streams.internals.aggregate;

import static org.apache.kafka.streams.processor.PunctuationType.WALL_CLOCK_TIME;

import io.evenkeel.internals.Resources;
import io.evenkeel.streams.internals.OperatorMetrics;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.CommitSignal;
import io.evenkeel.streams.internals.time.Panes;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * The map side of an aggregation: folds a task's records per key on the heap and forwards the
 * partial results.
 *
 * <p>It drains before every commit, so no offset is committed for a record that lives only on the
 * heap; and also after a second, or at 8 MB. Under windows it drains before any record that closes
 * one, so that holding records does not change what the windows drop.
 */
@SuppressWarnings("NullAway.Init")
final class Combiner<K, V, A> implements Processor<K, V, K, A> {
  static final long MAX_BYTES = 8 << 20;
  static final Duration MAX_DELAY = Duration.ofSeconds(1);

  private final Aggregation<K, V, A> aggregation;
  private final Fold<K, V, A> fold;
  private final @Nullable Panes panes;
  private final boolean marks;
  private final BooleanSupplier wanted;

  private ProcessorContext<K, A> context;
  private CommitSignal signal;
  private Partials<K, V, A> partials;
  private CombineBypass bypass;
  private @Nullable OperatorMetrics metrics;
  private @Nullable Cancellable timer;
  private boolean enabled;
  private long streamTime;
  private long nextClose;
  private long combined;

  private Combiner(Aggregation<K, V, A> aggregation, BooleanSupplier wanted) {
    this.aggregation = aggregation;
    this.fold = aggregation.fold();
    TimeWindows windows = aggregation.windows();
    this.panes = windows == null ? null : new Panes(windows);
    this.marks = aggregation.marksPartials();
    this.wanted = wanted;
  }

  /**
   * The stream's partial results, still in the tasks that made them.
   *
   * @param wanted asked once the topology is built; if not, each record is a partial result
   */
  static <K, V, A> KStream<K, A> combine(
      KStream<K, V> stream, Aggregation<K, V, A> aggregation, BooleanSupplier wanted) {
    OperatorSpec<K, A> spec = aggregation.spec();
    return CommitSignal.addTo(stream, spec.name())
        .process(
            () -> new Combiner<>(aggregation, wanted),
            spec.node("combine"),
            CommitSignal.storeName(spec.name()));
  }

  // A task that failed is started again on the same instance, and must forget what it held.
  @Override
  public void init(ProcessorContext<K, A> context) {
    this.context = context;
    OperatorSpec<K, A> spec = aggregation.spec();
    signal = new CommitSignal(context, spec.name());
    partials =
        new Partials<>(fold, spec.keyCodec(context), spec.valueCodec(context), this::forward);
    bypass = new CombineBypass();
    enabled = wanted.getAsBoolean();
    streamTime = 0;
    nextClose = 0;
    timer =
        enabled
            ? context.schedule(Duration.ofMillis(1), WALL_CLOCK_TIME, now -> proveSignal())
            : null;
    metrics =
        new OperatorMetrics(context, spec.name())
            .add(
                "records-combined-total",
                "The records that combining has kept out of the shuffle.",
                () -> combined);
  }

  @Override
  public void process(Record<K, V> record) {
    if (signal.receive(record.value())) {
      drain();
    } else if (aggregation.counts(record.key(), record.value())) {
      boolean mayWait = panes == null || advanceTime(panes, record.timestamp());
      if (enabled && !signal.isProven()) {
        passOn(record);
        signal.request();
      } else if (!enabled || !mayWait || bypass.isBypassing()) {
        passOn(record);
      } else {
        hold(record);
      }
    }
  }

  @Override
  public void close() {
    cancelTimer();
    Resources.closeQuietly(metrics);
  }

  /** Returns whether a record of this time may be held: it closes no window, and is not late. */
  private boolean advanceTime(Panes panes, long timestamp) {
    streamTime = Math.max(streamTime, timestamp);
    if (streamTime >= nextClose) {
      drain();
      nextClose = panes.nextClose(streamTime);
      return false;
    }
    return streamTime < panes.closesAt(timestamp);
  }

  private void hold(Record<K, V> record) {

    long pane = panes == null ? 0 : panes.start(record.timestamp());
    if (!partials.add(record.key(), record.value(), record.timestamp(), pane)) {
      passOn(record);
    } else if (partials.bytes() >= MAX_BYTES) {
      drain();
    } else {
      if (timer == null) {
        timer = context.schedule(MAX_DELAY, WALL_CLOCK_TIME, now -> drain());
      }
      signal.request();
    }
  }

  private void passOn(Record<K, V> record) {
    forward(record.key(), fold.lift(record.key(), record.value()), record.timestamp(), 1);
  }

  private void forward(K key, A result, long timestamp, long records) {
    Record<K, A> partial = new Record<>(key, result, timestamp);
    if (marks) {
      PartialHeader.put(partial.headers(), records);
    }
    combined += records - 1;
    context.forward(partial);
  }

  private void drain() {
    // Streams commits after any punctuation, so an idle application should have no timer.
    cancelTimer();
    if (partials.size() > 0) {
      bypass.observe(partials.records(), partials.size());
      partials.drain();
    }
  }

  private void proveSignal() {
    cancelTimer();
    signal.request();
  }

  private void cancelTimer() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
  }
}
