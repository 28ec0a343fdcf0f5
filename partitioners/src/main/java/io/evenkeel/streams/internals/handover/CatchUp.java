package io.evenkeel.streams.internals.handover;

import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.internals.KeySample;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gathers traffic into longer stretches while the senders work through a backlog. They then read
 * their partitions in bursts, so a short sample shows the order of reading, and not the traffic.
 */
final class CatchUp {
  private static final long FEWEST_RECORDS = 1000;

  /** The senders are behind if they would need this many intervals to catch up. */
  private static final int INTERVALS_BEHIND = 2;

  private static final int LONGEST_STRETCH = 30;

  private final Strategy strategy;
  private @Nullable KeySample gathered;
  private int intervals;
  private long position = -1;

  CatchUp(Strategy strategy) {
    this.strategy = strategy;
  }

  /** Takes the senders' partitions, once an interval, and returns whether they are behind. */
  boolean areBehind(List<Queue> inputs) {
    long read = inputs.stream().mapToLong(Queue::position).sum();
    long pace = position < 0 ? 0 : read - position;
    position = read;
    return inputs.stream().mapToLong(Queue::lag).sum() > FEWEST_RECORDS + INTERVALS_BEHIND * pace;
  }

  /** Takes an interval's traffic, and returns the stretch that it completes, if any. */
  Optional<KeySample> add(KeySample interval, boolean behind) {
    KeySample stretch = gathered == null ? new KeySample(strategy.newSummary()) : gathered;
    stretch.merge(interval);
    if (behind && ++intervals < LONGEST_STRETCH) {
      gathered = stretch;
      return Optional.empty();
    }
    gathered = null;
    intervals = 0;
    return Optional.of(stretch);
  }
}
