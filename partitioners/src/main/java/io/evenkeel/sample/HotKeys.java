package io.evenkeel.sample;

import java.util.Locale;

/** What a plan does with a hot key: one with more than a partition's fair share of the traffic. */
public enum HotKeys {
  /** It stays on one partition, and other keys make room. */
  WHOLE,
  /** It gets a partition to itself, so that it delays no other key. */
  ISOLATE,
  /**
   * It is dealt over as many partitions as its weight needs, which gives up its order. So is a
   * lighter key, where balance cannot be had with it whole.
   */
  SPREAD;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
