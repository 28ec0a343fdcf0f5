package io.evenkeel.streams.internals.handover;

import static java.util.Objects.requireNonNull;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Resources;
import io.evenkeel.streams.internals.shuffle.Placement;
import io.evenkeel.topic.PlanTopicException;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.Footprint;
import io.evenkeel.topic.internals.PlanLog;
import io.evenkeel.topic.internals.PlanReader;
import io.evenkeel.topic.internals.PlanStore;
import io.evenkeel.topic.internals.PlanTail;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.Serde;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows a balanced shuffle's plan on one instance, for all its tasks there.
 *
 * <p>Every instance must make the same {@link History} of the plan topic. So a version that would
 * split keys, which only an earlier release can have published, stands for the one before it; and
 * the history ends before one that cannot be read, since a later release may be following that.
 */
final class Versions implements PlanTail.Listener, AutoCloseable {
  /** A sender that has never committed may start from a history that was complete this long ago. */
  static final Duration FRESH = Duration.ofSeconds(5);

  private static final Logger LOG = LoggerFactory.getLogger(Versions.class);

  private final String topic;
  private final Serde<?> keys;
  private final Duration timeout;
  private final Resources following = new Resources();
  private volatile @Nullable History history;

  // Guarded by this.
  private long completeAt;
  private String problem = "";

  private Versions(String topic, Serde<?> keys, Duration timeout) {
    this.topic = topic;
    this.keys = keys;
    this.timeout = timeout;
  }

  /** Starts following, once it has had a first version published, if one is needed. */
  static Versions follow(
      ClientSettings settings,
      String topic,
      Serde<?> keys,
      java.util.function.Consumer<PlanStore> begin) {
    Versions versions = new Versions(topic, keys, settings.timeout());
    try (PlanStore store = new PlanStore(settings)) {
      begin.accept(store);
      store.read().ifPresent(versions::update);
      versions.await(1);
      versions.following.add(PlanTail.follow(settings, store.topic(), versions));
    }
    return versions;
  }

  /** The history as it is now, if there is one. */
  static Optional<History> read(ClientSettings settings, String topic, Serde<?> keys) {
    Versions versions = new Versions(topic, keys, settings.timeout());
    try (PlanStore store = new PlanStore(settings)) {
      store.read().ifPresent(versions::update);
    }
    return Optional.ofNullable(versions.history);
  }

  /** The same object for as long as nothing changes. */
  History history() {
    return requireNonNull(history);
  }

  /** Waits for a history that reaches this version or, given 0, for one that is {@link #FRESH}. */
  synchronized History await(int version) {
    long deadline = System.nanoTime() + timeout.toNanos();
    while (true) {
      History known = history;
      if (known != null
          && (version > 0
              ? known.latest() >= version
              : System.nanoTime() - completeAt < FRESH.toNanos())) {
        return known;
      }
      long leftMs = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
      if (leftMs <= 0) {
        throw new PlanTopicException(
            "Cannot read %s of plan %s. %s"
                .formatted(
                    version > 0 ? "version " + version : "the latest version",
                    topic,
                    problem.isEmpty()
                        ? "If the plan topic has lost it, restore that, or reset the application."
                        : problem));
      }
      try {
        wait(leftMs);
      } catch (InterruptedException e) {
        throw new InterruptException(e);
      }
    }
  }

  @Override
  public boolean follows(String name) {
    return topic.equals(name);
  }

  @Override
  public void update(PlanReader plans) {
    History known = history;
    List<PlanLog.Entry> entries = consecutive(plans.log().winners(topic));
    if (entries.isEmpty() || (known != null && !continues(entries, known))) {
      warn("The plan topic has lost the versions that this application follows.");
      return;
    }
    int last = number(entries.get(entries.size() - 1));
    History next =
        known != null && known.floor() == number(entries.get(0)) && known.latest() == last
            ? known
            : extend(known, entries, plans);
    synchronized (this) {
      history = next;
      if (next != null && next.latest() == last) {
        completeAt = System.nanoTime();
        problem = "";
      }
      notifyAll();
    }
  }

  @Override
  public void fail(Throwable failure) {
    warn("The plan topic cannot be read: " + failure.getMessage());
  }

  @Override
  public void close() {
    following.close();
  }

  private @Nullable History extend(
      @Nullable History known, List<PlanLog.Entry> entries, PlanReader plans) {
    Map<Integer, PlanVersion> added = new HashMap<>();
    int unknown =
        (int) entries.stream().filter(entry -> known == null || !known.has(number(entry))).count();
    plans.versions(topic, unknown).forEach(version -> added.put(version.version(), version));

    List<History.Version> versions = new ArrayList<>();
    int partitions = known == null ? 1 : known.partitions();
    History.Version before = null;
    for (PlanLog.Entry entry : entries) {
      int number = number(entry);
      PlanVersion read = added.get(number);
      if (known != null && known.has(number)) {
        before = known.get(number);
      } else if (read == null || read.problem().isPresent()) {
        warn(
            "Version %d cannot be read: %s"
                .formatted(
                    number, read == null ? "it has just been deleted." : read.problem().get()));
        break;
      } else {
        Placement<?> placement =
            before == null || read.plan().keepsKeysWhole()
                ? new Placement<>(read.plan(), keys)
                : before.placement();
        before = History.Version.of(number, entry.checksum(), placement, before);
        partitions =
            Math.max(
                partitions, Footprint.of(entry.provenance()).map(Footprint::partitions).orElse(1));
      }
      versions.add(before);
    }
    return versions.isEmpty() ? known : new History(topic, versions, partitions);
  }

  private static List<PlanLog.Entry> consecutive(List<PlanLog.Entry> all) {
    int first = Math.max(0, all.size() - 1);
    while (first > 0
        && !Footprint.isFirst(all.get(first).provenance())
        && number(all.get(first - 1)) == number(all.get(first)) - 1) {
      first--;
    }
    return all.subList(first, all.size());
  }

  private static boolean continues(List<PlanLog.Entry> entries, History known) {
    return number(entries.get(entries.size() - 1)) >= known.latest()
        && number(entries.get(0)) >= known.floor()
        && entries.stream()
            .noneMatch(
                e -> known.has(number(e)) && known.get(number(e)).checksum() != e.checksum());
  }

  private static int number(PlanLog.Entry entry) {
    return entry.key().version();
  }

  private synchronized void warn(String message) {
    if (!message.equals(problem)) {
      LOG.warn("Plan {} stays as it is. {}", topic, message);
    }
    problem = message;
  }
}
