package io.evenkeel.streams.sampling.internals.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.streams.internals.Frame;

/**
 * A sample of the records between two positions, in the form that travels and is stored.
 *
 * @param due the end of the interval in which they were counted, in milliseconds since the epoch
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to copy.
record SampleReport(
    long due,
    Positions after,
    Positions through,
    long unreadableKeys,
    String firstProblem,
    byte[] summary) {

  static SampleReport of(long due, Positions after, Positions through, KeySample sample) {
    return new SampleReport(
        due,
        after,
        through,
        sample.unreadableKeys(),
        sample.firstProblem(),
        sample.summary().toBytes());
  }

  static SampleReport fromBytes(byte[] bytes) {
    Frame frame = Frame.read(bytes);
    return new SampleReport(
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
        .putLong(unreadableKeys)
        .putBytes(firstProblem.getBytes(UTF_8))
        .putBytes(summary)
        .toBytes();
  }

  /** Throws {@link IllegalArgumentException} if it was counted for another strategy. */
  KeySample sample(Strategy strategy) {
    return new KeySample(strategy.readSummary(summary), unreadableKeys, firstProblem);
  }

  /** Whether it holds no record up to these positions. */
  boolean follows(Positions counted) {
    return through.offsets().keySet().stream().allMatch(s -> after.of(s) >= counted.of(s));
  }
}
