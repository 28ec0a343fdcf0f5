package io.evenkeel.cli.demo;

import static org.apache.kafka.streams.CloseOptions.GroupMembershipOperation.LEAVE_GROUP;
import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.SHUTDOWN_CLIENT;

import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.StreamsException;

/** A Streams application that stops at its first failure. */
public final class RunningTopology implements AutoCloseable {
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(30);

  private final KafkaStreams streams;
  private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();

  /** Starts it in the background. */
  public RunningTopology(StreamsBuilder builder, Properties config) {
    streams = new KafkaStreams(builder.build(), config);
    streams.setUncaughtExceptionHandler(
        failure -> {
          stopped.completeExceptionally(reason(failure));
          return SHUTDOWN_CLIENT;
        });
    streams.start();
  }

  /** Completes when it is closed, or with the reason why it failed. */
  public CompletableFuture<Boolean> stopped() {
    return stopped;
  }

  /** Commits, stops and leaves the group, so that a restart need not wait for a timeout. */
  @Override
  public void close() {
    streams.close(CloseOptions.timeout(CLOSE_TIMEOUT).withGroupMembershipOperation(LEAVE_GROUP));
    stopped.complete(true);
  }

  /** Streams wraps what a processor throws in its own exceptions, which only say where. */
  private static Throwable reason(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof StreamsException && cause != null ? reason(cause) : failure;
  }
}
