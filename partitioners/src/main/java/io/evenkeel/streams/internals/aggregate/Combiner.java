package io.evenkeel.streams.internals.aggregate;

import static org.apache.kafka.streams.processor.PunctuationType.WALL_CLOCK_TIME;

import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.CommitSignal;
import io.evenkeel.streams.internals.time.Panes;
import java.time.Duration;
import org.apache.kafka.streams.kstream.KStream;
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
 * heap; and also after a second, or at 8 MB. Under windows it holds a record only while the record
 * is well clear of being late, so that holding it does not change what the windows drop.
 */
@SuppressWarnings("NullAway.Init")
final class Combiner<K, V, A> implements Processor<K, V, K, A> {
  static final long MAX_BYTES = 8 << 20;
  static final Duration MAX_DELAY = Duration.ofSeconds(1);
  private static final long LATENESS_MARGIN_MS = 2 * MAX_DELAY.toMillis();

  private final OperatorSpec<K, A> spec;
  private final Fold<K, V, A> fold;
  private final @Nullable Panes panes;

  private ProcessorContext<K, A> context;
  private CommitSignal signal;
  private Partials<K, V, A> partials;
  private CombineBypass bypass;
  private @Nullable Cancellable timer;
  private long streamTime;
  private long drainBy;

  private Combiner(OperatorSpec<K, A> spec, Fold<K, V, A> fold, @Nullable Panes panes) {
    this.spec = spec;
    this.fold = fold;
    this.panes = panes;
  }

  /** The stream's partial results, still in the tasks that made them. */
  static <K, V, A> KStream<K, A> combine(
      KStream<K, V> stream, OperatorSpec<K, A> spec, Fold<K, V, A> fold, @Nullable Panes panes) {
    return CommitSignal.addTo(stream, spec.name())
        .process(
            () -> new Combiner<>(spec, fold, panes),
            spec.node("combine"),
            CommitSignal.storeName(spec.name()));
  }

  // A task that failed is started again on the same instance, and must forget what it held.
  @Override
  public void init(ProcessorContext<K, A> context) {
    this.context = context;
    signal = new CommitSignal(context, spec.name());
    partials = new Partials<>(fold, spec.keyCodec(context), spec.valueCodec(context));
    bypass = new CombineBypass();
    streamTime = 0;
    drainBy = Long.MAX_VALUE;
    timer = context.schedule(Duration.ofMillis(1), WALL_CLOCK_TIME, now -> proveSignal());
  }

  @Override
  public void process(Record<K, V> record) {
    K key = record.key();
    V value = record.value();
    if (signal.receive(value)) {
      drain();
    } else if (key != null && (value != null || (panes != null && fold.takesNulls()))) {
      long holdUntil = panes == null ? Long.MAX_VALUE : advanceTime(panes, record.timestamp());
      if (!signal.isProven()) {
        passOn(record);
        signal.request();
      } else if (streamTime >= holdUntil || bypass.isBypassing()) {
        passOn(record);
      } else {
        hold(record, holdUntil);
      }
    }
  }

  /** Returns the stream time until which a record of this time may be held. */
  private long advanceTime(Panes panes, long timestamp) {
    streamTime = Math.max(streamTime, timestamp);
    long closesAt = panes.closesAt(timestamp);
    // A late record must not overtake the records that made it late.
    if (streamTime >= drainBy || streamTime >= closesAt) {
      drain();
    }
    return closesAt - LATENESS_MARGIN_MS;
  }

  private void hold(Record<K, V> record, long until) {
    long pane = panes == null ? 0 : panes.start(record.timestamp());
    partials.add(record.key(), record.value(), record.timestamp(), pane);
    drainBy = Math.min(drainBy, until);
    if (partials.bytes() >= MAX_BYTES) {
      drain();
      return;
    }
    if (timer == null) {
      timer = context.schedule(MAX_DELAY, WALL_CLOCK_TIME, now -> drain());
    }
    signal.request();
  }

  private void passOn(Record<K, V> record) {
    context.forward(record.withValue(fold.adder().add(record.key(), record.value(), null)));
  }

  private void drain() {
    // Streams commits after any punctuation, so an idle application should have no timer.
    cancelTimer();
    if (partials.size() > 0) {
      bypass.observe(partials.records(), partials.size());
      partials.drain(context::forward);
      drainBy = Long.MAX_VALUE;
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
