package io.evenkeel.streams.internals.handover;

/** Times the user's steps on a few records, to tell whether moving a backlog would pay. */
final class StepTimer {
  /** Forwarding or parking a record takes about a fifth of this. */
  private static final long SLOW_NS = 50_000;

  private static final int ONE_IN = 16;
  private static final int SAMPLES = 16;

  private long records;
  private int slowSamples;
  private boolean slow;

  /** How many records have been through. */
  long records() {
    return records;
  }

  /** By a quantile, since a thread that is put aside for a moment would spoil a mean. */
  boolean isSlow() {
    return slow;
  }

  void run(Runnable steps) {
    if (++records % ONE_IN != 0) {
      steps.run();
      return;
    }
    long start = System.nanoTime();
    steps.run();
    slowSamples += System.nanoTime() - start > SLOW_NS ? 1 : 0;
    if (records % (ONE_IN * SAMPLES) == 0) {
      slow = slowSamples > SAMPLES / 3;
      slowSamples = 0;
    }
  }
}
