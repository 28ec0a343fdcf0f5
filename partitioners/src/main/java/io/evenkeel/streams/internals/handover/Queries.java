package io.evenkeel.streams.internals.handover;

import static java.util.Objects.requireNonNull;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.InstanceConfig;
import io.evenkeel.streams.internals.compat.PortablePartitioner;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyQueryMetadata;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.jspecify.annotations.Nullable;

/**
 * Interactive queries of the stores behind a balanced shuffle.
 *
 * <p>A key's entry is deleted as it is sent, so one that is found is the true one. That none is
 * found means something only once the key's last move has brought all its state, and while no later
 * one has begun.
 */
public final class Queries<K> {
  /** How long an instance that runs no receiving task goes by the plan that it has read. */
  private static final long REREAD_AFTER_MS = 1000;

  private static final String ISOLATION = "default.interactive.query.isolation.level";

  private final OperatorSpec<K, ?> spec;
  private final String ledger;
  private final Map<Integer, Migration> tasks = new ConcurrentHashMap<>();

  private volatile boolean readsCommitted;

  // Guarded by this.
  private Optional<History> read = Optional.empty();
  private long readAt;

  Queries(OperatorSpec<K, ?> spec, String ledger) {
    this.spec = spec;
    this.ledger = ledger;
  }

  public KeyQueryMetadata metadata(KafkaStreams streams, K key) {
    int owner = ownerOf(streams, key);
    return streams.queryMetadataForKey(
        ledger,
        key,
        new PortablePartitioner<K, Object>() {
          @Override
          public Optional<Set<Integer>> choose(
              String topic,
              @Nullable K same,
              @Nullable Object value,
              @Nullable Headers headers,
              int count) {
            return Optional.of(Set.of(owner));
          }
        });
  }

  @SuppressWarnings(
      "TypeParameterUnusedInFormals") // As in Streams, the caller knows a store's types.
  public <A> @Nullable A get(KafkaStreams streams, String store, K key) {
    if (readsCommitted) {
      throw new IllegalStateException(
          "A query would miss the state that has just come to its task. Leave %s at its default."
              .formatted(ISOLATION));
    }
    int owner = ownerOf(streams, key);
    Migration task = tasks.get(owner);
    if (task == null) {
      throw retry("belongs to task %d, which is not running here".formatted(owner));
    }
    Ownership before = task.ownership();
    int version = before.history().latest();
    A value =
        streams
            .store(
                StoreQueryParameters.fromNameAndType(
                        store, QueryableStoreTypes.<K, A>keyValueStore())
                    .withPartition(owner))
            .get(key);
    if (tasks.get(owner) != task
        || task.ownership().history().latest() != version
        || before.history().owner(version, key) != owner
        || (value == null && !before.hasReceived(key))) {
      throw retry("is on its way to another task");
    }
    return value;
  }

  /** Offers a task's stores to queries, until the result is closed. */
  AutoCloseable register(int task, Migration migration, Map<String, Object> config) {
    readsCommitted = "read_committed".equalsIgnoreCase(String.valueOf(config.get(ISOLATION)));
    tasks.put(task, migration);
    return () -> tasks.remove(task, migration);
  }

  private int ownerOf(KafkaStreams streams, K key) {
    History history =
        tasks.values().stream()
            .map(task -> task.ownership().history())
            .max(Comparator.comparingInt(History::latest))
            .or(() -> fromPlanTopic(streams))
            .orElseThrow(() -> retry("has no owner until the application has started"));
    return history.owner(
        history.latest(), requireNonNull(key, "A record with no key has no state."));
  }

  private synchronized Optional<History> fromPlanTopic(KafkaStreams streams) {
    if (System.currentTimeMillis() - readAt > REREAD_AFTER_MS) {
      Map<String, Object> config = InstanceConfig.of(streams);
      String topic =
          spec.topicOf().apply(String.valueOf(config.get(StreamsConfig.APPLICATION_ID_CONFIG)));
      read = Versions.read(ClientSettings.from(config), topic, spec.keys());
      readAt = System.currentTimeMillis();
    }
    return read;
  }

  private InvalidStateStoreException retry(String reason) {
    return new InvalidStateStoreException(
        "In %s, the key %s. Ask for its owner again, and retry.".formatted(spec.name(), reason));
  }
}
