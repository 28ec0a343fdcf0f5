package io.evenkeel.topic;

/**
 * Whether a new version of a plan may send keys to other partitions than before. A key that moves
 * leaves its order and its state behind.
 */
public enum Moves {
  /** Refuse the version if it could move any key. */
  REFUSE,

  /** Let keys move, except on a compacted topic that holds records. */
  ALLOW
}
