package io.evenkeel.topic.internals;

import io.evenkeel.key.Column;
import io.evenkeel.plan.Plan;

/**
 * Which plans a compacted topic can take. Compaction works within a partition, so every record of a
 * key, its tombstone included, must reach the same one.
 */
public final class Compaction {
  private Compaction() {}

  /**
   * Refuses a plan that does not keep keys whole, for this compacted topic.
   *
   * @throws IllegalArgumentException saying why
   */
  public static void requireSafe(Plan plan, String topic) {
    if (!plan.keepsKeysWhole()) {
      throw new IllegalArgumentException(
          ("Topic %s is compacted, and this placement %s, so a key's updates and its tombstone"
                  + " could reach different partitions. Place by the record key, and keep hot keys"
                  + " whole or isolate them.")
              .formatted(
                  topic,
                  plan.readsValue()
                      ? "reads the record value"
                      : plan.reads(Column.Source.HEADER) ? "reads a header" : "splits keys"));
    }
  }
}
