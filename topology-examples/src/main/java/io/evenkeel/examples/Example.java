package io.evenkeel.examples;

import org.apache.kafka.streams.StreamsBuilder;

/** A topology that {@link ExampleRunner} can run. {@link Examples} lists them all. */
public interface Example {
  /** The name that follows {@code evenkeel example}. */
  String name();

  /** One sentence on what it reads and writes. */
  String description();

  /** Whether it reads a table topic beside its input. */
  default boolean readsTable() {
    return false;
  }

  /** Adds the topology to the builder. It may wait for a plan to be sampled. */
  void define(StreamsBuilder builder, ExampleContext context);
}
