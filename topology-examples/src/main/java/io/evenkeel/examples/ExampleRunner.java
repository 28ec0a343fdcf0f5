package io.evenkeel.examples;

import static java.util.Objects.requireNonNullElse;
import static org.apache.kafka.streams.CloseOptions.GroupMembershipOperation.LEAVE_GROUP;
import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.SHUTDOWN_CLIENT;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;

/** A running example. */
public final class ExampleRunner implements AutoCloseable {
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(30);

  private final String name;
  private final KafkaStreams streams;
  private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();

  private ExampleRunner(String name, KafkaStreams streams) {
    this.name = name;
    this.streams = streams;
    streams.setUncaughtExceptionHandler(
        failure -> {
          stopped.completeExceptionally(failure);
          return SHUTDOWN_CLIENT;
        });
  }

  /**
   * Runs the example until the JVM is told to exit, as by Ctrl-C, and then commits its work.
   *
   * @throws IllegalArgumentException if the options do not suit the example or the cluster
   * @throws ExampleException if it cannot start or go on
   */
  public static void run(Example example, ExampleOptions options) throws InterruptedException {
    try (ExampleRunner runner = start(example, options)) {
      Runtime.getRuntime().addShutdownHook(new Thread(runner::close, "example-shutdown"));
      runner.await();
    }
  }

  /**
   * Starts the example in the background.
   *
   * @throws IllegalArgumentException if the options do not suit the example or the cluster
   * @throws ExampleException if it cannot start
   */
  public static ExampleRunner start(Example example, ExampleOptions options) {
    try {
      ExampleContext context = ExampleContext.resolve(example, options);
      StreamsBuilder builder = new StreamsBuilder();
      example.define(builder, context);
      ExampleRunner runner =
          new ExampleRunner(
              example.name(), new KafkaStreams(builder.build(), context.streamsConfig()));
      runner.streams.start();
      return runner;
    } catch (KafkaException e) {
      throw new ExampleException("Cannot start " + example.name(), e);
    }
  }

  /**
   * Waits until the example is closed.
   *
   * @throws ExampleException if it fails first
   */
  public void await() throws InterruptedException {
    try {
      stopped.get();
    } catch (ExecutionException e) {
      throw new ExampleException(
          "The example " + name + " stopped", requireNonNullElse(e.getCause(), e));
    }
  }

  /** Commits, stops and leaves the group, so that a restart need not wait for a timeout. */
  @Override
  public void close() {
    streams.close(CloseOptions.timeout(CLOSE_TIMEOUT).withGroupMembershipOperation(LEAVE_GROUP));
    stopped.complete(true);
  }
}
