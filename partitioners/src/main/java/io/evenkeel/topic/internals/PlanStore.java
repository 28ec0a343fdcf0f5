package io.evenkeel.topic.internals;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Threads;
import io.evenkeel.internals.TopicInspector;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.internals.PlanJson;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanTopicException;
import io.evenkeel.topic.PlanVersion;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * One plan topic, to read and write. It knows nothing of the topics that plans govern. Not
 * thread-safe.
 */
public final class PlanStore implements AutoCloseable {
  /** How many versions of a name pruning leaves, unless told. */
  public static final int VERSIONS_KEPT = 20;

  private static final Duration FETCH_WAIT = Duration.ofMillis(10);

  private final PlanReader.Source source;
  private final TopicInspector inspector;
  private final PlanWriter writer;
  private @Nullable PlanReader reader;

  /** Opens the topic that the settings name. */
  public PlanStore(ClientSettings settings) {
    this(settings, settings.text(PlanTopic.TOPIC_CONFIG).orElse(PlanTopic.DEFAULT_TOPIC));
  }

  public PlanStore(ClientSettings settings, String topic) {
    this.source =
        new PlanReader.Source(settings, topic, name -> true, settings.timeout(), FETCH_WAIT);
    this.inspector = TopicInspector.open(settings);
    this.writer = new PlanWriter(settings, inspector, topic);
  }

  public String topic() {
    return source.topic();
  }

  public TopicInspector inspector() {
    return inspector;
  }

  ClientSettings settings() {
    return source.settings();
  }

  /** The topic, read to its end; empty if it does not exist. */
  public Optional<PlanReader> read() {
    renew();
    Optional<PlanReader> plans = Optional.ofNullable(reader);
    plans.ifPresent(PlanReader::catchUp);
    return plans;
  }

  public Optional<PlanVersion> active(String name) {
    return read().flatMap(plans -> plans.active(name));
  }

  public Optional<PlanVersion> version(String name, int version) {
    return read().flatMap(plans -> plans.version(name, version));
  }

  /** Present if a balanced shuffle follows this name. */
  public Optional<Footprint> footprint(String name) {
    return read().flatMap(plans -> plans.log().followed(name)).flatMap(Footprint::of);
  }

  public void propose(String name, Plan plan, Provenance provenance) {
    RecordKey key = RecordKey.proposal(name);
    renew();
    writer.write(key, new PlanJson.Stored(plan, List.of()), provenance);
  }

  /** Writes a version and reads back who won it. */
  public PlanVersion publish(String name, int version, Plan plan, Provenance provenance) {
    return publish(name, version, new PlanJson.Stored(plan, List.of()), provenance);
  }

  PlanVersion publish(String name, int version, PlanJson.Stored plan, Provenance provenance) {
    RecordKey key = RecordKey.newVersion(name, version);
    writer.write(key, plan, provenance);
    Optional<PlanVersion> winner;
    try {
      // The broker that is asked may not have heard yet of a topic that this write created.
      winner = Threads.retry(source.timeout(), () -> version(name, version));
    } catch (KafkaException e) {
      throw PlanWriter.outcomeUnknown(key, e);
    }
    return winner.orElseThrow(
        () ->
            new PlanTopicException(
                "Version %d of plan %s was written to %s but is not there. Was the topic deleted?"
                    .formatted(version, name, source.topic())));
  }

  /**
   * Deletes the versions of these names that are not among the newest. It spares the names that an
   * operator follows, whose tasks may need any of them.
   *
   * @return how many versions each name has lost
   */
  public SortedMap<String, Integer> prune(
      Predicate<String> names, int keep, boolean automaticOnly) {
    if (keep < 1) {
      throw new IllegalArgumentException("Keep at least the active version, not " + keep + ".");
    }
    SortedMap<String, Integer> pruned = new TreeMap<>();
    List<RecordKey> keys = new ArrayList<>();
    read()
        .map(PlanReader::log)
        .ifPresent(
            log -> {
              for (String name :
                  log.names().stream()
                      .filter(names)
                      .filter(name -> log.followed(name).isEmpty())
                      .toList()) {
                List<PlanLog.Entry> winners = log.winners(name);
                for (PlanLog.Entry old : winners.subList(0, Math.max(0, winners.size() - keep))) {
                  if (!automaticOnly || old.provenance().automatic()) {
                    keys.addAll(log.keysWinnerLast(name, old.key().version()));
                    pruned.merge(name, 1, Integer::sum);
                  }
                }
              }
            });
    if (!keys.isEmpty()) {
      writer.delete(keys);
    }
    return pruned;
  }

  /** Deletes some versions of a name, the oldest first. */
  public void delete(String name, IntPredicate versions) {
    List<RecordKey> keys = new ArrayList<>();
    read()
        .map(PlanReader::log)
        .ifPresent(
            log ->
                log.winners(name).stream()
                    .mapToInt(entry -> entry.key().version())
                    .filter(versions)
                    .forEach(version -> keys.addAll(log.keysWinnerLast(name, version))));
    if (!keys.isEmpty()) {
      writer.delete(keys);
    }
  }

  @Override
  public void close() {
    try (inspector) {
      if (reader != null) {
        reader.close();
        reader = null;
      }
    }
  }

  private void renew() {
    reader = PlanReader.renew(reader, source, inspector);
  }
}
