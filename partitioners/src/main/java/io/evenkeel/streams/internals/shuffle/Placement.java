package io.evenkeel.streams.internals.shuffle;

import static java.util.stream.Collectors.toUnmodifiableSet;

import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyReader;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import io.evenkeel.plan.Rule;
import io.evenkeel.streams.internals.compat.PortablePartitioner;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.jspecify.annotations.Nullable;

/** A plan applied to the typed records of a topology. Shared by all tasks and threads. */
public final class Placement<K> extends PortablePartitioner<Object, Object> {
  private final Plan plan;
  private final Serde<K> keys;
  private final Serializer<Object> serializer;
  private final Router router;
  private final KeyReader reader;
  private final boolean readsBytes;
  private final boolean dealsKeys;
  private final List<Optional<Set<Integer>>> answers;

  @SuppressWarnings("unchecked") // The DSL hands a sink's partitioner the keys of its serde.
  public Placement(Plan plan, Serde<K> keys) {
    this.plan = plan;
    this.keys = keys;
    this.serializer = (Serializer<Object>) keys.serializer();
    this.router = plan.router();
    this.reader = KeyReader.of(plan.keySpec(), Decoding.NONE);
    this.readsBytes = KeyBytes.areReadBy(plan.keySpec()) || KeyBytes.areReadBy(plan.subKey());
    this.dealsKeys =
        plan.subKey() == null && plan.rules().stream().anyMatch(r -> r.kind() == Rule.Kind.SPREAD);
    this.answers = everyPartition().mapToObj(p -> Optional.of(Set.of(p))).toList();
  }

  public Plan plan() {
    return plan;
  }

  public Serde<K> keys() {
    return keys;
  }

  /** Whether equal keys lie on the same single partition under both. */
  public boolean isCoPartitionedWith(Placement<K> other) {
    return plan.keepsKeysWhole()
        && other.plan.keepsKeysWhole()
        && plan.placesAlike(other.plan)
        && (!readsBytes || serializer.getClass() == other.serializer.getClass());
  }

  /** The plan's columns in this record. */
  public Key read(String topic, @Nullable Object key, @Nullable Object value) {
    return reader.read(topic, key, bytes(topic, key), value, null);
  }

  public int partition(String topic, @Nullable Object key, @Nullable Object value) {
    return router.partition(topic, key, bytes(topic, key), value, null);
  }

  /** Every partition that the plan may give this record. */
  List<Integer> partitionsOf(String topic, @Nullable Object key, @Nullable Object value) {
    // A sub-key picks one of a key's partitions; only a dealt key has a choice.
    boolean dealt = dealsKeys || (key == null && router.isKeyless(null));
    return dealt
        ? router.partitionsOf(read(topic, key, value))
        : List.of(partition(topic, key, value));
  }

  /** A partitioner that reads the plan's columns from what the function makes of a record. */
  public <V> PortablePartitioner<K, V> by(KeyValueMapper<? super K, ? super V, ?> columns) {
    if (readsBytes) {
      throw new IllegalArgumentException(
          "This plan reads the serialized key, so derived columns would have no effect; use a"
              + " plan whose key spec names them.");
    }
    return new PortablePartitioner<>() {
      @Override
      public Optional<Set<Integer>> choose(
          String topic, @Nullable K key, @Nullable V value, int count) {
        return Placement.this.choose(topic, columns.apply(key, value), value, count);
      }
    };
  }

  /** Whether the plan spreads this record's key, in turn or by a sub-key. */
  public boolean spreads(String topic, Object key, @Nullable Object value) {
    return router.partitionsOf(read(topic, key, value)).size() > 1;
  }

  @Override
  public Optional<Set<Integer>> choose(
      String topic, @Nullable Object key, @Nullable Object value, int count) {
    int partition = key instanceof Addressed addressed ? addressed.partition() : Addressed.ANY;
    if (partition == Addressed.ANY) {
      partition = partition(topic, Addressed.unwrap(key), value);
    }
    // TopologyTestDriver gives every topic one partition.
    if (count == 1) {
      return answers.get(0);
    }
    if (count < answers.size()) {
      plan.requireFits(topic, count);
    }
    return partition == Addressed.ALL
        ? Optional.of(everyPartition().boxed().collect(toUnmodifiableSet()))
        : answers.get(partition);
  }

  private byte @Nullable [] bytes(String topic, @Nullable Object key) {
    return key == null || !readsBytes ? null : KeyBytes.hashed(serializer, topic, key);
  }

  private IntStream everyPartition() {
    return IntStream.range(0, plan.partitions());
  }
}
