package io.evenkeel.streams.internals.handover;

import static java.util.Objects.requireNonNull;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.RefCounted;
import io.evenkeel.internals.Resources;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.internals.DefaultSerdes;
import io.evenkeel.streams.internals.Guarantee;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.CommitHook;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.compat.Fatal;
import io.evenkeel.streams.internals.compat.PortablePartitioner;
import io.evenkeel.streams.internals.compat.RawStore;
import io.evenkeel.streams.internals.compat.TestDriver;
import io.evenkeel.streams.internals.handover.Message.Outgoing;
import io.evenkeel.streams.internals.time.Dataflow;
import io.evenkeel.streams.internals.traffic.Coordinator;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.Footprint;
import io.evenkeel.topic.internals.PlanStore;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/**
 * One use of {@code balance}: its place in the topology, and what its tasks share.
 *
 * <pre>
 * sender ──▶ N ──▶ receiver ──▶ the user's steps
 *    │       ▲────────┘ state, forwarded records and progress
 *    └─────▶ N-traffic ──▶ coordinator ──▶ plan topic ──▶ every task
 * </pre>
 */
public final class Balance<K, V> {

  private static final int TRIAL_PARTITIONS = 1024;

  private final OperatorSpec<K, V> spec;
  private final IntFunction<Strategy> strategies;
  private final @Nullable Integer partitions;
  private final DefaultSerdes defaults;
  private final Map<String, StoreBuilder<?>> stores = new TreeMap<>();
  private final Set<String> outputs = new TreeSet<>();
  private final RefCounted<Object, Versions> instances = new RefCounted<>();
  private final Queries<K> queries;

  /**
   * Adds nothing to the topology yet.
   *
   * @param partitions null to take the input's number
   */
  public Balance(
      KStream<K, V> stream,
      OperatorSpec<K, V> spec,
      IntFunction<Strategy> strategies,
      @Nullable Integer partitions) {
    this.spec = spec;
    this.strategies = strategies;
    this.partitions = partitions;
    this.defaults = DslInternals.defaults(stream);
    this.queries = new Queries<>(spec, ledger());
    // A strategy that cannot be followed is refused now, before its size is known.
    firstPlan(Objects.requireNonNullElse(partitions, TRIAL_PARTITIONS));
  }

  /** Adds the shuffle, and returns the records as its receivers deliver them. */
  @SuppressWarnings("unchecked") // A receiver gives each named child its own types.
  public KStream<K, V> addTo(KStream<K, V> stream) {
    String shuffle = spec.name() + "-repartition";

    stream
        .process(() -> new BalanceSender<>(this), Named.as(sender()))
        .to(shuffle, sink(node("sink")));
    Coordinator.addTo(stream, spec, this::strategy, context -> new BalancePlanner(this, context));

    Consumed<byte[], byte[]> source =
        Consumed.with(Serdes.ByteArray(), Serdes.ByteArray())
            .withTimestampExtractor(Balance::timeOf)
            .withName(node("source"));
    KStream<?, ?> received =
        DslInternals.internalTopic(stream, shuffle, partitions, source)
            .process(new Receivers(), Named.as(receiver()));
    // With a named topic, Streams would see a cycle, and could not work out the topic's size.
    ((KStream<byte[], Outgoing>) received)
        .to((key, value, from) -> value.topic(), sink(loopSink()));
    return DslInternals.withSerdes(
        ((KStream<byte[], byte[]>) received)
            .process(() -> new Delivery<>(spec), Named.as(delivery())),
        spec);
  }

  /** Has a store's entries follow their keys, and returns its name. */
  public String move(StoreBuilder<?> store) {
    if (!RawStore.fits(store)) {
      throw new IllegalArgumentException(
          "Store %s cannot follow its keys, as only plain and timestamped key-value stores can. For windows, sessions or versions, use repartition with a pinned plan."
              .formatted(store.name()));
    } else if (!store.loggingEnabled()) {
      throw new IllegalArgumentException(
          "Store %s has no changelog, so a crash during a move could lose or repeat its entries. Leave logging on."
              .formatted(store.name()));
    }
    stores.putIfAbsent(store.name(), store);
    return store.name();
  }

  /** Notes a topic that each task writes its own partition of. */
  public void writeInPlace(String topic) {
    outputs.add(topic);
  }

  public Queries<K> queries() {
    return queries;
  }

  public Set<String> stores() {
    return stores.keySet();
  }

  OperatorSpec<K, V> spec() {
    return spec;
  }

  Set<String> outputs() {
    return outputs;
  }

  /** Whether the topic takes its size from the input. */
  boolean isElastic() {
    return partitions == null;
  }

  Strategy strategy(int count) {
    return strategies.apply(Objects.requireNonNullElse(partitions, count));
  }

