package io.evenkeel.streams.internals.time;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.streams.kstream.TimeWindows;

/**
 * Works out, from the watermarks of all upstream tasks, which windows are complete.
 *
 * <p>A busy task has passed the windows that end a grace period before its latest timestamp. An
 * idle task is taken to have passed what the others have. But a claim of idleness goes stale:
 * records may have arrived since, and while the application was down, many. So a task's claim
 * covers only what the others had passed at its <em>previous</em> claim. It looked at its lag in
 * between, and so after they had read that far.
 *
 * <p>When all are idle, the wall clock takes the place of the others. It closes no window beyond
 * the latest with a record, so a replay of old records may pause between windows.
 */
public final class Watermarks {
  private final TimeWindows windows;
  private final List<Sender> senders = new ArrayList<>();
  private long latest;

  /** Starts from a time in the latest window that has a record, or {@link Watermark#NEVER}. */
  public Watermarks(TimeWindows windows, long latest) {
    this.windows = windows;
    this.latest = latest;
  }

  /** The start of the first window that is still open when stream time has come this far. */
  public static long firstOpen(long time, TimeWindows windows) {
    long grace = windows.gracePeriodMs();
    return time <= grace ? 0 : floor(time - grace, windows.size());
  }

  /** Takes note of a watermark, and returns the time below which all windows are complete. */
  public long advance(Watermark mark) {
    while (senders.size() < Math.max(mark.tasks(), mark.task() + 1)) {
      senders.add(new Sender());
    }
    Sender sender = senders.get(mark.task());
    latest = Math.max(latest, mark.latest());
    sender.passed = Math.max(sender.passed, firstOpen(mark.latest(), windows));
    sender.idle = mark.isIdle();
    sender.covered = sender.idle ? sender.offered : 0;
    sender.offered = sender.idle ? horizon(mark.idleAt()) : 0;
    return senders.stream().mapToLong(s -> Math.max(s.passed, s.covered)).min().orElseThrow();
  }

  private long horizon(long wallClock) {
    long passed = senders.stream().mapToLong(sender -> sender.passed).max().orElseThrow();
    if (latest == Watermark.NEVER || !senders.stream().allMatch(sender -> sender.idle)) {
      return passed;
    }
    long endOfLatest = Panes.plus(floor(latest, windows.size()), windows.size());
    return Math.max(passed, Math.min(firstOpen(wallClock, windows), endOfLatest));
  }

  private static long floor(long time, long size) {
    return time - time % size;
  }

  private static final class Sender {
    long passed;
    boolean idle;

    /** What its last claim of idleness covers. */
    long covered;

    /** What its next one will. */
    long offered;
  }
}
