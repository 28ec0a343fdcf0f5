package io.evenkeel.streams.internals.time;

import io.evenkeel.streams.internals.compat.CommitMetadata;

/** What a node publishes in its task's commit metadata. The letters are a stored format. */
public enum Entry {
  /** The latest timestamp that a clock has passed on, or the latest time that a holder has held. */
  LATEST('l'),
  /** The earliest time that a holder holds, or {@link Long#MAX_VALUE}. */
  EARLIEST('e'),
  /**
   * The due time of the last record that a gate has released, or the time below which a sort's
   * windows are closed.
   */
  RELEASED_DUE('d'),
  /** That record's sequence number, or the number of a sort's checkpoint. */
  RELEASED_NUMBER('n'),
  /**
   * How many records a holder holds, or how many senders a balanced shuffle's task has heard from.
   */
  COUNT('c'),
  /**
   * The version that a balanced shuffle's sender has marked, or whose moves are over in a receiver.
   */
  VERSION('v'),
  /** The latest version that such a receiver knows, if no move is under way there. */
  QUIET('q'),
  /** 1 if the steps behind such a receiver are slow. */
  SLOW('s'),
  /** How many records it has read and parked. */
  PARKED('k'),
  /** The latest version whose state it has all sent. */
  EXPORTED('x');

  private final char letter;

  Entry(char letter) {
    this.letter = letter;
  }

  public String of(String node) {
    return CommitMetadata.key(node, letter);
  }
}
