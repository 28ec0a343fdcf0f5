package io.evenkeel.streams.internals.time;

import io.evenkeel.streams.internals.compat.TestDriver;
import java.time.Duration;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/**
 * One task's watermark: the event time that every sender has passed, and up to which the task has
 * been given their records.
 */
public interface Watermark extends AutoCloseable {
  long NEVER = -1;

  /** The watermark of a holder. Call this from its {@code init}. */
  static Watermark of(ProcessingContext context, String holder, Idleness idleness) {
    return TestDriver.isCaller()
        ? new SimulatedWatermark(context, idleness)
        : new ClusterWatermark(context, holder, idleness);
  }

  /** Notes that the holder is being given a record. */
  void received(String holder);

  /**
   * The watermark as last known; it asks for a newer one, and does not wait.
   *
   * @param wanted the latest event time that the task waits for, unless that is in the future
   */
  long advance(long wanted);

  /** The last value of an {@link Entry} that the task is known to have committed. */
  long committed(String key);

  /** For how long the task may release records before the others on its thread get a turn. */
  Duration turn();

  @Override
  void close();
}
