package io.evenkeel.streams.internals.sort;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.key.Key;
import io.evenkeel.key.internals.SortableBytes;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.Fatal;
import io.evenkeel.streams.internals.shuffle.Placement;
import io.evenkeel.streams.internals.traffic.Coordinator;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.PlanLog;
import io.evenkeel.topic.internals.PlanReader;
import io.evenkeel.topic.internals.PlanStore;
import io.evenkeel.topic.internals.RecordKey;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/**
 * The plans of a sort that follows its traffic, as the senders of one instance share them.
 *
 * <p>The plan topic is the agreement. A sender that meets a window with no version reads that
 * topic, and if there is still none, publishes the {@link SortPlanner}'s proposal with a {@link
 * Lease} on the window. It waits for that, once for each version and instance. The proposal's own
 * lease covers the windows that have closed, whose versions may be gone.
 */
final class LeasedPlans implements WindowPlans {
  /** So many keys are kept for a first plan, until the planner has made a proposal. */
  private static final int FIRST_KEYS = 20_000;

  private static final int ANSWERS_KEPT = 1000;

  private record Claim(Lease lease, int version, long at) {}

  /** What a window's records go by. */
  private record Answer(Optional<Placement<?>> placement) {}

  private final Strategy strategy;
  private final Serde<?> keys;
  private final long sizeMs;
  private final long termMs;
  private final Duration patience;
  private final String topic;
  private final PlanStore store;
  private final Map<Long, Answer> answers = new ConcurrentHashMap<>();
  private volatile boolean wantsKeys = true;

  // Guarded by this.
  private final KeySummary firstKeys;
  private final Map<Integer, Placement<?>> placements = new HashMap<>();
  private List<Claim> claims = List.of();
  private Optional<Lease> closed = Optional.empty();

  LeasedPlans(
      Strategy strategy, TimeWindows windows, OperatorSpec<?, ?> spec, ProcessingContext context) {
    this.strategy = strategy;
    this.keys = spec.keys();
    this.sizeMs = windows.sizeMs;
    this.termMs = Coordinator.interval(context).multipliedBy(Lease.INTERVALS).toMillis();
    this.patience =
        Duration.ofMillis(
            Long.parseLong(
                String.valueOf(
                    context
                        .appConfigs()
                        .getOrDefault(StreamsConfig.TASK_TIMEOUT_MS_CONFIG, 300_000))));
    this.topic = spec.topic(context);
    this.store = new PlanStore(ClientSettings.from(context.appConfigs()));
    this.firstKeys = strategy.newSummary();
  }

  @Override
  public Optional<Placement<?>> of(long window, Key key) {
    if (wantsKeys) {
      keep(key);
    }
    Answer known = answers.get(window);
    return (known != null ? known : find(window)).placement();
  }

  @Override
  public synchronized void close() {
    store.close();
  }

  private synchronized void keep(Key key) {
    if (SortableBytes.of(key).length <= Plan.MAX_KEY_BYTES) {
      firstKeys.add(key, 1);
    }
    wantsKeys &= firstKeys.total(Weight.RECORDS) < FIRST_KEYS;
  }

  /** An outage is waited out for as long as Streams waits for one. */
  private synchronized Answer find(long window) {
    long deadline = System.nanoTime() + patience.toNanos();
    while (true) {
      try {
        Optional<Answer> answer = known(window);
        if (answer.isPresent()) {
          if (answers.size() > ANSWERS_KEPT) {
            answers.clear();
          }
          answers.put(window, answer.get());
          return answer.get();
        }
        claim(window);
      } catch (KafkaException e) {
        boolean outage =
            Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                .anyMatch(RetriableException.class::isInstance);
        if (!outage || System.nanoTime() - deadline > 0) {
          throw Fatal.error(e);
        }
      }
    }
  }

  private Optional<Answer> known(long window) {
    if (closed.filter(lease -> lease.covers(window)).isPresent()) {
      return Optional.of(new Answer(Optional.empty()));
    }
    return claims.stream()
        .filter(claim -> claim.lease().covers(window))
        .findFirst()
        .flatMap(claim -> placement(claim.version()).map(plan -> new Answer(Optional.of(plan))));
  }

  /** Empty if the version has been pruned since its claim was read. */
  private Optional<Placement<?>> placement(int number) {
    if (!placements.containsKey(number)) {
      store
          .version(topic, number)
          .ifPresent(version -> placements.put(number, new Placement<>(version.plan(), keys)));
    }
    return Optional.ofNullable(placements.get(number));
  }

  /** Reads the claims, and adds one if none covers the window. Another sender's may win. */
  private void claim(long window) {
    String shuffle = store.inspector().topicId(topic).toString();
    int highest = read(shuffle);
    if (known(window).isEmpty()) {
      long now = System.currentTimeMillis();
      long recent = claims.stream().filter(claim -> now - claim.at() < termMs / 2).count();
      Plan plan =
          closed
              .flatMap(proposed -> store.version(topic, RecordKey.PROPOSAL))
              .map(PlanVersion::plan)
              .orElseGet(() -> SortPlanner.inKeyOrder(strategy, firstKeys));
      store.publish(
          topic,
          highest + 1,
          plan,
          Lease.around(shuffle, window, now, termMs, sizeMs, recent).toProvenance());
      read(shuffle);
    }
  }

  /** Returns the highest version. */
  private int read(String shuffle) {
    Optional<PlanLog> log = store.read().map(PlanReader::log);
    List<PlanLog.Entry> versions = log.map(all -> all.winners(topic)).orElse(List.of());
    closed =
        log.flatMap(all -> all.winner(topic, RecordKey.PROPOSAL))
            .flatMap(entry -> Lease.of(entry, shuffle));
    wantsKeys &= closed.isEmpty();
    // By offset, so that a sender that was frozen cannot take a pruned number and with it the lead.
    claims =
        versions.stream()
            .sorted(Comparator.comparingLong(PlanLog.Entry::offset))
            .flatMap(
                entry ->
                    Lease.of(entry, shuffle)
                        .map(lease -> new Claim(lease, entry.key().version(), entry.timestamp()))
                        .stream())
            .toList();
    placements.keySet().retainAll(claims.stream().map(Claim::version).collect(Collectors.toSet()));
    return versions.isEmpty() ? 0 : versions.get(versions.size() - 1).key().version();
  }
}
