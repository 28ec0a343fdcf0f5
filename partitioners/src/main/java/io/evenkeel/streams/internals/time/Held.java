package io.evenkeel.streams.internals.time;

import java.util.Comparator;

/**
 * A record that waits in a gate.
 *
 * @param number counts the gate's records as they arrive
 */
@SuppressWarnings("ArrayRecordComponent") // Held records are compared by position alone.
record Held(long due, long number, byte[] record) {
  static final Comparator<Held> IN_ORDER = (a, b) -> compare(a, b.due, b.number);

  /** A place in the order, with no record. */
  static Held at(long due, long number) {
    return new Held(due, number, new byte[0]);
  }

  boolean isAfter(Held other) {
    return compare(this, other.due, other.number) > 0;
  }

  private static int compare(Held held, long due, long number) {
    return held.due != due ? Long.compare(held.due, due) : Long.compare(held.number, number);
  }
}
