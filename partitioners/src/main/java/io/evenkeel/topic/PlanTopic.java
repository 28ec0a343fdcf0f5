package io.evenkeel.topic;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Threads;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.key.Decoding;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.internals.GovernedTopic;
import io.evenkeel.topic.internals.PlanReader;
import io.evenkeel.topic.internals.PlanWriter;
import io.evenkeel.topic.internals.RecordKey;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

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

  /** The plan topic unless another is named. */
  public static final String DEFAULT_TOPIC = "evenkeel-plans";

  private static final Duration FETCH_WAIT = Duration.ofMillis(10);

  private final PlanReader.Source source;
  private final TopicInspector inspector;
  private final PlanWriter writer;
  private @Nullable PlanReader reader;

  private PlanTopic(ClientSettings settings, String topic) {
    this.source =
        new PlanReader.Source(settings, topic, name -> true, settings.timeout(), FETCH_WAIT);
    this.inspector = TopicInspector.open(settings);
    this.writer = new PlanWriter(settings, inspector, topic);
  }

  /**
   * Opens the topic that {@value #TOPIC_CONFIG} names, or else {@value #DEFAULT_TOPIC}.
   *
   * @param config the settings of any Kafka client or Streams application, of which only those for
   *     connection and security are used
   */
  public static PlanTopic open(Map<?, ?> config) {
    return open(config, ClientSettings.from(config).text(TOPIC_CONFIG).orElse(DEFAULT_TOPIC));
  }

  /** As {@link #open(Map)}, with the topic named here. */
  public static PlanTopic open(Map<?, ?> config, String topic) {
    return new PlanTopic(ClientSettings.from(config), topic);
  }

  /** Every name with a version or a proposal. A pinned copy is {@code applicationId:name}. */
  public synchronized SortedSet<String> names() {
    return read().map(PlanReader::names).orElse(Collections.emptySortedSet());
  }

  /** The highest version of this name. */
  public synchronized Optional<PlanVersion> active(String name) {
    return read().flatMap(plans -> plans.active(name));
  }

  /** Every version of this name, lowest first. */
  public synchronized List<PlanVersion> versions(String name) {
    return read().map(plans -> plans.versions(name)).orElse(List.of());
  }

  /** The plan last proposed for this name, whether or not it has been applied since. */
  public synchronized Optional<Plan> proposal(String name) {
    return version(name, RecordKey.PROPOSAL).map(PlanVersion::plan);
  }

  /** Replaces this name's proposal. No producer follows it until it is {@link #apply applied}. */
  public synchronized void propose(String name, Plan plan) {
    RecordKey key = RecordKey.proposal(name);
    renewReader();
    writer.write(key, plan);
  }

  /**
   * Makes the plan the active version for a topic, unless it already is, and returns that version.
   *
   * <p>A plan moves keys unless it places them as the active version does. A first plan moves keys
   * if the topic was ever written to, unless it places them as Kafka's default does, or the topic
   * is compacted and a read of it finds every record where the plan puts it.
   *
   * @throws PlanTopicException if the plan has more partitions than the topic; if it moves keys and
   *     may not; if the topic is compacted and the plan splits keys, reads values, or moves keys
   *     that have records; or if another publisher's plan got in first
   */
  public PlanVersion apply(String target, Plan plan, Moves moves) {
    return apply(target, plan, moves, Decoding.NONE);
  }

  /** As {@link #apply(String, Plan, Moves)}, for a topic whose keys need a deserializer. */
  public synchronized PlanVersion apply(String target, Plan plan, Moves moves, Decoding decoding) {
    Optional<PlanVersion> active = active(target);
    if (active.isPresent() && active.get().holds(plan)) {
      return active.get();
    }
    GovernedTopic topic = GovernedTopic.suiting(plan, target, inspector);
    if (active.isEmpty()) {
      topic.checkFirst(plan, moves, source.settings(), decoding);
    } else if (active.get().problem().isEmpty()) {
      topic.checkChange(active.get(), plan, moves);
    } else {
      topic.checkRepair(versions(target), plan, moves);
    }
    PlanVersion winner = publish(target, active.map(PlanVersion::version).orElse(0) + 1, plan);
    if (!winner.holds(plan)) {
      throw new PlanTopicException(
          ("Another publisher made %s first, so this plan is not active. Compare the two, and"
                  + " apply this one again if it is still wanted.")
              .formatted(winner));
    }
    return winner;
  }

  /** {@link #apply Applies} the plan of an earlier version again, as a new version. */
  public synchronized PlanVersion rollback(String target, int version, Moves moves) {
    Optional<PlanVersion> earlier = version > 0 ? version(target, version) : Optional.empty();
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
    GovernedTopic topic = GovernedTopic.suiting(plan, target, inspector);
    Optional<PlanVersion> active = active(target);
    if (active.isEmpty() && !topic.wasEverWritten()) {
      active = Optional.of(publish(target, 1, plan));
    }
    if (active.isPresent() && active.get().holds(plan)) {
      return active;
    }
    propose(target, plan);
    return Optional.empty();
  }

  /**
   * Stores an application's own copy of a plan, unless it has one under this name, and returns the
   * copy that it then has. Instances that race all get the same plan.
   */
  public synchronized Plan pin(String applicationId, String name, Plan plan) {
    return pinned(applicationId, name)
        .orElseGet(() -> publish(pinName(applicationId, name), 1, plan).plan());
  }

  /** The copy that an application has {@link #pin pinned} under this name. */
  public synchronized Optional<Plan> pinned(String applicationId, String name) {
    return version(pinName(applicationId, name), 1).map(PlanVersion::plan);
  }

  @Override
  public synchronized void close() {
    try (inspector) {
      if (reader != null) {
        reader.close();
        reader = null;
      }
    }
  }

  /** No topic has a colon in its name, so nothing can be applied over a pinned copy. */
  private static String pinName(String applicationId, String name) {
    return applicationId + ":" + name;
  }

  private Optional<PlanVersion> version(String name, int version) {
    return read().flatMap(plans -> plans.version(name, version));
  }

  /** Writes a version and reads back who won it. */
  private PlanVersion publish(String name, int version, Plan plan) {
    writer.write(RecordKey.newVersion(name, version), plan);
    // The broker that is asked may not have heard yet of a topic that this write created.
    return Threads.retry(source.timeout(), () -> version(name, version))
        .orElseThrow(
            () ->
                new PlanTopicException(
                    "Version %d of plan %s was written to %s but is not there. Was the topic deleted?"
                        .formatted(version, name, source.topic())));
  }

  private Optional<PlanReader> read() {
    Optional<PlanReader> plans = renewReader();
    plans.ifPresent(PlanReader::catchUp);
    return plans;
  }

  private Optional<PlanReader> renewReader() {
    reader = PlanReader.renew(reader, source, inspector);
    return Optional.ofNullable(reader);
  }
}