  /** What every task does first. Returns false under the test driver, where nothing moves. */
  boolean start(ProcessingContext context) {
    defaults.bind(context);
    if (TestDriver.isCaller()) {
      return false;
    } else if (!stores.isEmpty() && !Guarantee.isExactlyOnce(context.appConfigs())) {
      throw Fatal.error(
          "The balanced shuffle %s moves state, which only a transaction can do without loss. Set processing.guarantee=exactly_once_v2."
              .formatted(spec.name()));
    }
    return true;
  }

  /**
   * The versions on this task's instance, until the task has added them to the resources that it
   * closes.
   */
  Versions versions(ProcessingContext context, Resources owner) {
    Object instance = context.metrics();
    String topic = spec.topic(context);
    Versions versions =
        instances.acquire(
            instance,
            () ->
                Versions.follow(
                    ClientSettings.from(context.appConfigs()),
                    topic,
                    spec.keys(),
                    store -> beginIfNew(store, context)));
    owner.add(
        () -> {
          if (instances.release(instance)) {
            versions.close();
          }
        });
    return versions;
  }

  String sender() {
    return node("send");
  }

  String receiver() {
    return spec.name() + Dataflow.BALANCE;
  }

  String loopSink() {
    return node("forward");
  }

  String delivery() {
    return node("deliver");
  }

  String ledger() {
    return node("moves");
  }

  String hook() {
    return node("moves-commit");
  }

  private String node(String role) {
    return spec.name() + "-" + role;
  }

  /**
   * An application is new if its plan is, or if it was reset: it has another topic, and no state.
   */
  private void beginIfNew(PlanStore store, ProcessingContext context) {
    String topic = spec.topic(context);
    int last = store.active(topic).map(PlanVersion::version).orElse(0);
    Footprint now = new Surroundings(this, context).footprint(store.inspector());
    if (last == 0
        || (store.footprint(topic).filter(known -> known.topicId().equals(now.topicId())).isEmpty()
            && !store
                .inspector()
                .wasEverWritten(Surroundings.changelog(now.application(), ledger())))) {
      store.publish(topic, last + 1, firstPlan(now.partitions()), now.toFirstProvenance());
    }
  }

  /** Ranges need records, so they start from Kafka's default. */
  private Plan firstPlan(int count) {
    Strategy strategy = strategy(count);
    if (strategy.partitions() != count) {
      throw new IllegalArgumentException(
          "Asked for a strategy over %d partitions, the function gave one over %d."
              .formatted(count, strategy.partitions()));
    }
    Plan worst =
        Plan.hash(KeyHash.SQL, strategy.keySpec(), 2).withSubKey(strategy.subKey().orElse(null));
    Footprint.requireFollowable(worst);
    if (strategy.hotKeys() == HotKeys.SPREAD
        && !strategy.subKey().map(KeySpec::readsKeyOnly).orElse(false)) {
      throw new PlanException(
          "A balanced shuffle keeps each key in order, so it cannot spread one. Keep hot keys whole, or isolate them.");
    }
    Plan first = strategy.isRange() ? Plan.kafkaDefault(count) : strategy.plan();
    Footprint.requireFollowable(first);
    return first;
  }

  /** Control messages carry the wall clock, which must not become the stream time of a replay. */
  private static long timeOf(ConsumerRecord<Object, Object> record, long partitionTime) {
    return Message.isData((byte[]) record.value())
        ? record.timestamp()
        : Math.max(0, partitionTime);
  }

  private static Produced<byte[], Outgoing> sink(String name) {
    Serde<Outgoing> values =
        Serdes.serdeFrom(
            (topic, outgoing) -> outgoing.message().value(),
            (topic, bytes) -> {
              throw new UnsupportedOperationException("Only a sink has this serde.");
            });
    return Produced.with(Serdes.ByteArray(), values, new AsAddressed()).withName(name);
  }

  private static final class AsAddressed extends PortablePartitioner<byte[], Outgoing> {
    @Override
    public Optional<Set<Integer>> choose(
        String topic,
        byte @Nullable [] key,
        @Nullable Outgoing value,
        @Nullable Headers headers,
        int count) {
      return Optional.of(Set.of(requireNonNull(value).partition()));
    }
  }

  /** Streams asks for the stores when it builds, after the user's steps have named theirs. */
  private final class Receivers implements ProcessorSupplier<byte[], byte[], Object, Object> {

    @Override
    public Set<StoreBuilder<?>> stores() {
      Set<StoreBuilder<?>> all = new HashSet<>(stores.values());
      all.add(
          Stores.keyValueStoreBuilder(
              Stores.persistentKeyValueStore(ledger()), Serdes.Bytes(), Serdes.ByteArray()));
      all.add(CommitHook.builder(hook()));
      return all;
    }

    @Override
    public Processor<byte[], byte[], Object, Object> get() {
      return new BalanceReceiver<>(Balance.this);
    }
  }
}
