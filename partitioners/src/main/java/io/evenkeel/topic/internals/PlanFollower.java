package io.evenkeel.topic.internals;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanTopicException;
import io.evenkeel.topic.PlanVersion;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the active plans of some names in force, as a {@link PlanTail} reads them.
 *
 * <p>A plan comes into force only when the topic has been read to its end, so never one that was
 * already superseded. It stays in force until a readable version replaces it: an outage, a deleted
 * topic or an unreadable record is logged and changes nothing. Threads may share an instance.
 */
public final class PlanFollower implements PlanTail.Listener, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PlanFollower.class);

  private final String topic;
  private final Set<String> names;
  private final Runnable onChange;
  private final PlanTail tail;
  private final Map<String, Runnable> watched = new ConcurrentHashMap<>();

  // Guarded by this.
  private final Map<String, PlanVersion> inForce = new HashMap<>();
  private Map<String, PlanVersion> active = Map.of();
  private @Nullable Throwable outage;
  private boolean reachable;
  private long rejected;
  private int straysCounted;
  private boolean closed;

  private PlanFollower(
      ClientSettings settings, String topic, Set<String> names, Runnable onChange) {
    this.topic = topic;
    this.names = Set.copyOf(names);
    this.onChange = onChange;
    this.tail = PlanTail.acquire(settings, topic);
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
    follower.tail.add(follower);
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
      if (leftMs <= 0 || closed || isRefusal(outage)) {
        throw noPlan(name);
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

  /**
   * Runs an action once, when another name is seen to have a plan. Closing the result cancels it.
   */
  public AutoCloseable whenPlanned(String name, Runnable action) {
    watched.put(name, action);
    return () -> watched.remove(name, action);
  }

  @Override
  public void close() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      reachable = false;
      notifyAll();
    }
    tail.leave(this);
  }

  @Override
  public boolean follows(String name) {
    return names.contains(name);
  }

  @Override
  public void update(PlanReader plans) {
    watched.forEach(
        (name, action) -> {
          if (plans.log().active(name).isPresent() && watched.remove(name, action)) {
            action.run();
          }
        });
    Map<String, PlanVersion> found = new HashMap<>();
    names.forEach(name -> plans.active(name).ifPresent(version -> found.put(name, version)));
    synchronized (this) {
      if (outage != null) {
        LOG.info("The plan topic {} can be read now.", topic);
      }
      for (String name : names) {
        PlanVersion version = found.get(name);
        if (version == null) {
          if (inForce.containsKey(name) && (outage != null || active.containsKey(name))) {
            LOG.warn("The plan topic {} has lost plan {}. {}", topic, name, keeping(name));
          }
        } else if (!version.equals(active.get(name))) {
          take(version);
        }
      }
      rejected += Math.max(0, plans.strayRecords() - straysCounted);
      straysCounted = plans.strayRecords();
      active = found;
      outage = null;
      reachable = !closed;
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

  @Override
  public synchronized void fail(Throwable failure) {
    if (outage == null || !String.valueOf(outage.getMessage()).equals(failure.getMessage())) {
      LOG.warn(
          "Cannot read the plan topic {}. {} Plans in force: {}.",
          topic,
          failure.getMessage(),
          inForce.values());
      LOG.debug("The failure in full:", failure);
    }
    outage = failure;
    reachable = false;
    notifyAll();
  }

  static boolean isRefusal(@Nullable Throwable failure) {
    return failure instanceof KafkaException
        && (failure.getCause() instanceof AuthorizationException
            || failure.getCause() instanceof AuthenticationException);
  }

  private PlanTopicException noPlan(String name) {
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
                  topic,
                  outage.getMessage(),
                  outage instanceof PlanTopicException ? remedy : ""),
          outage);
    }
    return new PlanTopicException(
        reachable
            ? "%s in the plan topic %s.%s".formatted(none, topic, remedy)
            : "%s: the plan topic %s has not been read yet. Allow longer with %s."
                .formatted(none, topic, "evenkeel.plan.wait.ms"));
  }
}
