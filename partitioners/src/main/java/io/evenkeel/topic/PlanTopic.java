package io.evenkeel.topic;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.key.Decoding;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.internals.PlanPublisher;
import io.evenkeel.topic.internals.PlanReader;
import io.evenkeel.topic.internals.PlanStore;
import io.evenkeel.topic.internals.Provenance;
import io.evenkeel.topic.internals.RecordKey;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import org.apache.kafka.common.KafkaException;

/**
 * The topic that holds plans. Each name, by default the topic that the plan governs, has numbered
 * versions, of which the highest is active, and at most one proposal.
 *
 * <p>Every call sees all that was published before it. The topic is created on the first write. A
 * refusal is a {@link PlanTopicException}, and a failure to reach the cluster a {@link
 * KafkaException}; either comes within {@code default.api.timeout.ms} a request, 30 seconds unless
 * set. Threads may share an instance.
 */
public final class PlanTopic implements AutoCloseable {
  /** The setting that names the plan topic. */
  public static final String TOPIC_CONFIG = "evenkeel.plan.topic";

  /**
   * The setting that lists, with commas between, the groups that need no order under {@link
   * Moves#KEEP_ORDER}.
   */
  public static final String UNORDERED_GROUPS_CONFIG = "evenkeel.unordered.groups";

  /** The plan topic unless another is named. */
  public static final String DEFAULT_TOPIC = "evenkeel-plans";

  private final PlanStore store;

  private PlanTopic(PlanStore store) {
    this.store = store;
  }

  /**
   * Opens the topic that {@value #TOPIC_CONFIG} names, or else {@value #DEFAULT_TOPIC}.
   *
   * @param config the settings of any Kafka client or Streams application, of which only those for
   *     connection and security are used
   */
  public static PlanTopic open(Map<?, ?> config) {
    return new PlanTopic(new PlanStore(ClientSettings.from(config)));
  }

  /** As {@link #open(Map)}, with the topic named here. */
  public static PlanTopic open(Map<?, ?> config, String topic) {
    return new PlanTopic(new PlanStore(ClientSettings.from(config), topic));
  }

  /** Every name with a version or a proposal. A pinned copy is {@code applicationId:name}. */
  public synchronized SortedSet<String> names() {
    return store.read().map(PlanReader::names).orElse(Collections.emptySortedSet());
  }

  /** The highest version of this name. */
  public synchronized Optional<PlanVersion> active(String name) {
    return store.active(name);
  }

  /** Every version of this name, lowest first. All are read into memory, so {@link #prune} them. */
  public synchronized List<PlanVersion> versions(String name) {
    return store.read().map(plans -> plans.versions(name, Integer.MAX_VALUE)).orElse(List.of());
  }

  /** The plan last proposed for this name, whether or not it has been applied since. */
  public synchronized Optional<Plan> proposal(String name) {
    return store.version(name, RecordKey.PROPOSAL).map(PlanVersion::plan);
  }

  /** Replaces this name's proposal. No producer follows it until it is {@link #apply applied}. */
  public synchronized void propose(String name, Plan plan) {
    store.propose(name, plan, Provenance.NONE);
  }

  /**
   * Makes the plan the active version for a topic, unless it already is, and returns that version.
   *
   * <p>A plan moves keys unless it places them as the active version does. A first plan is judged
   * by where the topic's records lie: the newest 100,000, or all of a compacted topic. If they
   * cannot tell, it is taken to move keys.
   *
   * @throws PlanTopicException if the plan has more partitions than the topic; if it cannot read
   *     the newest records; if it moves keys and may not; if the topic is compacted and the plan
   *     splits keys, reads values, or moves keys that have records; or if another publisher's plan
   *     got in first. A message that starts with "Outcome unknown" means that the plan may yet
   *     become active
   */
  public PlanVersion apply(String target, Plan plan, Moves moves) {
    return apply(target, plan, moves, Decoding.NONE);
  }

  /** As {@link #apply(String, Plan, Moves)}, for a topic whose keys need a deserializer. */
  public synchronized PlanVersion apply(String target, Plan plan, Moves moves, Decoding decoding) {
    return new PlanPublisher(store, target, decoding, Provenance.NONE).apply(plan, moves);
  }

  /** {@link #apply Applies} the plan of an earlier version again, as a new version. */
  public synchronized PlanVersion rollback(String target, int version, Moves moves) {
    Optional<PlanVersion> earlier = version > 0 ? store.version(target, version) : Optional.empty();
    if (earlier.isEmpty()) {
      throw new PlanTopicException(
          "Plan %s has no version %d; %s."
              .formatted(
                  target,
                  version,
                  active(target).map(v -> "its highest is " + v.version()).orElse("it has none")));
    }
    return apply(target, earlier.get().plan(), moves);
  }

  /**
   * Makes the plan active if the topic has no version yet and was never written to, and otherwise
   * {@link #propose proposes} it.
   *
   * @return the active version if that holds this plan; empty if the plan is now the proposal
   * @throws PlanTopicException if the plan could never be applied to this topic
   */
  public synchronized Optional<PlanVersion> offer(String target, Plan plan) {
    return new PlanPublisher(store, target, Decoding.NONE, Provenance.NONE).offer(plan);
  }

  /** Deletes all but this many of a name's newest versions, and returns how many it has deleted. */
  public synchronized int prune(String name, int keep) {
    return store.prune(name::equals, keep, false).getOrDefault(name, 0);
  }

  /**
   * Stores an application's own copy of a plan, unless it has one under this name, and returns the
   * copy that it then has. Instances that race all get the same plan.
   */
  public synchronized Plan pin(String applicationId, String name, Plan plan) {
    return pinned(applicationId, name)
        .orElseGet(
            () -> store.publish(pinName(applicationId, name), 1, plan, Provenance.NONE).plan());
  }

  /** The copy that an application has {@link #pin pinned} under this name. */
  public synchronized Optional<Plan> pinned(String applicationId, String name) {
    return store.version(pinName(applicationId, name), 1).map(PlanVersion::plan);
  }

  @Override
  public synchronized void close() {
    store.close();
  }

  /** No topic has a colon in its name, so nothing can be applied over a pinned copy. */
  private static String pinName(String applicationId, String name) {
    return applicationId + ":" + name;
  }
}
