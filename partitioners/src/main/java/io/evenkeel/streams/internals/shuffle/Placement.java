package io.evenkeel.streams.internals.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.key.Formats;
import io.evenkeel.key.Key;
import io.evenkeel.key.RecordView;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.PlanException;
import io.evenkeel.plan.Router;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.Fatal;
import io.evenkeel.streams.internals.compat.PortablePartitioner;
import io.evenkeel.streams.internals.compat.TaskInternals;
import io.evenkeel.streams.internals.compat.TestDriver;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.jspecify.annotations.Nullable;

/** A plan applied to the typed records of a topology. Shared by all tasks and threads. */
public final class Placement<K> extends PortablePartitioner<Object, Object> {
  private final Plan plan;
  private final Serde<K> keys;
  private final Serializer<Object> serializer;
  private final Router router;

  private final boolean readsBytes;
  private final boolean dealsKeys;
  private final List<Optional<Set<Integer>>> answers;

  @SuppressWarnings("unchecked") // The DSL hands a sink's partitioner the keys of its serde.
  public Placement(Plan plan, Serde<K> keys) {
    this.plan = plan;
    this.keys = keys;
    this.serializer = (Serializer<Object>) keys.serializer();
    this.router = plan.router();

    this.readsBytes = KeyBytes.areReadBy(plan.keySpec()) || KeyBytes.areReadBy(plan.subKey());
    this.dealsKeys = plan.dealsInTurn();
    this.answers =
        IntStream.range(0, plan.partitions()).mapToObj(p -> Optional.of(Set.of(p))).toList();
  }

  /**
   * How the producer places the records of a shuffle that this task reads; empty if it has been
   * given a partitioner.
   */
  static Optional<Placement<?>> kafkaDefault(
      ProcessingContext context, OperatorSpec<?, ?> shuffle) {
    String setting = ProducerConfig.PARTITIONER_CLASS_CONFIG;
    if (Stream.of(setting, StreamsConfig.producerPrefix(setting))
        .anyMatch(context.appConfigs()::containsKey)) {
      return Optional.empty();
    }
    int partitions = new TaskInternals(context).partitionCount(shuffle.topic(context));
    return Optional.of(new Placement<>(Plan.kafkaDefault(partitions), shuffle.keys()));
  }

  public Plan plan() {
    return plan;
  }

  public Serde<K> keys() {
    return keys;
  }

  /**
   * Tells this plan from others. It is stored, and so rests on the plan's JSON staying as it is.
   */
  long fingerprint() {
    return UUID.nameUUIDFromBytes(plan.toJson().getBytes(UTF_8)).getMostSignificantBits();
  }

  /** Whether equal keys lie on the same single partition under both. */
  public boolean isCoPartitionedWith(Placement<K> other) {
    return plan.keepsKeysWhole()
        && other.plan.keepsKeysWhole()
        && plan.placesAlike(other.plan)
        && (!readsBytes || serializer.getClass() == other.serializer.getClass());
  }

  /** The plan's columns in this record. */
  public Key read(
      String topic, @Nullable Object key, @Nullable Object value, @Nullable Headers headers) {
    return router.keyOf(new RecordView(topic, key, bytes(topic, key), value, null, headers));
  }

  public int partition(
      String topic, @Nullable Object key, @Nullable Object value, @Nullable Headers headers) {
    return router.partition(new RecordView(topic, key, bytes(topic, key), value, null, headers));
  }

  /** Every partition that the plan may give this record. */
  List<Integer> partitionsOf(
      String topic, @Nullable Object key, @Nullable Object value, @Nullable Headers headers) {
    // A sub-key picks one of a key's partitions; only a dealt key has a choice.
    boolean dealt = dealsKeys || (key == null && router.isKeyless(null));
    return dealt
        ? router.partitionsOf(read(topic, key, value, headers))
        : List.of(partition(topic, key, value, headers));
  }

  /** A partitioner that reads the plan's columns from what the function makes of a record. */
  public <V> PortablePartitioner<K, V> by(KeyValueMapper<? super K, ? super V, ?> columns) {
    if (readsBytes) {
      throw new IllegalArgumentException(
          "This plan reads the serialized key, so derived columns would have no effect; use a"
              + " plan whose key spec names them.");
    }
    // What the function returns is no record key, and so is in no format.
    Placement<K> derived =
        new Placement<>(plan.withFormats(new Formats(null, plan.formats().value())), keys);
    return new PortablePartitioner<>() {
      @Override
      public Optional<Set<Integer>> choose(
          String topic, @Nullable K key, @Nullable V value, @Nullable Headers headers, int count) {
        return derived.choose(topic, columns.apply(key, value), value, headers, count);
      }
    };
  }

  /** Whether the plan spreads this record's key, in turn or by a sub-key. */
  public boolean spreads(String topic, Object key, @Nullable Object value, Headers headers) {
    return router.partitionsOf(read(topic, key, value, headers)).size() > 1;
  }

  @Override
  public Optional<Set<Integer>> choose(
      String topic,
      @Nullable Object key,
      @Nullable Object value,
      @Nullable Headers headers,
      int count) {
    int partition = key instanceof Addressed addressed ? addressed.partition() : Addressed.ANY;
    if (partition == Addressed.ANY) {
      partition = partition(topic, Addressed.unwrap(key), value, headers);
    }
    if (count < answers.size()) {
      // TopologyTestDriver gives every topic one partition.
      if (count == 1 && TestDriver.isCaller()) {
        return answers.get(0);
      }
      try {
        plan.requireFits(topic, count);
      } catch (PlanException tooFew) {
        throw Fatal.error(tooFew);
      }
    }
    return answers.get(partition);
  }

  private byte @Nullable [] bytes(String topic, @Nullable Object key) {
    return key == null || !(readsBytes || KeyBytes.decide(plan.formats(), key))
        ? null
        : KeyBytes.hashed(serializer, topic, key);
  }
}
