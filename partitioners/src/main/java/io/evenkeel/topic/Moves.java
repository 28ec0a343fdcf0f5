package io.evenkeel.topic;

/**
 * Whether a new version of a plan may send keys to other partitions than before. A key that moves
 * leaves its order and its state behind.
 */
public enum Moves {
  /** Refuse the version if it could move any key. */
  REFUSE,

  /** Let keys move, except on a compacted topic that holds records. */
  ALLOW,
  /**
   * Let keys move in order: a {@code PlannedProducer} hands each over, and an {@code
   * OrderedConsumer} reads its old records first. State still stays behind. It is refused on a
   * compacted topic, for a plan that deals a key in turn, and while a group that is not listed in
   * {@value PlanTopic#UNORDERED_GROUPS_CONFIG} reads the topic with another consumer.
   */
  KEEP_ORDER
}
