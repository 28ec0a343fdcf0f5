package io.evenkeel.streams.internals.handover;

import java.util.Map;

/** What one task knew, at one moment, of which keys it has. */
record Ownership(int task, History history, Map<Integer, Progress> progress) {
  /** Whether the key's state, if it has any, is sure to have come. The task must be its owner. */
  boolean hasReceived(Object key) {
    History.Move move = history.arrival(key, task, history.latest(), history.floor());
    return move == null
        || progress.getOrDefault(move.from(), Progress.NONE).exported() >= move.version();
  }
}
