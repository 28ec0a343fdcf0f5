package io.evenkeel.streams;

import io.evenkeel.plan.Plan;
import io.evenkeel.streams.SortReceiver.Outcome;
import java.time.Duration;
import java.util.Set;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.state.StoreBuilder;

/**
 * What {@link Evenkeel#sortByKey} gives: the records of each window in order, and those that came
 * too late for theirs. Records keep their keys, timestamps and headers.
 */
public final class SortedWindows<K, V> {
  private final KStream<K, V> sorted;
  private final KStream<K, V> late;
  private final Placement<K> placement;
  private final Step<K, V> step;

  SortedWindows(
      KStream<K, V> stream, Plan plan, TimeWindows windows, Duration idleTimeout, Step<K, V> step) {
    Panes.requireTumbling(windows, "sortByKey");
    if (!plan.keepsKeyOrder()) {
      throw new IllegalArgumentException(
          "sortByKey needs a plan whose partitions, read in turn, are in key order. Use a range"
              + " plan with no key pinned out of its place.");
    }
    if (idleTimeout.isNegative()) {
      throw new IllegalArgumentException("The idle timeout must not be negative: " + idleTimeout);
    }
    Placement<K> ranges = new Placement<>(plan, step.keys());
    KStream<Object, byte[]> sent =
        stream.process(
            () -> new SortSender<>(ranges, windows, idleTimeout, step), step.node("send"));
    KStream<K, Outcome<V>> outcomes =
        Shuffles.addressed(sent, ranges, step.withValues(Serdes.ByteArray()))
            .process(new Receivers<>(windows, step), step.node("sort"));
    this.sorted = select(outcomes, false, step.part("sorted"));
    this.late = select(outcomes, true, step.part("late"));
    this.placement = ranges;
    this.step = step;
  }

  /**
   * Writes the sorted records. Each partition gets window after window, and a window's records on
   * partition 0, 1 and so on are in key order.
   */
  public void to(String topic) {
    Shuffles.writeInPlace(sorted, topic, placement, step.values());
  }

  /** The sorted records, each range in its own task. A keyed step repartitions them. */
  public KStream<K, V> toStream() {
    return Shuffles.unplaced(sorted);
  }

  /** The records whose window had closed when they arrived. A keyed step repartitions them. */
  public KStream<K, V> late() {
    return Shuffles.unplaced(late);
  }

  private static <K, V> KStream<K, V> select(
      KStream<K, Outcome<V>> outcomes, boolean late, Step<K, V> step) {
    return outcomes
        .filter((key, outcome) -> outcome.late() == late, step.node("filter"))
        .mapValues(Outcome::value, step.node("values"));
  }

  private record Receivers<K, V>(TimeWindows windows, Step<K, V> step)
      implements ProcessorSupplier<K, byte[], K, Outcome<V>> {
    @Override
    public Set<StoreBuilder<?>> stores() {
      return Set.of(SortStore.builder(step.name()));
    }

    @Override
    public Processor<K, byte[], K, Outcome<V>> get() {
      return new SortReceiver<>(windows, step, Progress::of);
    }
  }
}
