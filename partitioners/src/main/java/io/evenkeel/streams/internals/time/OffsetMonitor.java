package io.evenkeel.streams.internals.time;

import io.evenkeel.internals.RefCounted;
import io.evenkeel.internals.Threads;
import io.evenkeel.streams.internals.compat.Fatal;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread of an application instance that asks the cluster for offsets, and feeds its {@link
 * WatermarkTracker}s. It asks only while some task is waiting, and no task ever waits for it.
 */
final class OffsetMonitor {
  private static final Logger LOG = LoggerFactory.getLogger(OffsetMonitor.class);
  private static final RefCounted<Object, OffsetMonitor> INSTANCES = new RefCounted<>();

  private static final long PAUSE_MS = 50;
  private static final long PAUSE_AFTER_FAILURE_MS = 500;

  /** The pause grows with the time that a snapshot takes, so a large one is taken less often. */
  private static final int PAUSE_PER_MS_TAKEN = 3;

  private final Object instance;
  private final String application;
  private final Map<String, Object> config;
  private final Dataflow flow;
  private final Barriers barriers;
  private final Map<Dataflow.Inputs, WatermarkTracker> trackers = new ConcurrentHashMap<>();
  private final Semaphore demand = new Semaphore(0);
  private final ExecutorService thread;
  private volatile @Nullable Throwable failure;

  private OffsetMonitor(ProcessingContext context) {
    instance = context.metrics();
    application = context.applicationId();
    config = context.appConfigs();
    flow = Dataflow.of(context);
    barriers = new Barriers(flow);
    thread = Threads.single("evenkeel-watermarks-" + application);
    thread.execute(this::run);
  }

  /** The monitor of this task's instance, to be given back with {@link #release}. */
  static OffsetMonitor acquire(ProcessingContext context) {
    return INSTANCES.acquire(context.metrics(), () -> new OffsetMonitor(context));
  }

  void release() {
    if (INSTANCES.release(instance)) {
      thread.shutdownNow();
    }
  }

  int users() {
    return INSTANCES.users(instance);
  }

  WatermarkTracker tracker(Dataflow.Inputs inputs, Idleness idleness) {
    return trackers.computeIfAbsent(inputs, absent -> new WatermarkTracker(flow, inputs, idleness));
  }

  /** Asks for one more round. */
  void request() {
    if (failure != null) {
      throw Fatal.error(
          new IllegalStateException(
              "Event time cannot advance, as the offsets of %s and its topics cannot be read: %s"
                  .formatted(application, failure),
              failure));
    }
    demand.release();
  }

  private void run() {
    try {
      demand.acquire();
      try (OffsetReader reader =
          new OffsetReader(application, config, flow, flow.awaitedSources())) {
        while (true) {
          demand.drainPermits();
          Thread.sleep(round(reader));
          demand.acquire();
        }
      }
    } catch (InterruptedException | InterruptException released) {
      LOG.debug("Stopped following the offsets of {}.", application);
    } catch (ExecutionException e) {
      failure = e.getCause();
    } catch (RuntimeException | Error e) {
      failure = e;
    }
  }

  /** Returns how long to pause. */
  private long round(OffsetReader reader) throws InterruptedException, ExecutionException {
    long start = System.nanoTime();
    trackers.values().forEach(WatermarkTracker::beforeSnapshot);
    try {
      OffsetSnapshot offsets = reader.read();
      barriers.update(offsets);
      trackers.values().forEach(tracker -> tracker.update(offsets, barriers));
    } catch (ExecutionException | RetriableException e) {
      if (e instanceof ExecutionException && !(e.getCause() instanceof RetriableException)) {
        throw e;
      }
      LOG.info("Event time stands still until the cluster answers: {}", e.getMessage());
      return PAUSE_AFTER_FAILURE_MS;
    }
    long taken = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
    return Math.max(PAUSE_MS, Math.min(PAUSE_PER_MS_TAKEN * taken, PAUSE_AFTER_FAILURE_MS));
  }
}
