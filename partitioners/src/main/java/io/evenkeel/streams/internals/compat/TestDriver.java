package io.evenkeel.streams.internals.compat;

/** Recognizes {@code TopologyTestDriver}, which a processor's context does not reveal. */
public final class TestDriver {
  private TestDriver() {}

  /**
   * Whether the test driver is on the caller's stack, as it is in a processor's {@code init}. It
   * has one task and one partition, commits after every record, and must reach no broker.
   */
  public static boolean isCaller() {
    String driver = "org.apache.kafka.streams.TopologyTestDriver";
    return StackWalker.getInstance()
        .walk(all -> all.anyMatch(f -> f.getClassName().equals(driver)));
  }
}
