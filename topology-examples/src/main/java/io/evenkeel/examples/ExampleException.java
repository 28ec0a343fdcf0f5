package io.evenkeel.examples;

import java.util.Objects;
import org.apache.kafka.streams.errors.StreamsException;

/** An example could not start or go on. The message ends with the reason. */
public final class ExampleException extends RuntimeException {
  ExampleException(String what, Throwable cause) {
    super(what + ": " + reason(cause), cause);
  }

  /** Streams wraps what a processor throws in its own exceptions, which only say where. */
  private static String reason(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof StreamsException && cause != null
        ? reason(cause)
        : Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }
}
