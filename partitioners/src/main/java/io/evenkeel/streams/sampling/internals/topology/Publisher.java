package io.evenkeel.streams.sampling.internals.topology;

import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.streams.sampling.internals.PlanDestination;
import io.evenkeel.streams.sampling.internals.Replanner;
import io.evenkeel.streams.sampling.internals.SamplerSettings;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Replanner} for a topology, which no failure here may stop or stall. Anything that
 * reaches the plan topic runs on a thread of its own.
 */
final class Publisher implements AutoCloseable {
  private final SamplerSettings settings;
  private final Map<String, Object> config;
  private final @Nullable ExecutorService worker;
  private volatile boolean closed;

  // Touched by one thread only: the worker, if there is one.
  private @Nullable PlanDestination destination;
  private @Nullable Replanner replanner;

  Publisher(SamplerSettings settings, Map<String, Object> config, String name) {
    this.settings = settings;
    this.config = config;
    this.worker =
        settings.target == null
            ? null
            : Executors.newSingleThreadExecutor(
                work -> {
                  Thread thread = new Thread(work, "evenkeel-sampler-" + name);
                  thread.setDaemon(true);
                  return thread;
                });
  }

  /** Completes with false if the sample should be offered again. Until then it is in use. */
  CompletableFuture<Boolean> observe(KeySample sample, Instant now) {
    return worker == null
        ? CompletableFuture.completedFuture(attempt(sample, now))
        : CompletableFuture.supplyAsync(() -> attempt(sample, now), worker);
  }

  /** Returns at once; the connections close when a request under way has ended. */
  @Override
  public void close() {
    closed = true;
    if (worker != null) {
      worker.execute(
          () -> {
            if (destination != null) {
              destination.close();
            }
          });
      worker.shutdown();
    }
  }

  private boolean attempt(KeySample sample, Instant now) {
    try {
      if (replanner == null) {
        destination = PlanDestination.open(settings, config);
        replanner = new Replanner(settings, destination);
      }
      replanner.observe(sample, now);
      return true;
    } catch (RuntimeException e) {
      if (!closed) {
        settings.warnOfFailure(e);
      }
      return Replanner.isHopeless(e);
    }
  }
}
