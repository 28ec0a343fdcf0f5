package io.evenkeel.benchmarks;

/** Which way a figure improves. */
public enum Better {
  HIGHER,
  LOWER
}
