package io.evenkeel.producer;

import io.evenkeel.internals.Resources;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.internals.Deserializers;
import io.evenkeel.plan.Plan;
import io.evenkeel.producer.TopicRoute.Governed;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * What both partitioners do, given where their plans come from: keeps a {@link TopicRoute} for each
 * topic, and makes a new one when the cluster's metadata or a plan has changed.
 *
 * <p>Between such changes a record costs one map look-up beside its routing, and takes no lock.
 */
final class Dispatcher implements AutoCloseable {
  private static final int NONE = -1;

  private final Resources resources = new Resources();
  private final Map<String, Topic> topics = new ConcurrentHashMap<>();
  private final AtomicInteger planChanges = new AtomicInteger();
  private final GovernedTopics governed;
  private final int batchSize;
  private final boolean ignoresKeys;
  private final Decoding decoding;
  private final PartitionerMetrics metrics;
  private final PlanSource plans;

  /** The partition that the calling thread's record was just given, if it will be asked again. */
  @SuppressWarnings("ThreadLocalUsage") // A thread may send through several producers.
  private final ThreadLocal<int[]> repeated = ThreadLocal.withInitial(() -> new int[] {NONE});

  /** Spares newer clients the look-up above. A thread need only see its own write. */
  private boolean clientRepeats;

  /** Opens the source of plans, giving it what to run whenever one of them changes. */
  Dispatcher(PartitionerConfig config, Function<Runnable, PlanSource> source) {
    this.governed = new GovernedTopics(config);
    this.batchSize = config.batchSize();
    this.ignoresKeys = config.ignoresKeys();
    try {
      this.decoding =
          resources
              .add(new Deserializers(config.originals()))
              .decoding()
              .withKeySerializer(config.keySerializer());
      this.metrics = resources.add(new PartitionerMetrics(config));
      this.plans = resources.add(source.apply(planChanges::incrementAndGet));
      governed.named().forEach(this::topic);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  int partition(
      String topic,
      @Nullable Object key,
      byte @Nullable [] keyBytes,
      @Nullable Object value,
      byte @Nullable [] valueBytes,
      Cluster cluster) {
    int previous = clientRepeats ? takeRepeated() : NONE;
    TopicRoute route = topic(topic).route(cluster);
    return previous == NONE
        ? route.partition(key, keyBytes, value, valueBytes)
        : route.partitionAgain(previous, key, keyBytes, value, valueBytes);
  }

  /**
   * Clients before 4.0 ask twice about a record that opens a batch, and call this in between. They
   * also call it for a record that names its own partition, and then do not ask; so it is a hint.
   */
  void onNewBatch(int partition) {
    clientRepeats = true;
    repeated.get()[0] = partition;
  }

  @Override
  public void close() {
    resources.close();
  }

  private int takeRepeated() {
    int[] slot = repeated.get();
    int partition = slot[0];
    slot[0] = NONE;
    return partition;
  }

  private Topic topic(String name) {
    Topic topic = topics.get(name);
    return topic != null ? topic : topics.computeIfAbsent(name, Topic::new);
  }

  /** What outlives a topic's routes. */
  private final class Topic {
    private final String name;
    private final StickyCursor cursor = new StickyCursor(batchSize);
    private final @Nullable PartitionCounters traffic;
    private volatile @Nullable TopicRoute route;
    private @Nullable Governed compiled;

    Topic(String name) {
      this.name = name;
      this.traffic = governed.includes(name) ? measure(name) : null;
    }

    TopicRoute route(Cluster cluster) {
      // Read before the plan is, so that a route made during a change is made again.
      int changes = planChanges.get();
      TopicRoute current = route;
      return current != null && current.isFor(cluster, changes)
          ? current
          : reroute(cluster, changes);
    }

    private TopicRoute reroute(Cluster cluster, int changes) {
      int partitions = cluster.partitionsForTopic(name).size();
      if (partitions == 0) {
        throw new KafkaException("The producer knows of no partition of topic " + name + ".");
      }
      Governed plan = traffic == null ? null : compile(plans.plan(name, partitions), traffic);
      TopicRoute next = new TopicRoute(name, cluster, changes, plan, ignoresKeys, cursor);
      route = next;
      return next;
    }

    /** An unchanged plan keeps its router, and so its place in each spread key's rotation. */
    private synchronized Governed compile(Plan plan, PartitionCounters traffic) {
      if (compiled == null || !compiled.plan().equals(plan)) {
        compiled =
            new Governed(
                plan,
                plan.router(decoding),
                KeyReader.of(plan.keySpec(), decoding),
                traffic.restart(plan.partitions(), System.currentTimeMillis()));
      }
      return compiled;
    }
  }

  private PartitionCounters measure(String topic) {
    PartitionCounters traffic =
        new PartitionCounters(
            (counter, partition) ->
                metrics
                    .partition(topic, partition)
                    .number(PartitionerMetric.RECORDS, now -> counter.doubleValue()));
    PartitionerMetrics.Group group = metrics.topic(topic);
    group.number(PartitionerMetric.SKEW, traffic::skew);
    plans.addMetrics(topic, group);
    return traffic;
  }
}
