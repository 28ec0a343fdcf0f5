package io.evenkeel.producer;

import io.evenkeel.internals.Resources;
import io.evenkeel.key.internals.Deserializers;
import io.evenkeel.plan.Plan;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a {@link TopicRoute} for each topic, and drops them all when the cluster's metadata or a
 * plan has changed. Between such changes a record costs one map look-up beside its routing, and
 * takes no lock.
 *
 * <p>Plans only move forward: a send that starts after any thread has placed by a version is never
 * placed by an earlier one, and a route is never made from a plan that was replaced meanwhile.
 */
final class Dispatcher implements AutoCloseable {
  /** The routes for one state of the metadata and of the plans. */
  private record Routes(Cluster cluster, int planChanges, Map<String, TopicRoute> byTopic) {
    /** A producer replaces its {@code Cluster} whenever anything in it changes. */
    @SuppressWarnings("ReferenceEquality")
    boolean areFor(Cluster cluster, int planChanges) {
      return this.cluster == cluster && this.planChanges == planChanges;
    }
  }

  private final Resources resources = new Resources();
  private final Map<String, Topic> topics = new ConcurrentHashMap<>();
  private final AtomicInteger planChanges = new AtomicInteger();
  private final PartitionerConfig config;
  private final Predicate<String> governed;
  private final Set<String> named;
  private final Deserializers deserializers;
  private final PartitionerMetrics metrics;
  private final PlanSource plans;
  private volatile Routes routes = new Routes(Cluster.empty(), -1, Map.of());

  /** Opens the source of plans, giving it what to run whenever one of them changes. */
  Dispatcher(PartitionerConfig config, Function<Runnable, PlanSource> source) {
    this.config = config;
    this.governed = config.governed();
    this.named = config.topics().orElse(Set.of());
    try {
      this.deserializers = resources.add(new Deserializers(config.originals()));
      this.metrics = resources.add(new PartitionerMetrics(config));
      this.plans = resources.add(source.apply(planChanges::incrementAndGet));
      named.forEach(name -> topics.put(name, new Topic(name)));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  PartitionerConfig config() {
    return config;
  }

  TopicRoute route(String topic, Cluster cluster) {
    Routes current = routes;
    TopicRoute route =
        current.areFor(cluster, planChanges.get()) ? current.byTopic.get(topic) : null;
    return route != null ? route : reroute(topic, cluster);
  }

  @Override
  public void close() {
    resources.close();
  }

  private TopicRoute reroute(String name, Cluster cluster) {
    int partitions = cluster.partitionsForTopic(name).size();
    if (partitions == 0) {
      throw new KafkaException("The producer knows of no partition of topic " + name + ".");
    }
    while (true) {
      int changes = planChanges.get();
      Routes current = routesFor(cluster, changes);
      Topic topic = topics.computeIfAbsent(name, Topic::new);
      // This may wait, so it holds no lock.
      PlanSource.Versioned plan = topic.plans == null ? null : topic.plans.current(partitions);
      synchronized (topic) {
        if (changes == planChanges.get()) {
          TopicRoute route =
              new TopicRoute(
                  name,
                  cluster,
                  plan == null ? null : topic.compile(plan),
                  config.ignoresKeys(),
                  topic.cursor);
          current.byTopic.put(name, route);
          return route;
        }
      }
    }
  }

  /** A producer leaves a topic out of its metadata once it is idle, and then we forget it too. */
  private synchronized Routes routesFor(Cluster cluster, int changes) {
    if (!routes.areFor(cluster, changes)) {
      // Asking both allows for a thread that comes with the metadata of a moment ago.
      List<Set<String>> inUse = List.of(named, cluster.topics(), routes.cluster.topics());
      for (String name : topics.keySet()) {
        if (inUse.stream().noneMatch(names -> names.contains(name))) {
          topics.computeIfPresent(
              name,
              (idle, topic) -> {
                topic.group.close();
                return null;
              });
        }
      }
      routes = new Routes(cluster, changes, new ConcurrentHashMap<>());
    }
    return routes;
  }

  /** What outlives a topic's routes. */
  private final class Topic {
    final StickyCursor cursor = new StickyCursor(config.batchSize());
    final PartitionerMetrics.Group group;
    final PlanSource.@Nullable OfTopic plans;
    private final PartitionCounters counters;
    private TopicRoute.@Nullable Governed compiled;

    Topic(String name) {
      PartitionerMetrics.Group group = metrics.topic(name);
      this.group = group;
      this.counters = new PartitionCounters(group::addRecordCount);
      this.plans = governed.test(name) ? Dispatcher.this.plans.open(name, group) : null;
      if (plans != null) {
        group.number(PartitionerMetric.SKEW, counters::skew);
        BypassCount bypassed = new BypassCount(config.clientId(), name, counters::total);
        group.number(PartitionerMetric.BYPASSED, now -> bypassed.get());
      } else {
        Dispatcher.this.plans.writesUngoverned(name, group);
      }
    }

    /** An unchanged plan keeps its router, and so its place in each spread key's rotation. */
    TopicRoute.Governed compile(PlanSource.Versioned next) {
      Plan plan = next.plan();
      compiled =
          compiled != null && compiled.router().plan().equals(plan)
              ? new TopicRoute.Governed(next.version(), compiled.router(), compiled.counters())
              : new TopicRoute.Governed(
                  next.version(),
                  plan.router(
                      deserializers
                          .decoding(plan.formats())
                          .withKeySerializer(config.keySerializer())),
                  counters.restart(plan.partitions(), System.currentTimeMillis()));
      return compiled;
    }
  }
}
