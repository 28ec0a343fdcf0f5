package io.evenkeel.internals.order;

import java.time.Duration;

/** What writers, readers and publishers of an ordered topic must agree on. */
public final class OrderSettings {
  /**
   * Within this time of a version's publication, every producer is taken to have stopped writing by
   * the one before.
   */
  public static final Duration SETTLE = Duration.ofSeconds(1);

  /**
   * Within this time, what they wrote by it is taken to be in the log, whatever their clocks say.
   */
  public static final Duration FENCE = SETTLE.multipliedBy(3);

  /** The least time between two versions, so that one hand-over ends before the next begins. */
  public static final Duration SPACING = SETTLE.plusMillis(500);

  /** Ends the client id of a consumer that honours stamps, so that a publisher can tell. */
  public static final String CLIENT_ID_SUFFIX = ".ordered";

  private OrderSettings() {}
}
