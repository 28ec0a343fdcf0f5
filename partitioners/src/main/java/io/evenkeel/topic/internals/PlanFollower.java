package io.evenkeel.topic.internals;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Resources;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.topic.PlanTopicException;
import io.evenkeel.topic.PlanVersion;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tails the plan topic on a thread of its own, and keeps the active plans of some names in force.
 *
 * <p>A plan comes into force only when the topic has been read to its end, so never one that was
 * already superseded. It stays in force until a readable version replaces it: an outage, a deleted
 * topic or an unreadable record is logged and changes nothing. Threads may share an instance.
 */
public final class PlanFollower implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PlanFollower.class);

  /** A waiting fetch returns as soon as a record is written, so this delays no plan. */
  private static final Duration FETCH_WAIT = Duration.ofMillis(500);

  /** A consumer reports neither an outage nor a deleted topic, so they are looked for. */
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(2);

  private static final Duration RETRY_INTERVAL = Duration.ofMillis(250);
  private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(5);

  private final PlanReader.Source source;
  private final Set<String> names;
  private final Runnable onChange;
  private final TopicInspector inspector;
  private final Thread thread;

  // Guarded by this.
  private final Map<String, PlanVersion> inForce = new HashMap<>();
  private Map<String, PlanVersion> active = Map.of();
  private @Nullable RuntimeException outage;
  private boolean reachable;
  private long rejected;
  private boolean closed;

  // Used by the thread alone.
  private @Nullable PlanReader reader;
  private int straysCounted;

  private PlanFollower(
      ClientSettings settings, String topic, Set<String> names, Runnable onChange) {
    Duration timeout =
        settings.timeout().compareTo(REQUEST_TIMEOUT) < 0 ? settings.timeout() : REQUEST_TIMEOUT;
    this.names = Set.copyOf(names);
    this.source = new PlanReader.Source(settings, topic, this.names::contains, timeout, FETCH_WAIT);
    this.onChange = onChange;
    this.inspector = TopicInspector.open(settings, timeout);
    this.thread = new Thread(this::run, "evenkeel-plan-follower | " + topic);
    thread.setDaemon(true);
  }

  /**
   * Starts following, and returns without waiting for the cluster.
   *
   * @param config as for {@link PlanTopic#open(Map)}
   * @param onChange run whenever a version has come into force; it must not block
   */
  public static PlanFollower start(
      Map<?, ?> config, String topic, Set<String> names, Runnable onChange) {
    PlanFollower follower = new PlanFollower(ClientSettings.from(config), topic, names, onChange);
    follower.thread.start();
    return follower;
  }

  /**
   * The version in force for a name, waiting at most this long for a first one.
   *
   * @throws PlanTopicException if there is none by then; at once if waiting is of no use, because
   *     the active version cannot be read or the cluster refuses this client
   */
  public synchronized PlanVersion await(String name, Duration wait) {
    long start = System.nanoTime();
    while (true) {
      PlanVersion version = inForce.getOrDefault(name, active.get(name));
      if (version != null) {
        version.plan();
        return version;
      }
      long leftMs = wait.toMillis() - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
      if (leftMs <= 0 || closed || isRefused()) {
        throw noPlan(name, wait);
      }
      try {
        wait(leftMs);
      } catch (InterruptedException e) {
        throw new InterruptException(e);
      }
    }
  }

  /** The version in force for a name, without waiting. */
  public synchronized Optional<PlanVersion> inForce(String name) {
    return Optional.ofNullable(inForce.get(name));
  }

  /** Whether the plan topic could be read to its end at the last try, seconds ago at most. */
  public synchronized boolean isReachable() {
    return reachable;
  }

  /** Whether the version in force for a name is known to be the active one. */
  public synchronized boolean isCurrent(String name) {
    PlanVersion version = inForce.get(name);
    return reachable && version != null && version.equals(active.get(name));
  }

  /** How many active versions, and records with a key of no known form, could not be read. */
  public synchronized long rejected() {
    return rejected;
  }

  /** Stops the thread and closes its connections. */
  @Override
  public void close() {
    synchronized (this) {
      if (!closed) {
        closed = true;
        thread.interrupt();
        notifyAll();
      }
    }
    try {
      thread.join(REQUEST_TIMEOUT.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    try {
      while (!isClosed()) {
        try {
          follow();
        } catch (RuntimeException e) {
          retryAfter(e);
        }
      }
    } finally {
      // Also after an Error, so that the metrics do not go on saying that all is well.
      synchronized (this) {
        closed = true;
        reachable = false;
        notifyAll();
      }
      // The interrupt from close() would cut short the closing of the clients.
      Thread.interrupted();
      Resources.closeQuietly(reader);
      inspector.close();
    }
  }

  private void follow() {
    PlanReader plans = PlanReader.renew(reader, source, inspector);
    if (plans != reader) {
      reader = plans;
      straysCounted = 0;
    }
    if (plans == null) {
      throw new PlanTopicException("The topic does not exist.");
    }
    plans.catchUp();
    update(plans);
    long nextCheck = System.nanoTime() + CHECK_INTERVAL.toNanos();
    for (long left; (left = nextCheck - System.nanoTime()) > 0 && !isClosed(); ) {
      if (plans.awaitChange(Duration.ofNanos(left))) {
        update(plans);
      }
    }
  }

  private void update(PlanReader plans) {
    Map<String, PlanVersion> found = new HashMap<>();
    names.forEach(name -> plans.active(name).ifPresent(version -> found.put(name, version)));
    synchronized (this) {
      if (outage != null) {
        LOG.info("The plan topic {} can be read now.", source.topic());
      }
      for (String name : names) {
        PlanVersion version = found.get(name);
        if (version == null) {
          if (inForce.containsKey(name) && (outage != null || active.containsKey(name))) {
            LOG.warn("The plan topic {} has lost plan {}. {}", source.topic(), name, keeping(name));
          }
        } else if (!version.equals(active.get(name))) {
          take(version);
        }
      }
      rejected += plans.strayRecords() - straysCounted;
      straysCounted = plans.strayRecords();
      active = found;
      outage = null;
      reachable = true;
      notifyAll();
    }
  }

  private void take(PlanVersion version) {
    if (version.problem().isPresent()) {
      rejected++;
      LOG.warn("Rejected {}: {} {}", version, version.problem().get(), keeping(version.name()));
    } else {
      inForce.put(version.name(), version);
      onChange.run();
      LOG.info("Following {}: {}", version, version.plan());
    }
  }

  private String keeping(String name) {
    PlanVersion version = inForce.get(name);
    return version == null ? "There is no plan in force." : "Keeping " + version + ".";
  }

  private synchronized void retryAfter(RuntimeException failure) {
    if (closed) {
      return;
    }
    if (outage == null || !String.valueOf(outage.getMessage()).equals(failure.getMessage())) {
      LOG.warn(
          "Cannot read the plan topic {}. {} Plans in force: {}.",
          source.topic(),
          failure.getMessage(),
          inForce.values());
      LOG.debug("The failure in full:", failure);
    }
    outage = failure;
    reachable = false;
    notifyAll();
    try {
      // Each refusal is a line in the broker's security log.
      TimeUnit.NANOSECONDS.timedWait(
          this, (isRefused() ? CHECK_INTERVAL : RETRY_INTERVAL).toNanos());
    } catch (InterruptedException e) {
      // Only close() may end this thread, and the loop sees that it did.
      LOG.debug("Interrupted between tries.", e);
    }
  }

  private boolean isRefused() {
    return outage instanceof KafkaException
        && (outage.getCause() instanceof AuthorizationException
            || outage.getCause() instanceof AuthenticationException);
  }

  private PlanTopicException noPlan(String name, Duration waited) {
    String none = "There is no plan for topic " + name;
    String remedy =
        " Publish one with `evenkeel apply --target %s --plan FILE` or `evenkeel sample`."
            .formatted(name);
    if (closed) {
      return new PlanTopicException(none + ": the plan topic is no longer being read.");
    }
    if (outage != null) {
      return new PlanTopicException(
          "%s: cannot read the plan topic %s. %s%s"
              .formatted(
                  none,
                  source.topic(),
                  outage.getMessage(),
                  outage instanceof PlanTopicException ? remedy : ""),
          outage);
    }
    return new PlanTopicException(
        reachable
            ? "%s in the plan topic %s.%s".formatted(none, source.topic(), remedy)
            : "%s: the plan topic %s was not read within %d ms. Allow longer with %s."
                .formatted(none, source.topic(), waited.toMillis(), "evenkeel.plan.wait.ms"));
  }

  private synchronized boolean isClosed() {
    return closed;
  }
}
