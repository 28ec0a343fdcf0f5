package io.evenkeel.streams.internals.time;

import io.evenkeel.streams.internals.Frame;

/**
 * What a task before a sort's shuffle tells every task behind it.
 *
 * @param task the sender
 * @param tasks how many senders there are
 * @param latest the highest timestamp that the sender has sent, or {@link #NEVER}
 * @param idleAt the wall-clock time at which the sender found itself idle, or {@link #NEVER}
 */
public record Watermark(int task, int tasks, long latest, long idleAt) {
  public static final long NEVER = -1;

  public static Watermark from(Frame frame) {
    return new Watermark(frame.getInt(), frame.getInt(), frame.getLong(), frame.getLong());
  }

  public Frame putIn(Frame frame) {
    return frame.putInt(task).putInt(tasks).putLong(latest).putLong(idleAt);
  }

  public boolean isIdle() {
    return idleAt != NEVER;
  }
}
