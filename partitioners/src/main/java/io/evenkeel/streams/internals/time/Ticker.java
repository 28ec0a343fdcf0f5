package io.evenkeel.streams.internals.time;

import static org.apache.kafka.streams.processor.PunctuationType.WALL_CLOCK_TIME;

import java.time.Duration;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.Punctuator;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.jspecify.annotations.Nullable;

/**
 * A wall-clock timer that fires once. Streams commits after any punctuation, so an idle task should
 * have no timer. Ticks fall on multiples of their period, so that a thread's tasks share a commit.
 * Close it with its processor: Streams keeps a task's timers when it starts the task again.
 */
public final class Ticker implements AutoCloseable {
  /** How often a task that waits looks at its watermark. */
  public static final long LOOK_MS = 50;

  /** How often a task commits while others wait for it. */
  public static final long COMMIT_MS = 200;

  /** Either period, when nothing is about to happen. */
  public static final long RELAXED_MS = 1000;

  private final ProcessingContext context;
  private final Punctuator action;
  private @Nullable Cancellable timer;
  private long dueAt = Long.MAX_VALUE;
  private long lastCommit = -1;

  public Ticker(ProcessingContext context, Punctuator action) {
    this.context = context;
    this.action = action;
  }

  /** Ticks at the next multiple of this period, unless a tick is due by then. */
  public void within(long periodMs) {
    long now = context.currentSystemTimeMs();
    if (dueAt - now > periodMs) {
      after(periodMs - now % periodMs);
    }
  }

  /** Ticks this long from now, in place of any tick that was due. */
  public void after(long delayMs) {
    cancel();
    dueAt = context.currentSystemTimeMs() + delayMs;
    timer = context.schedule(Duration.ofMillis(delayMs), WALL_CLOCK_TIME, this::tick);
  }

  /** Asks for a commit, unless it has asked within this period of commits. */
  public void requestCommit(long now) {
    if (now / COMMIT_MS != lastCommit) {
      lastCommit = now / COMMIT_MS;
      context.commit();
    }
  }

  private void tick(long now) {
    cancel();
    action.punctuate(now);
  }

  @Override
  public void close() {
    cancel();
  }

  public void cancel() {
    if (timer != null) {
      timer.cancel();
    }
    timer = null;
    dueAt = Long.MAX_VALUE;
  }
}
