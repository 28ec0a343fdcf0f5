package io.evenkeel.streams.internals.aggregate;

/**
 * Turns map-side combining off while keys do not repeat. After a trial in which almost no record
 * was saved, sixteen times as many records bypass the combiner, and then it is tried again.
 */
final class CombineBypass {
  private static final int SHORTEST_TRIAL = 4096;
  private static final int REST_PER_RECORD_TRIED = 16;
  private static final double LEAST_SHARE_SAVED = 0.05;

  private long taken;
  private long passedOn;
  private long rest;

  /** Whether the next record should go straight through. */
  boolean isBypassing() {
    if (rest == 0) {
      return false;
    }
    rest--;
    return true;
  }

  /** Notes that so many records became so many. */
  void observe(long in, long out) {
    taken += in;
    passedOn += out;
    if (taken >= SHORTEST_TRIAL) {
      rest = taken - passedOn < LEAST_SHARE_SAVED * taken ? REST_PER_RECORD_TRIED * taken : 0;
      taken = 0;
      passedOn = 0;
    }
  }
}
