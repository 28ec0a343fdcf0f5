package io.evenkeel.streams.internals.time;

import java.time.Duration;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** How long a quiet partition is waited for, before it is taken to have kept up with the rest. */
public final class Idleness {
  public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(5);

  /** Room for the producers' batching, and for their clocks to differ. */
  private static final long LIVE_WAIT_MS = 300;

  /** Sources that have not grown since the task started are most likely a finished backlog. */
  private static final long STILL_WAIT_MS = 500;

  /** A record that is written within this long of its timestamp is live traffic. */
  private static final long LIVE_AGE_MS = 1000;

  /**
   * For gates. Live traffic cannot wait long. Old records are a backfill, whose partitions may
   * advance by hours in a second; they wait as long again as they are old, up to the timeout.
   */
  static final Idleness BY_AGE = new Idleness(DEFAULT_TIMEOUT.toMillis(), null);

  private final long timeoutMs;
  private final @Nullable LongUnaryOperator whenAllIdle;

  private Idleness(long timeoutMs, @Nullable LongUnaryOperator whenAllIdle) {
    this.timeoutMs = timeoutMs;
    this.whenAllIdle = whenAllIdle;
  }

  /**
   * Always waits for the timeout.
   *
   * @param whenAllIdle from the latest timestamp, how far the wall clock may carry the watermark
   *     once nothing at all has been sent for that long
   */
  public static Idleness after(Duration timeout, LongUnaryOperator whenAllIdle) {
    return new Idleness(timeout.toMillis(), whenAllIdle);
  }

  /**
   * The first barrier that vouches for an event time, seen in a record written by that time.
   *
   * @param seenGrowing whether anything is known to have been written since the first look
   */
  long firstBarrier(long eventTime, long writtenBy, boolean seenGrowing) {
    if (whenAllIdle != null) {
      return Panes.plus(writtenBy, timeoutMs);
    }
    long longest = seenGrowing ? timeoutMs : STILL_WAIT_MS;
    long wait = Math.max(0, Math.min(writtenBy - eventTime - LIVE_AGE_MS, longest));
    return Math.max(eventTime + LIVE_WAIT_MS, writtenBy + wait);
  }

  /** The watermark that a barrier gives, when nothing has been sent since {@code lastSent}. */
  long whenAllIdle(long latest, long lastSent, long barrier) {
    return whenAllIdle == null || latest == Watermark.NEVER || barrier - lastSent < timeoutMs
        ? Watermark.NEVER
        : Math.min(whenAllIdle.applyAsLong(latest), barrier);
  }
}
