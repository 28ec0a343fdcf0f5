package io.evenkeel.streams.internals.sort;

import static java.util.Objects.requireNonNull;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.TopologyGraph.Node;
import io.evenkeel.streams.internals.time.Dataflow;
import io.evenkeel.streams.internals.time.Entry;
import io.evenkeel.streams.internals.time.OffsetReader;
import io.evenkeel.streams.internals.time.OffsetSnapshot;
import io.evenkeel.streams.internals.traffic.Coordinator;
import io.evenkeel.topic.internals.PlanLog;
import io.evenkeel.topic.internals.PlanStore;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a sort's proposal fitted to its recent traffic, and prunes the versions of closed windows.
 * No state moves between windows, so a plan needs no trial.
 */
final class SortPlanner implements Coordinator.Planner {
  /** The skew up to which a proposal stands. */
  private static final double EVEN_ENOUGH = 1.05;

  private final Strategy strategy;
  private final String topic;
  private final long memoryMs;
  private final PlanStore store;
  private final OffsetReader offsets;
  private final List<Node> source;
  private final String closedKey;

  /** Recent traffic, in two generations that each last half of the memory. */
  private KeySummary older;

  private KeySummary newer;
  private long newerSince;
  private @Nullable Plan proposal;
  private long closed = Long.MIN_VALUE;

  SortPlanner(
      Strategy strategy, TimeWindows windows, OperatorSpec<?, ?> spec, ProcessingContext context) {
    this.strategy = strategy;
    this.topic = spec.topic(context);
    this.memoryMs =
        Math.max(
            windows.sizeMs,
            Coordinator.interval(context).multipliedBy(Lease.INTERVALS / 2).toMillis());
    this.older = strategy.newSummary();
    this.newer = strategy.newSummary();
    Dataflow flow = Dataflow.of(context);
    Node receiver = flow.node(spec.name() + Dataflow.SORT);
    this.source = receiver.parents();
    this.closedKey = Entry.RELEASED_DUE.of(receiver.name());
    this.store = new PlanStore(ClientSettings.from(context.appConfigs()));
    this.offsets = new OffsetReader(context.applicationId(), context.appConfigs(), flow, source);
  }

  /** The strategy's plan, less any rule that would put a key out of its place. */
  static Plan inKeyOrder(Strategy strategy, KeySummary traffic) {
    Plan plan =
        traffic.total(Weight.RECORDS) == 0
            ? FollowingSort.outline(strategy)
            : strategy.plan(traffic);
    return plan.keepsKeyOrder()
        ? plan
        : new Plan(plan.keySpec(), plan.partitions(), plan.base(), List.of(), null, plan.formats());
  }

  @Override
  public Strategy strategy() {
    return strategy;
  }

  @Override
  public void step(KeySample traffic) {
    if (traffic.isEmpty()) {
      return;
    }
    newer.merge(traffic.summary());
    KeySummary recent = strategy.newSummary();
    recent.merge(older);
    recent.merge(newer);
    long now = System.currentTimeMillis();
    boolean turns = now - newerSince >= memoryMs / 2;
    if (turns) {
      older = newer;
      newer = strategy.newSummary();
      newerSince = now;
    }
    Plan plan = inKeyOrder(strategy, recent);
    Weight weight = strategy.weight();
    if (proposal == null
        || recent.skew(proposal, weight) > EVEN_ENOUGH * recent.skew(plan, weight)) {
      propose(plan);
    }
    if (turns) {
      prune();
    }
  }

  @Override
  public void close() {
    try (store) {
      offsets.close();
    }
  }

  /** A window that one task has closed is one that every sender has passed. */
  private void propose(Plan plan) {
    OffsetSnapshot now = offsets.readOrThrow();
    long latest =
        IntStream.range(0, now.tasks(source))
            .mapToObj(task -> now.entries(source, task, closedKey))
            .flatMapToLong(all -> all)
            .max()
            .orElse(0);
    long until = Math.max(closed, latest);
    store.propose(topic, plan, new Lease(shuffle(), Long.MIN_VALUE, until).toProvenance());
    proposal = plan;
    closed = until;
  }

  /** Senders learn that a window has closed before they can miss its version. */
  private void prune() {
    List<PlanLog.Entry> versions =
        store.read().map(plans -> plans.log().winners(topic)).orElse(List.of());
    if (versions.size() < 2 * PlanStore.VERSIONS_KEPT) {
      return;
    }
    propose(requireNonNull(proposal));
    String shuffle = shuffle();
    Set<Integer> over =
        versions.subList(0, versions.size() - PlanStore.VERSIONS_KEPT).stream()
            .filter(
                entry -> Lease.of(entry, shuffle).filter(lease -> lease.until() > closed).isEmpty())
            .map(entry -> entry.key().version())
            .collect(Collectors.toSet());
    store.delete(topic, over::contains);
  }

  private String shuffle() {
    return store.inspector().topicId(topic).toString();
  }
}
