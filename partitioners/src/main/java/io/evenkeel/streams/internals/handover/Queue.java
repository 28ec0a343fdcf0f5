package io.evenkeel.streams.internals.handover;

/**
 * One partition that a task reads.
 *
 * @param position how far the task has committed it, less the records that it has parked
 * @param slow whether the user's steps take much longer over a record than moving it would
 */
record Queue(long position, long end, boolean slow) {
  long lag() {
    return end - position;
  }
}
