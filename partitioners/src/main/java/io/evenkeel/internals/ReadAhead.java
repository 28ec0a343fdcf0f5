package io.evenkeel.internals;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;

/**
 * Lets the calling thread read on while a second one works through what was read, in the order
 * given. Only a few megabytes wait at a time, and after one has failed no later one runs.
 */
public final class ReadAhead implements AutoCloseable {
  private static final long MAX_WAITING_BYTES = 6 << 20;

  private record Waiting(CompletableFuture<Void> done, long bytes) {}

  private final ExecutorService worker = Threads.single("evenkeel-reader");
  private final Queue<Waiting> waiting = new ArrayDeque<>();
  private long waitingBytes;
  private CompletableFuture<Void> last = CompletableFuture.completedFuture(null);

  /**
   * Queues the work on a batch that takes about this much memory, and throws what an earlier batch
   * threw.
   */
  public void submit(long bytes, Runnable batch) {
    while (!waiting.isEmpty()
        && (waitingBytes > MAX_WAITING_BYTES || waiting.element().done.isDone())) {
      Waiting oldest = waiting.remove();
      await(oldest.done);
      waitingBytes -= oldest.bytes;
    }
    last = last.thenRunAsync(batch, worker);
    waiting.add(new Waiting(last, bytes));
    waitingBytes += bytes;
  }

  /** Waits for every batch, and throws what one of them threw. */
  public void finish() {
    await(last);
  }

  @Override
  public void close() {
    worker.shutdownNow();
  }

  private static void await(CompletableFuture<Void> batch) {
    try {
      batch.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
