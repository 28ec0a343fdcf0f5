package io.evenkeel.streams.internals.handover;

import static java.util.Objects.requireNonNull;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.internals.Resources;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.internals.compat.Fatal;
import io.evenkeel.streams.internals.compat.TaskInternals;
import io.evenkeel.streams.internals.handover.Message.Kind;
import io.evenkeel.streams.internals.shuffle.Placement;
import io.evenkeel.streams.internals.time.Entry;
import io.evenkeel.streams.internals.time.Ticker;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * The side of a balanced shuffle before its topic. It places records by the latest version, and
 * marks each change. It keeps no store, so that its input can gain partitions.
 */
@SuppressWarnings("NullAway.Init")
final class BalanceSender<K, V> extends ContextualProcessor<K, V, byte[], Message.Outgoing> {
  private final Balance<K, V> balance;
  private final Resources resources = new Resources();

  private final String versionKey;

  private String topic;
  private Serializer<K> keys;
  private Serializer<V> values;
  private int id;

  /** Null under the test driver, as are the fields after it. */
  private @Nullable Versions versions;

  /**
   * Reads keys as the strategy does while the plan still takes any bytes, so that a wrong key spec
   * shows at once.
   */
  private @Nullable Placement<K> columns;

  private TaskInternals task;
  private Ticker ticker;

  /** The history that has been marked; null until the first mark. */
  private @Nullable History history;

  BalanceSender(Balance<K, V> balance) {
    this.balance = balance;

    this.versionKey = Entry.VERSION.of(balance.sender());
  }

  @Override
  public void init(ProcessorContext<byte[], Message.Outgoing> context) {
    super.init(context);
    boolean live = balance.start(context);
    topic = balance.spec().topic(context);
    keys = balance.spec().keys().serializer();
    values = balance.spec().valueSerde(context).serializer();
    id = context.taskId().partition();
    history = null;
    if (live) {
      task = new TaskInternals(context);
      versions = balance.versions(context, resources);
      Strategy strategy = balance.strategy(versions.history().partitions());
      columns =
          strategy.keySpec().equals(KeySpec.SERIALIZED_KEY)
              ? null
              : new Placement<>(
                  Plan.hash(KeyHash.SQL, strategy.keySpec(), 1).withFormats(strategy.formats()),
                  balance.spec().keys());
      // A sender never goes back to an earlier version.
      versions.await((int) task.get(versionKey, 0));

      ticker = resources.add(new Ticker(context, this::tick));
      ticker.within(Ticker.LOOK_MS);
    }
  }

  @Override
  public void process(Record<K, V> record) {
    K key = record.key();
    V value = record.value();
    byte[] keyBytes = key == null ? null : keys.serialize(topic, record.headers(), key);
    byte[] valueBytes = value == null ? null : values.serialize(topic, record.headers(), value);
    int version = 1;
    int partition = 0;
    if (versions != null) {
      History latest = follow(versions.history());
      version = latest.latest();
      partition = latest.place(key);
      if (columns != null && latest.plan().keySpec().equals(KeySpec.SERIALIZED_KEY)) {
        columns.read(topic, key, null, null);
      }
    }
    Message message =
        new Message(
            Kind.RECORD, id, version, keyBytes, valueBytes, record.timestamp(), record.headers());
    context().forward(message.to(topic, partition, 0));
  }

  @Override
  public void close() {
    resources.close();
  }

  private void tick(long now) {
    ticker.within(Ticker.RELAXED_MS);
    // Only a commit with offsets is refused to a task that has lost its partitions.
    if (task.commitsEveryInput()) {
      follow(requireNonNull(versions).history());
    }
  }

  private History follow(History latest) {
    if (latest != history) {
      if (history == null || latest.latest() != history.latest()) {
        Fatal.run(() -> mark(latest));
      }
      history = latest;
    }
    return latest;
  }

  private void mark(History latest) {
    task.expectPartitions(topic, latest.partitions());
    long now = context().currentSystemTimeMs();
    for (int partition = 0; partition < latest.partitions(); partition++) {
      context()
          .forward(Message.control(Kind.MARK, id, latest.latest(), null).to(topic, partition, now));
    }
    task.put(versionKey, latest.latest());

    context().commit();
  }
}
