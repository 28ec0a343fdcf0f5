package io.evenkeel.producer;

import io.evenkeel.key.RecordView;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The time in which one version of a plan places a topic's records. It knows which sends are still
 * under way.
 */
final class Term {
  private final LongAdder entered = new LongAdder();
  private final LongAdder left = new LongAdder();

  /** Replaced when the cluster's metadata changes. */
  volatile TopicRoute route;

  /** Null if this term began with no hand-over. */
  final @Nullable Waiting waiting;

  /** The route that keys move from; null if any key may. Dropped with the hand-over. */
  volatile @Nullable TopicRoute before;

  Term(TopicRoute route, @Nullable TopicRoute before, @Nullable Waiting waiting) {
    this.route = route;
    this.before = before;
    this.waiting = waiting;
  }

  boolean isHandingOver() {
    return waiting != null && waiting.isOpen();
  }

  /**
   * Whether this record, which the term's plan puts on this partition, must wait for the hand-over.
   */
  boolean holds(RecordView record, int partition) {
    if (!isHandingOver()) {
      return false;
    }
    TopicRoute old = before;
    // A consumer knows an added partition by the stamp on its first record, with a key or none.
    return old == null
        || (route.isKeyless(record)
            ? !old.plansFor(partition)
            : !old.placesOnlyOn(partition, record));
  }

  void enter() {
    entered.increment();
  }

  void leave() {
    left.increment();
  }

  /** Both counts only rise, so reading them in this order cannot miss a send that is under way. */
  boolean isQuiet() {
    return left.sum() == entered.sum();
  }
}
