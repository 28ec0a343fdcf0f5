package io.evenkeel.cli.demo;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;

/**
 * Turns Ctrl-C into an exception on the demo's own thread, and holds the JVM until that thread has
 * cleaned up. Nothing is thus created while it is being deleted.
 */
final class Cancellation implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final long POLL_MS = 50;

  private final CountDownLatch cleanedUp = new CountDownLatch(1);
  private final Thread hook = new Thread(this::cancelAndWait, "demo-shutdown");
  private volatile boolean cancelled;

  Cancellation() {
    Runtime.getRuntime().addShutdownHook(hook);
  }

  /** Throws {@link CancellationException} once the JVM has been told to exit. */
  void check() {
    if (cancelled) {
      throw new CancellationException();
    }
  }

  /** The result of some work, named as in "failed to ...". */
  <T> T await(Future<T> result, String work) {
    for (long waited = 0; waited < PATIENCE.toMillis(); waited += POLL_MS) {
      try {
        return result.get(POLL_MS, MILLISECONDS);
      } catch (TimeoutException e) {
        check();
      } catch (ExecutionException e) {
        throw new KafkaException("Failed to " + work, Objects.requireNonNullElse(e.getCause(), e));
      } catch (InterruptedException e) {
        throw new InterruptException(e);
      }
    }
    throw new KafkaException("Failed to %s in %d s.".formatted(work, PATIENCE.toSeconds()));
  }

  @Override
  public void close() {
    cleanedUp.countDown();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException shuttingDown) {
      cancelled = true;
    }
  }

  private void cancelAndWait() {
    cancelled = true;
    try {
      cleanedUp.await(PATIENCE.toMillis(), MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
