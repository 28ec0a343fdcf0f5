package io.evenkeel.streams.internals.time;

import java.math.BigInteger;
import org.apache.kafka.streams.kstream.TimeWindows;

/**
 * Cuts time into panes, whose records all belong to the same windows and so may be combined.
 * Windows of ten minutes that advance by four have panes of two.
 */
public final class Panes {
  private final TimeWindows windows;
  private final long width;

  public Panes(TimeWindows windows) {
    this.windows = windows;
    this.width =
        BigInteger.valueOf(windows.sizeMs).gcd(BigInteger.valueOf(windows.advanceMs)).longValue();
  }

  /** Refuses windows that overlap. */
  public static void requireTumbling(TimeWindows windows, String operator) {
    if (windows.advanceMs != windows.sizeMs) {
      throw new IllegalArgumentException(
          "%s needs tumbling windows, but these last %d ms and advance by %d; leave out advanceBy."
              .formatted(operator, windows.sizeMs, windows.advanceMs));
    }
  }

  /** The sum of two spans or times that are not negative, or the end of time. */
  public static long plus(long time, long span) {
    return time > Long.MAX_VALUE - span ? Long.MAX_VALUE : time + span;
  }

  /** The start of the pane that holds this time. */
  public long start(long timestamp) {
    return timestamp - timestamp % width;
  }

  /** The stream time at which the first window that holds this time stops taking records. */
  public long closesAt(long timestamp) {
    long earliest = Math.max(0, timestamp - windows.sizeMs + windows.advanceMs);
    long start = earliest - earliest % windows.advanceMs;
    return plus(plus(start, windows.sizeMs), windows.gracePeriodMs());
  }

  /** The first stream time after this one at which a window stops taking records. */
  public long nextClose(long time) {
    long first = plus(windows.sizeMs, windows.gracePeriodMs());
    return time < first
        ? first
        : plus(time - (time - first) % windows.advanceMs, windows.advanceMs);
  }

  /** The stream time at which the last window that holds this time stops taking records. */
  public long lastCloses(long timestamp) {
    long start = timestamp - timestamp % windows.advanceMs;
    return plus(plus(start, windows.sizeMs), windows.gracePeriodMs());
  }

  /** The start of the first tumbling window that is still open at this stream time. */
  public long firstOpen(long time) {
    return time <= windows.gracePeriodMs() ? 0 : start(time - windows.gracePeriodMs());
  }
}
