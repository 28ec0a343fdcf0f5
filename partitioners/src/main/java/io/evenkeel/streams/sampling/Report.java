package io.evenkeel.streams.sampling;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.internals.Frame;

/**
 * A sample of the records between two positions, in the form that travels and is stored.
 *
 * @param due the end of the interval in which they were counted, in milliseconds since the epoch
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
record Report(
    long due,
    Positions after,
    Positions through,
    long misfits,
    String firstProblem,
    byte[] summary) {

  static Report of(long due, Positions after, Positions through, Sample sample) {
    return new Report(
        due, after, through, sample.misfits(), sample.firstProblem(), sample.summary().toBytes());
  }

  static Report fromBytes(byte[] bytes) {
    Frame frame = Frame.read(bytes);
    return new Report(
        frame.getLong(),
        Positions.read(frame),
        Positions.read(frame),
        frame.getLong(),
        new String(frame.getBytes(), UTF_8),
        frame.getBytes());
  }

  byte[] toBytes() {
    return through
        .write(after.write(Frame.create().putLong(due)))
        .putLong(misfits)
        .putBytes(firstProblem.getBytes(UTF_8))
        .putBytes(summary)
        .toBytes();
  }

  /** Throws {@link IllegalArgumentException} if it was counted for another strategy. */
  Sample sample(Strategy strategy) {
    return new Sample(strategy.readSummary(summary), misfits, firstProblem);
  }

  /** Whether it holds no record up to these positions. */
  boolean follows(Positions counted) {
    return through.offsets().keySet().stream().allMatch(s -> after.of(s) >= counted.of(s));
  }
}
