package io.evenkeel.streams.internals.handover;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/**
 * Shares a stream thread between its records and the work of moves, which runs in punctuators.
 * Streams reads less after each punctuation, so the turns of a thread's busy tasks leave a part of
 * each cycle free.
 */
final class Turns {
  private static final ThreadLocal<AtomicInteger> BUSY_TASKS =
      ThreadLocal.withInitial(AtomicInteger::new);

  /** Fewer messages than this between two turns leave the thread mostly idle. */
  private static final int FEW_MESSAGES = 10;

  private static final long LATELY_MS = 2000;

  /** How much of a cycle the turns take together, in milliseconds. */
  private enum Share {
    /** For a task that has state to store, or reads ahead to some. */
    LEAST(10, 100),
    /**
     * State takes longer to store than to send, and records would queue behind it if it came
     * faster.
     */
    SHARED(30, 100),
    /** An idle poll blocks for 100 ms, so only long turns get much done. */
    MOST(300, 400);

    private final long turnsMs;
    private final long cycleMs;

    Share(long turnsMs, long cycleMs) {
      this.turnsMs = turnsMs;
      this.cycleMs = cycleMs;
    }
  }

  private final AtomicInteger busyTasks = BUSY_TASKS.get();
  private boolean busy;
  private long messages;
  private long countedAt;
  private long importedAt;
  private boolean hasImported;
  private long restMs;

  void count(Message message) {
    hasImported |= message.kind() == Message.Kind.STATE;
    messages++;
  }

  /** Whether state has come lately. */
  boolean isImporting(long now) {
    importedAt = hasImported ? now : importedAt;
    hasImported = false;
    return now - importedAt < LATELY_MS;
  }

  /** Starts a turn, and returns whether it has time left. */
  BooleanSupplier start(long now, Migration migration) {
    countedAt = messages > 0 ? now : countedAt;
    // Messages come in bursts, and one long turn of an export would leave a wall of state before
    // them.
    boolean idle =
        migration.isExporting() ? now - countedAt >= LATELY_MS : busy && messages < FEW_MESSAGES;
    Share share =
        idle ? Share.MOST : migration.readsAhead() || isImporting(now) ? Share.LEAST : Share.SHARED;
    long turnMs = Math.max(1, share.turnsMs / (busyTasks.get() + (busy ? 0 : 1)));
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(turnMs);
    restMs = share.cycleMs - turnMs;
    messages = 0;

    return () -> System.nanoTime() - deadline < 0;
  }

  void end(boolean hasMoreToDo) {
    busyTasks.addAndGet(Boolean.compare(hasMoreToDo, busy));
    busy = hasMoreToDo;
  }

  /** The time from the end of this turn to the next. */
  long restMs() {
    return restMs;
  }
}
