package io.evenkeel.streams;

import java.util.OptionalInt;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/**
 * What the cluster knows of a task's progress and the processor API does not tell. When the cluster
 * does not answer in time, the answer is the cautious one.
 */
interface Progress extends AutoCloseable {
  /** Call this from a processor's {@code init}. */
  static Progress of(ProcessingContext context) {
    return isSimulated() ? new Simulated() : new ClusterProgress(context);
  }

  /**
   * Whether the caller runs in the test driver, which has one task and one partition, commits after
   * every record, and must reach no broker. A processor's context does not tell.
   */
  static boolean isSimulated() {
    String driver = "org.apache.kafka.streams.TopologyTestDriver";
    return StackWalker.getInstance()
        .walk(all -> all.anyMatch(f -> f.getClassName().equals(driver)));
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
  final class Simulated implements Progress {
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
