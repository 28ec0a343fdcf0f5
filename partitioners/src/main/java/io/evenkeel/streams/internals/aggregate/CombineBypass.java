package io.evenkeel.streams.internals.aggregate;

/**
 * Decides whether looking for repeated keys is worth its cost. After a trial in which almost no
 * record was saved it says to rest for sixteen times as many records, and then to try again.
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
