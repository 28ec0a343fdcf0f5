package io.evenkeel.streams;

import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.internals.DefaultSerdes;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.WithStore;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.shuffle.Placement;
import io.evenkeel.streams.internals.shuffle.PlannedSinks;
import io.evenkeel.streams.internals.shuffle.Shuffles;
import io.evenkeel.streams.internals.shuffle.StateCheck;
import io.evenkeel.streams.internals.sort.FollowingSort;
import io.evenkeel.streams.internals.sort.SortReceiver;
import io.evenkeel.streams.internals.sort.SortReceiver.Outcome;
import io.evenkeel.streams.internals.sort.SortSender;
import io.evenkeel.streams.internals.sort.SortStore;
import io.evenkeel.streams.internals.sort.WindowPlans;
import io.evenkeel.streams.internals.time.Dataflow;
import io.evenkeel.streams.internals.time.Panes;
import io.evenkeel.streams.internals.time.SenderClock;
import java.time.Duration;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Evenkeel#sortByKey} gives: the records of each window in order, and those that came
 * too late for theirs. Records keep their keys, timestamps and headers.
 *
 * <p>The topology cannot be built until {@link #late} or {@link #dropLate} has been called.
 */
public final class SortedWindows<K, V> {
  private final KStream<K, V> sorted;
  private final KStream<K, V> late;
  private final Placement<K> placement;
  private final OperatorSpec<K, V> spec;
  private boolean lateIsRead;
  private boolean lateMayBeDropped;

  /** With a strategy, the plan is only the outline of those that the sort makes. */
  SortedWindows(
      KStream<K, V> stream,
      Plan plan,
      @Nullable Strategy strategy,
      TimeWindows windows,
      Duration idleTimeout,
      OperatorSpec<K, V> spec) {
    Panes.requireTumbling(windows, "sortByKey");
    if (!plan.keepsKeyOrder()) {
      throw new IllegalArgumentException(
          "sortByKey needs a plan whose partitions, read in turn, are in key order. Use a range"
              + " plan with no key pinned out of its place.");
    }
    if (idleTimeout.isNegative()) {
      throw new IllegalArgumentException("The idle timeout must not be negative: " + idleTimeout);
    }
    Placement<K> ranges = new Placement<>(plan, spec.keys());
    DefaultSerdes defaults = DslInternals.defaults(stream);
    Function<ProcessingContext, WindowPlans> plans =
        strategy == null
            ? context -> WindowPlans.of(ranges)
            : FollowingSort.addTo(stream, strategy, windows, spec);
    KStream<Object, byte[]> sent =
        SenderClock.addBeforeSort(stream, spec, windows)
            .process(() -> new SortSender<>(ranges, spec, windows, plans), spec.node("send"));
    KStream<K, byte[]> received =
        Shuffles.addressed(sent, ranges, spec.withValues(Serdes.ByteArray()));
    KStream<K, Outcome<V>> outcomes =
        received.process(
            new WithStore<K, byte[], K, Outcome<V>>(
                this::storeAtBuild,
                () -> new SortReceiver<>(windows, idleTimeout, spec, defaults, () -> !lateIsRead)),
            Named.as(spec.name() + Dataflow.SORT));
    StateCheck.ofOpaqueState(received, spec.name(), ranges);
    this.sorted = select(outcomes, false, spec.part("sorted"));
    this.late = select(outcomes, true, spec.part("late"));
    this.placement = ranges;
    this.spec = spec;
  }

  /**
   * Writes the sorted records. Each partition gets window after window, and a window's records on
   * partition 0, 1 and so on are in key order.
   */
  public void to(String topic) {
    PlannedSinks.writeInPlace(sorted, topic, placement, spec.values());
  }

  /** The sorted records, each range in its own task. A keyed step repartitions them. */
  public KStream<K, V> toStream() {
    return Shuffles.unplaced(sorted);
  }

  /** The records whose window had closed when they arrived. A keyed step repartitions them. */
  public KStream<K, V> late() {
    lateIsRead = true;
    return Shuffles.unplaced(late);
  }

  /** Says that records whose window had closed may be dropped. A metric counts them. */
  public SortedWindows<K, V> dropLate() {
    lateMayBeDropped = true;
    return this;
  }

  private StoreBuilder<?> storeAtBuild() {
    if (!lateIsRead && !lateMayBeDropped) {
      throw new IllegalStateException(
          "The sort %s would lose its late records. Read them with late(), or call dropLate()."
              .formatted(spec.name()));
    }
    return SortStore.builder(spec.name());
  }

  private static <K, V> KStream<K, V> select(
      KStream<K, Outcome<V>> outcomes, boolean late, OperatorSpec<K, V> spec) {
    return outcomes
        .filter((key, outcome) -> outcome.late() == late, spec.node("filter"))
        .mapValues(Outcome::value, spec.node("values"));
  }
}
