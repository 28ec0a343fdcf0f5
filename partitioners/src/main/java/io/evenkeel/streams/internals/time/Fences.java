package io.evenkeel.streams.internals.time;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * A rising value that takes effect only once a reader has come far enough: "the watermark is 12:00
 * for whoever has read up to offset 500".
 */
final class Fences {
  /** For a reader that is further behind than this many, the value rises in larger steps. */
  private static final int MAX_PENDING = 64;

  private final Deque<Fence> pending = new ArrayDeque<>();
  private long reached = Watermark.NEVER;

  /** Adds a value, and returns the highest that is in effect for a reader at this position. */
  long advance(long value, long fence, long position) {
    if (value > (pending.isEmpty() ? reached : pending.getLast().value())) {
      if (pending.size() == MAX_PENDING
          || (!pending.isEmpty() && pending.getLast().at() >= fence)) {
        pending.removeLast();
      }
      pending.add(new Fence(fence, value));
    }
    while (!pending.isEmpty() && pending.getFirst().at() <= position) {
      reached = pending.remove().value();
    }
    return reached;
  }

  private record Fence(long at, long value) {}
}
