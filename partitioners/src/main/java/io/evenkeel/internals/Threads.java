package io.evenkeel.internals;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.apache.kafka.common.errors.InterruptException;

/** Background work, and waiting. */
public final class Threads {
  private static final long FIRST_PAUSE_MS = 5;
  private static final long LONGEST_PAUSE_MS = 500;

  private Threads() {}

  /** An executor with one daemon thread of this name. */
  public static ExecutorService single(String name) {
    return Executors.newSingleThreadExecutor(
        work -> {
          Thread thread = new Thread(work, name);
          thread.setDaemon(true);
          return thread;
        });
  }

  /** Runs the work on a daemon thread of this name. */
  public static Thread start(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Retries with exponential backoff until there is an answer, or the time is up. */
  public static <T> Optional<T> retry(Duration timeout, Supplier<Optional<T>> attempt) {
    long deadline = System.nanoTime() + timeout.toNanos();
    for (long pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      Optional<T> answer = attempt.get();
      if (answer.isPresent() || System.nanoTime() - deadline > 0) {
        return answer;
      }
      pause(pauseMs);
    }
  }

  /** Sleeps, and reports an interrupt as Kafka's clients do. */
  public static void pause(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }
}
