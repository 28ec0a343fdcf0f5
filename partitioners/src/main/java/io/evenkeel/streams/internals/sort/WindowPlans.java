package io.evenkeel.streams.internals.sort;

import io.evenkeel.key.Key;
import io.evenkeel.streams.internals.shuffle.Placement;
import java.util.Optional;

/** Which plan sorts each window. Every sender gets the same answer for a window. */
public interface WindowPlans extends AutoCloseable {
  /** One plan for all windows. */
  static WindowPlans of(Placement<?> placement) {
    Optional<Placement<?>> always = Optional.of(placement);
    return (window, key) -> always;
  }

  /**
   * The plan of the window that starts at this time; empty if it closed so long ago that its plan
   * is gone.
   *
   * @param key of the record that asks
   */
  Optional<Placement<?>> of(long window, Key key);

  @Override
  default void close() {}
}
