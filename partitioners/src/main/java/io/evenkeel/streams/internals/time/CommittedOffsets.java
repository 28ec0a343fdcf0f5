package io.evenkeel.streams.internals.time;

import io.evenkeel.streams.internals.compat.TestDriver;
import java.util.OptionalInt;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/**
 * What the cluster knows of a task's progress and the processor API does not tell. When the cluster
 * does not answer in time, the answer is the cautious one.
 */
public interface CommittedOffsets extends AutoCloseable {
  /** Call this from a processor's {@code init}. */
  static CommittedOffsets of(ProcessingContext context) {
    return TestDriver.isCaller() ? new Simulated() : new ClusterOffsets(context);
  }

  /** How many tasks this task's sub-topology has. */
  OptionalInt tasks();

  /**
   * Whether the application has committed all input that could reach this task, as far as it went
   * at some moment after this last returned true.
   */
  boolean reachedEnd();

  /** Whether the application has committed this record, and so delivered what came of it. */
  boolean hasCommitted(String topic, int partition, long offset);

  @Override
  void close();

  /** The progress of the test driver's only task. */
  final class Simulated implements CommittedOffsets {
    @Override
    public OptionalInt tasks() {
      return OptionalInt.of(1);
    }

    @Override
    public boolean reachedEnd() {
      return true;
    }

    @Override
    public boolean hasCommitted(String topic, int partition, long offset) {
      return true;
    }

    @Override
    public void close() {}
  }
}
