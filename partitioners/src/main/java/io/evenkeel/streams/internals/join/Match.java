package io.evenkeel.streams.internals.join;

import org.jspecify.annotations.Nullable;

/** A record's value, and the row that the table had for it. */
record Match<V, T>(V value, @Nullable T row) {
  /** The most bytes of both that share a message: half of what Kafka takes by default. */
  static final int MAX_MESSAGE = 512 << 10;
}
