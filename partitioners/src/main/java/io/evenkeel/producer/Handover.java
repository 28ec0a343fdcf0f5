package io.evenkeel.producer;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Threads;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.internals.order.Dependencies;
import io.evenkeel.internals.order.OrderSettings;
import io.evenkeel.plan.internals.Transition;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.PlanStore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Finds what the records under a new version depend on.
 *
 * <p>For the plan that this producer wrote by, that is the partitions' ends once its own records
 * are acknowledged and all other producers have had time to switch. For versions that it never
 * wrote by, it is where the partitions ended shortly after each change, so that a producer which
 * starts later holds no reader up for records that came since.
 */
final class Handover {
  private static final Logger LOG = LoggerFactory.getLogger(Handover.class);
  private static final String THREAD = "evenkeel-handover | ";
  private static final long RETRY_MS = 500;

  /**
   * With more versions than this behind it, a producer takes every key to have moved before them.
   */
  private static final int VERSIONS_CONSULTED = 20;

  private final String topic;
  private final Lane.Context context;
  private final Dependencies dependencies;
  private final @Nullable PlanVersion own;
  private final PlanVersion next;
  private final long noticedNanos = System.nanoTime();

  /** {@code own} is the version that this producer has been writing by, if any. */
  Handover(
      String topic,
      Lane.Context context,
      Dependencies dependencies,
      @Nullable PlanVersion own,
      PlanVersion next) {
    this.topic = topic;
    this.context = context;
    this.dependencies = dependencies;
    this.own = own;
    this.next = next;
  }

  static Thread start(String topic, Runnable work) {
    return Threads.start(THREAD + topic, work);
  }

  /** Whether this is a hand-over's thread, on which a failed record's callback may run. */
  static boolean isCaller() {
    return Thread.currentThread().getName().startsWith(THREAD);
  }

  /**
   * Returns once the dependencies are noted, however long the cluster takes.
   *
   * @param quiet whether no send by the old version is still under way
   * @param onFailure hears of each attempt that has failed
   */
  void run(BooleanSupplier quiet, Consumer<RuntimeException> onFailure) {
    for (int attempt = 0; ; attempt++) {
      try {
        attempt(quiet);
        LOG.info("Topic {} follows {}, in order.", topic, next);
        return;
      } catch (InterruptException e) {
        throw e;
      } catch (RuntimeException e) {
        LOG.atLevel(attempt % 20 == 0 ? Level.WARN : Level.DEBUG)
            .log("The keys of {} that {} moves are waiting. {}", topic, next, e.getMessage());
        onFailure.accept(e);
        Threads.pause(RETRY_MS);
      }
    }
  }

  private void attempt(BooleanSupplier quiet) {
    PartitionerConfig config = context.dispatcher().config();
    try (PlanStore store =
        new PlanStore(ClientSettings.from(config.originals()), config.planTopic())) {
      TopicInspector cluster = store.inspector();
      Uuid id = cluster.topicId(topic);
      if (own != null) {
        while (!quiet.getAsBoolean()) {
          Threads.pause(1);
        }
        context.producer().flush();
      }
      List<PlanVersion> skipped =
          own != null && own.version() + 1 == next.version() ? List.of() : history(store);
      Threads.pause(settleLeftMs());
      dependencies.setFrozen(true);
      Map<Integer, Long> ends = cluster.offsets(topic, OffsetSpec.latest());
      // The broker that was asked may not have heard of an added partition yet.
      next.plan().requireFits(topic, ends.size());
      for (int i = 0; i < skipped.size(); i++) {
        PlanVersion version = skipped.get(i);
        if (version.keepsOrder() && (own == null || version.version() > own.version())) {
          dependencies.add(
              id,
              sources(i == 0 ? null : skipped.get(i - 1), version, ends.keySet()),
              fence(version, ends, cluster));
        }
      }
      if (own != null) {
        dependencies.add(id, sources(own, next, ends.keySet()), toArray(ends));
      }
    } finally {
      dependencies.setFrozen(false);
    }
  }

  /** The newest versions up to the next, lowest first. */
  private List<PlanVersion> history(PlanStore store) {
    List<PlanVersion> versions =
        new ArrayList<>(
            store
                .read()
                .map(plans -> plans.versions(next.name(), VERSIONS_CONSULTED))
                .orElse(List.of()));
    versions.removeIf(
        version -> version.version() >= next.version() || version.problem().isPresent());
    versions.add(next);
    return versions;
  }

  /**
   * A running producer goes by its own clock. One that starts has only the version's time, and
   * gives it the benefit of the doubt.
   */
  private long settleLeftMs() {
    long left =
        OrderSettings.SETTLE.toMillis()
            - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - noticedNanos);
    boolean longAgo =
        own == null && next.publishedAt().plus(OrderSettings.FENCE).isBefore(Instant.now());
    return longAgo ? 0 : Math.max(0, left);
  }

  /** Where the version before is pruned, any partition may have given keys to any other. */
  private static IntFunction<Set<Integer>> sources(
      @Nullable PlanVersion before, PlanVersion after, Set<Integer> partitions) {
    if (after.version() == 1) {
      return partition -> Set.of();
    }
    return before == null
        ? partition -> partitions
        : Transition.between(before.plan(), after.plan())::sourcesOf;
  }

  /**
   * Where each partition ended once every producer had gone over to a version: at its first record
   * with a later timestamp. If there is none, or if timestamps run so far ahead that it was there
   * before the version, only the present end is safe.
   */
  private long[] fence(PlanVersion version, Map<Integer, Long> ends, TopicInspector cluster) {
    long[] fence = toArray(ends);
    List<Long> published = version.endOffsets();
    cluster
        .offsets(
            topic,
            OffsetSpec.forTimestamp(version.publishedAt().plus(OrderSettings.FENCE).toEpochMilli()))
        .forEach(
            (partition, first) -> {
              if (partition < fence.length
                  && first >= (partition < published.size() ? published.get(partition) : 0)) {
                fence[partition] = first;
              }
            });
    return fence;
  }

  private static long[] toArray(Map<Integer, Long> offsets) {
    return new TreeMap<>(offsets).values().stream().mapToLong(Long::longValue).toArray();
  }
}
