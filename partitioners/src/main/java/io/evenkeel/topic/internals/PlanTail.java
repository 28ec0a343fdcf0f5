package io.evenkeel.topic.internals;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.RefCounted;
import io.evenkeel.internals.Resources;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.topic.PlanTopicException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread, consumer and admin client that tail a plan topic for all the listeners of a JVM
 * whose settings agree. No failure ends it.
 */
public final class PlanTail {
  /** What is told of the topic, on the tail's thread. */
  public interface Listener {
    /** Whether the active version of this name should be kept at hand. */
    boolean follows(String name);

    /** Takes the topic, read to its end. */
    void update(PlanReader plans);

    void fail(Throwable failure);
  }

  private static final Logger LOG = LoggerFactory.getLogger(PlanTail.class);
  private static final RefCounted<List<Object>, PlanTail> SHARED = new RefCounted<>();

  /** A waiting fetch returns as soon as a record is written, so this delays only a new follower. */
  private static final Duration FETCH_WAIT = Duration.ofMillis(250);

  private static final Duration POLL = Duration.ofMillis(100);

  /** A consumer reports neither an outage nor a deleted topic, so they are looked for. */
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(2);

  private static final Duration RETRY_INTERVAL = Duration.ofMillis(250);

  /** Short, to get past a frozen broker. It doubles at each timeout, to get through a slow link. */
  private static final Duration FIRST_TIMEOUT = Duration.ofSeconds(5);

  private final List<Object> identity;
  private final ClientSettings settings;
  private final String topic;
  private final List<Listener> followers = new CopyOnWriteArrayList<>();
  private final Semaphore asked = new Semaphore(0);
  private final Thread thread;
  private volatile boolean closed;

  // Used by the thread alone.
  private Duration timeout;
  private @Nullable TopicInspector inspector;
  private @Nullable PlanReader reader;

  private PlanTail(List<Object> identity, ClientSettings settings, String topic) {
    this.identity = identity;
    this.settings = settings;
    this.topic = topic;
    this.timeout = Collections.min(List.of(settings.timeout(), FIRST_TIMEOUT));
    // Opened here, so that a bad setting fails the producer's construction.
    this.inspector = TopicInspector.open(settings, timeout);
    this.thread = new Thread(this::run, "evenkeel-plan-follower | " + topic);
    thread.setDaemon(true);
    thread.start();
  }

  /** The tail for these settings, which {@link #leave} gives back. */
  static PlanTail acquire(ClientSettings settings, String topic) {
    // Login handlers are loaded by name, and may differ between a container's applications.
    List<Object> identity =
        List.of(
            settings, topic, Optional.ofNullable(Thread.currentThread().getContextClassLoader()));
    return SHARED.acquire(identity, () -> new PlanTail(identity, settings, topic));
  }

  /** Tells a listener of the topic, until the result is closed. */
  public static AutoCloseable follow(ClientSettings settings, String topic, Listener listener) {
    PlanTail tail = acquire(settings, topic);
    tail.add(listener);
    return () -> tail.leave(listener);
  }

  void add(Listener follower) {
    followers.add(follower);
    asked.release();
  }

  /** The last to leave stops the thread and closes its connections. */
  void leave(Listener follower) {
    followers.remove(follower);
    if (SHARED.release(identity)) {
      closed = true;
      thread.interrupt();
      try {
        thread.join(FIRST_TIMEOUT.toMillis());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void run() {
    while (!closed) {
      asked.drainPermits();
      // One that comes later must not be given what was read before it came.
      List<Listener> present = List.copyOf(followers);
      try {
        follow(present);
      } catch (RuntimeException | Error e) {
        recover(e, present);
      }
    }
    disconnect();
  }

  private void follow(List<Listener> present) {
    if (inspector == null) {
      inspector = TopicInspector.open(settings, timeout);
    }
    PlanReader.Source source =
        new PlanReader.Source(settings, topic, this::isFollowed, timeout, FETCH_WAIT);
    reader = PlanReader.renew(reader, source, inspector);
    PlanReader plans = reader;
    if (plans == null) {
      throw new PlanTopicException("The topic does not exist.");
    }
    plans.catchUp();
    present.forEach(follower -> follower.update(plans));
    long nextCheck = System.nanoTime() + CHECK_INTERVAL.toNanos();
    while (nextCheck - System.nanoTime() > 0 && !closed && asked.availablePermits() == 0) {
      if (plans.awaitChange(POLL)) {
        present.forEach(follower -> follower.update(plans));
      }
    }
  }

  private boolean isFollowed(String name) {
    return followers.stream().anyMatch(follower -> follower.follows(name));
  }

  private void recover(Throwable failure, List<Listener> present) {
    if (closed) {
      return;
    }
    present.forEach(follower -> follower.fail(failure));
    boolean needsLonger =
        failure.getCause() instanceof TimeoutException && timeout.compareTo(settings.timeout()) < 0;
    if (needsLonger) {
      timeout = Collections.min(List.of(settings.timeout(), timeout.multipliedBy(2)));
    }
    if (needsLonger || !(failure instanceof KafkaException)) {
      disconnect();
    }
    try {
      // Each refusal is a line in the broker's security log.
      Duration pause = PlanFollower.isRefusal(failure) ? CHECK_INTERVAL : RETRY_INTERVAL;
      var unused = asked.tryAcquire(pause.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      // Only leave() may end this thread, and the loop sees that it did.
      LOG.debug("Interrupted between tries.", e);
    }
  }

  private void disconnect() {
    // An interrupt would cut short the closing of the clients.
    Thread.interrupted();
    Resources.closeQuietly(reader);
    Resources.closeQuietly(inspector);
    reader = null;
    inspector = null;
  }
}
