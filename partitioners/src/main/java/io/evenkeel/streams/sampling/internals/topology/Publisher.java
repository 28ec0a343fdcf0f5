package io.evenkeel.streams.sampling.internals.topology;

import io.evenkeel.internals.Resources;
import io.evenkeel.internals.Threads;
import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.streams.sampling.internals.PlanDestination;
import io.evenkeel.streams.sampling.internals.Replanner;
import io.evenkeel.streams.sampling.internals.SamplerSettings;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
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
  private Future<?> underWay = CompletableFuture.completedFuture(true);

  // Touched by one thread only: the worker, if there is one.
  private @Nullable PlanDestination destination;
  private @Nullable Replanner replanner;

  Publisher(SamplerSettings settings, Map<String, Object> config, String name) {
    this.settings = settings;
    this.config = config;
    this.worker = settings.target == null ? null : Threads.single("evenkeel-sampler-" + name);
  }

  /** Completes with false if the sample should be offered again. Until then it is in use. */
  CompletableFuture<Boolean> observe(KeySample sample, Instant now) {
    if (worker == null) {
      return CompletableFuture.completedFuture(attempt(sample, now));
    }
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    underWay =
        worker.submit(
            () -> {
              var unused = done.completeAsync(() -> attempt(sample, now), Runnable::run);
            });
    return done;
  }

  /** Returns at once. An attempt under way is interrupted, and starts no write from now on. */
  @Override
  public void close() {
    if (!closed && worker != null) {
      closed = true;
      underWay.cancel(true);
      worker.execute(() -> Resources.closeQuietly(destination));
      worker.shutdown();
    }
  }

  private boolean attempt(KeySample sample, Instant now) {
    try {
      if (replanner == null) {
        destination = PlanDestination.open(settings, config, null, true, () -> closed);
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
