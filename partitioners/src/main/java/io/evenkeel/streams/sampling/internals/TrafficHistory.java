package io.evenkeel.streams.sampling.internals;

import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import java.util.ArrayList;
import java.util.List;

/**
 * Recent traffic, as three consecutive time windows (stretches) of each of several lengths: one
 * interval, four, sixteen and so on. A sudden change shows in the short ones at once. Slight skew
 * in thin traffic shows only in the long ones, which are not kept where shorter ones hold records
 * enough.
 */
final class TrafficHistory {
  private static final int GROWTH = 4;
  private static final int MAX_LEVELS = 6;

  /** With this many records a partition, chance changes its load by one percent. */
  private static final long AMPLE_RECORDS = 10_000;

  /**
   * Three stretches of traffic, of which the last has just ended.
   *
   * @param brief whether each is one interval
   */
  record Stretches(KeySummary first, KeySummary second, KeySummary third, boolean brief) {}

  private final Strategy strategy;
  private final List<Level> levels = new ArrayList<>();

  TrafficHistory(Strategy strategy) {
    this.strategy = strategy;
  }

  /** Adds an interval, and returns the stretches that it completes, the shortest first. */
  List<Stretches> add(KeySummary interval) {
    List<Stretches> completed = new ArrayList<>();
    KeySummary ended = interval;
    for (int i = 0; i < MAX_LEVELS; i++) {
      if (i == levels.size()) {
        levels.add(new Level());
      }
      Level level = levels.get(i);
      level.recent.add(ended);
      if (level.recent.size() == 3) {
        completed.add(new Stretches(level.recent.remove(0), level.recent.get(0), ended, i == 0));
      }
      if (ended.total(Weight.RECORDS) >= AMPLE_RECORDS * strategy.partitions()) {
        level.restart();
        levels.subList(i + 1, levels.size()).clear();
        break;
      }
      level.longer.merge(ended);
      if (++level.merged < GROWTH) {
        break;
      }
      ended = level.longer;
      level.restart();
    }
    return completed;
  }

  void forget() {
    levels.clear();
  }

  private final class Level {
    final List<KeySummary> recent = new ArrayList<>();
    KeySummary longer = strategy.newSummary();
    int merged;

    void restart() {
      longer = strategy.newSummary();
      merged = 0;
    }
  }
}
