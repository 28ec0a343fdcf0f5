package io.evenkeel.streams.internals.compat;

import java.lang.reflect.Constructor;
import org.apache.kafka.streams.errors.TaskCorruptedException;
import org.apache.kafka.streams.errors.TaskMigratedException;

/**
 * Stops the application where going on would give wrong results. A processing exception handler may
 * skip any exception, and would then skip every record, except the one by which Streams says that a
 * handler has decided to fail. An {@link Error} would do too, but would cut Streams' shutdown
 * short.
 */
public final class Fatal {
  private static final Constructor<?> HANDLED =
      Reflection.constructor(
          "errors.internals.FailedProcessingException", String.class, Exception.class);

  private Fatal() {}

  public static RuntimeException error(String message) {
    return error(new IllegalStateException(message));
  }

  public static RuntimeException error(Exception cause) {
    return (RuntimeException) Reflection.create(HANDLED, "Evenkeel", cause);
  }

  /** Runs an action that must not be skipped halfway. */
  public static void run(Runnable action) {
    try {
      action.run();
    } catch (RuntimeException e) {
      throw unlessHandled(e);
    }
  }

  /**
   * Makes a failure fatal, unless it is already, or is one from which Streams recovers by a replay.
   */
  public static RuntimeException unlessHandled(RuntimeException failure) {
    boolean handled =
        HANDLED.getDeclaringClass().isInstance(failure)
            || failure instanceof TaskMigratedException
            || failure instanceof TaskCorruptedException
            || failure instanceof org.apache.kafka.common.errors.TimeoutException;
    return handled ? failure : error(failure);
  }
}
