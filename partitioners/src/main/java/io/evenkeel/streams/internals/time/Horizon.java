package io.evenkeel.streams.internals.time;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * How far event time had come at each barrier. A sender that lets a barrier pass is taken to have
 * come that far, and no further: the wall clock would let the next backlog through unaligned.
 */
final class Horizon {
  private static final int MAX_STEPS = 1024;

  private final NavigableMap<Long, Long> steps = new TreeMap<>();

  /** Says that this barrier and all later ones vouch for this event time. */
  void add(long barrier, long eventTime) {
    if (eventTime <= latest()) {
      return;
    }
    steps.tailMap(barrier).clear();
    if (steps.size() == MAX_STEPS) {
      List<Long> barriers = List.copyOf(steps.keySet());
      for (int i = 1; i < barriers.size(); i += 2) {
        steps.remove(barriers.get(i));
      }
    }
    steps.put(barrier, eventTime);
  }

  long at(long barrier) {
    Map.Entry<Long, Long> step = steps.floorEntry(barrier);
    return step == null ? Watermark.NEVER : step.getValue();
  }

  long latest() {
    return at(Long.MAX_VALUE);
  }
}
