package io.evenkeel.streams.internals.handover;

import static java.util.Objects.requireNonNull;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Resources;
import io.evenkeel.plan.Base;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.sample.internals.planner.Rebalancer;
import io.evenkeel.streams.internals.traffic.Coordinator;
import io.evenkeel.streams.sampling.internals.PlanDestination;
import io.evenkeel.streams.sampling.internals.Replanner;
import io.evenkeel.streams.sampling.internals.SamplerSettings;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.Footprint;
import io.evenkeel.topic.internals.PlanStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes a balanced shuffle's versions, and prunes them. Of two rivals, each number goes to the
 * first.
 */
final class BalancePlanner implements Coordinator.Planner, PlanDestination {
  private static final Logger LOG = LoggerFactory.getLogger(BalancePlanner.class);

  /** The intervals from a version to the next, and from one look at the topics to the next. */
  private static final int INTERVALS_APART = 5;

  private final Balance<?, ?> balance;
  private final Versions versions;

  private final Surroundings surroundings;
  private final ClientSettings settings;
  private final String topic;
  private final Duration interval;
  private final Resources clients = new Resources();

  private @Nullable PlanStore store;
  private @Nullable TaskOffsets offsets;
  private @Nullable Footprint footprint;
  private @Nullable Replanner replanner;
  private @Nullable BacklogWatch backlog;
  private @Nullable CatchUp catchUp;
  private History history;
  private Strategy strategy;
  private Instant activeSince = Instant.MIN;
  private long steps;
  private boolean isMoving;

  BalancePlanner(Balance<?, ?> balance, ProcessingContext context) {
    this.balance = balance;
    this.surroundings = new Surroundings(balance, context);
    this.settings = ClientSettings.from(context.appConfigs());
    this.topic = balance.spec().topic(context);
    this.interval = Coordinator.interval(context);
    this.versions = balance.versions(context, clients);
    this.history = versions.history();
    this.strategy = balance.strategy(history.plan().partitions());
  }

  @Override
  public Optional<Plan> active() {
    return Optional.of(history.plan());
  }

  @Override
  public Optional<Instant> activeSince() {
    return Optional.of(isMoving ? Instant.MAX : activeSince);
  }

  @Override
  public Optional<PlanVersion> publish(Plan plan) {
    Footprint.requireFollowable(plan);
    int next = history.latest() + 1;
    if (store().active(topic).map(PlanVersion::version).orElse(0) != next - 1) {
      return Optional.empty();
    }
    PlanVersion winner =
        store().publish(topic, next, plan, requireNonNull(footprint).toProvenance(true));
    LOG.info("Published {}: {}", winner, plan);
    see(versions.await(next));
    return Optional.of(winner);
  }

  @Override
  public Strategy strategy() {
    return strategy;
  }

  @Override
  public void close() {
    clients.close();
  }

  @Override
  public void step(KeySample traffic) {
    Strategy sampledFor = strategy;
    see(versions.history());
    if (steps++ % INTERVALS_APART == 0 || footprint == null) {
      describe();
      grow();
      new Pruning(topic, store(), offsets()).run(history);
    }
    if (sampledFor.partitions() != strategy.partitions()) {
      return;
    }
    if (replanner == null || backlog == null || catchUp == null) {
      SamplerSettings sampling = new SamplerSettings(strategy);
      sampling.target = topic;
      sampling.interval = interval;
      sampling.coolDown = interval.multipliedBy(INTERVALS_APART);
      replanner = new Replanner(sampling, this);
      backlog = new BacklogWatch(strategy);
      catchUp = new CatchUp(strategy);
    }
    if (traffic.isEmpty() && !backlog.isWatching()) {
      return;
    }
    TaskOffsets.Queues queues = offsets().queues();
    boolean behind = catchUp.areBehind(queues.inputs());
    boolean slow = queues.shuffle().stream().anyMatch(Queue::slow);
    // Versions that came faster than state can move would pile up.
    isMoving = queues.exported() < history.latest() - 1;
    Optional<Plan> relief =
        backlog.observe(traffic.summary(), history.plan(), queues.shuffle(), behind && slow);
    if (relief.isPresent() && !isMoving) {
      LOG.info("A backlog calls for a new version of plan {}.", topic);
      publish(relief.get());
    } else if (!traffic.isEmpty()) {
      Optional<KeySample> stretch = catchUp.add(traffic, behind && !slow);
      if (stretch.isPresent()) {
        replanner.observe(stretch.get(), Instant.now());
      }
    }
  }

  private void see(History latest) {
    if (latest.latest() != history.latest()) {
      activeSince = Instant.now();
    }
    history = latest;
    if (balance.isElastic() && latest.plan().partitions() != strategy.partitions()) {
      strategy = balance.strategy(latest.plan().partitions());
      replanner = null;
    }
  }

  /** Publishes the plan again if what tools and tasks were told with it no longer holds. */
  private void describe() {
    footprint = surroundings.footprint(store().inspector());
    if (!store().footprint(topic).equals(Optional.of(footprint))) {
      publish(history.plan());
    }
  }

  /**
   * Takes up added partitions, but only once their tasks run, since keys that went there would
   * wait.
   */
  private void grow() {
    int count = requireNonNull(footprint).partitions();
    Plan plan = history.plan();
    if (plan.partitions() >= count || offsets().receiversStarted() < count) {
      return;
    }
    Strategy wider = balance.strategy(count);

    // New bounds take traffic, which then shows the added partitions to be empty.
    publish(
        wider.isRange() || plan.base() instanceof Base.Range
            ? Rebalancer.widened(plan, count)
            : wider.from(plan).plan());
  }

  private PlanStore store() {
    if (store == null) {
      store = clients.add(new PlanStore(settings));
    }
    return store;
  }

  private TaskOffsets offsets() {
    if (offsets == null) {
      offsets = clients.add(surroundings.offsets());
    }
    return offsets;
  }
}
