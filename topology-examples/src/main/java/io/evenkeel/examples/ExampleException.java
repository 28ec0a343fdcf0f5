package io.evenkeel.examples;

import java.util.Objects;

/** An example could not start or go on. The message ends with the first cause's. */
public final class ExampleException extends RuntimeException {
  ExampleException(String what, Throwable cause) {
    super(what + ": " + reason(cause), cause);
  }

  private static String reason(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null || cause.getMessage() == null
        ? Objects.requireNonNullElse(failure.getMessage(), failure.toString())
        : reason(cause);
  }
}
