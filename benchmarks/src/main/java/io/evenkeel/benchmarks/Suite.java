package io.evenkeel.benchmarks;

/** Benchmarks that share a set-up. Each suite runs in a JVM of its own. */
public interface Suite {
  /** Measures Evenkeel and its peers, and reports each pair. */
  void run(Report report) throws Exception;
}
