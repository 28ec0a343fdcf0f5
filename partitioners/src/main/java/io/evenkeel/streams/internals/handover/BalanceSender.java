package io.evenkeel.streams.internals.handover;

import static java.util.Objects.requireNonNull;

import io.evenkeel.internals.Resources;
import io.evenkeel.streams.internals.compat.Fatal;
import io.evenkeel.streams.internals.compat.TaskInternals;
import io.evenkeel.streams.internals.handover.Message.Kind;
import io.evenkeel.streams.internals.time.Entry;
import io.evenkeel.streams.internals.time.Ticker;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * The side of a balanced shuffle before its topic. It places records by the latest version, marks
 * each change, and samples its traffic. It keeps no store, so that its input can gain partitions.
 */
@SuppressWarnings("NullAway.Init")
final class BalanceSender<K, V> extends ContextualProcessor<K, V, Object, Object> {
  private final Balance<K, V> balance;
  private final Resources resources = new Resources();
  private final String sink;
  private final String versionKey;

  private String topic;
  private Serializer<K> keys;
  private Serializer<V> values;
  private int id;

  /** Null under the test driver, as are the fields after it. */
  private @Nullable Versions versions;

  private TaskInternals task;
  private Ticker ticker;
  private TrafficSampler<K, V> sampler;
  private long intervalMs;

  /** The history that has been marked; null until the first mark. */
  private @Nullable History history;

  BalanceSender(Balance<K, V> balance) {
    this.balance = balance;
    this.sink = balance.sendSink();
    this.versionKey = Entry.VERSION.of(balance.sender());
  }

  @Override
  public void init(ProcessorContext<Object, Object> context) {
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
      // A sender never goes back to an earlier version.
      versions.await((int) task.get(versionKey, 0));
      sampler = new TrafficSampler<>(balance, context, task.siblings());
      intervalMs = Balance.interval(context).toMillis();
      ticker = new Ticker(context, this::tick);
      ticker.within(intervalMs);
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
      partition = latest.owner(version, key);
      sampler.offer(record);
    }
    Message message =
        new Message(
            Kind.RECORD, id, version, keyBytes, valueBytes, record.timestamp(), record.headers());
    context().forward(message.to(topic, partition, 0), sink);
  }

  @Override
  public void close() {
    resources.close();
  }

  private void tick(long now) {
    ticker.within(intervalMs);
    // Only a commit with offsets is refused to a task that has lost its partitions.
    if (task.commitsEveryInput()) {
      follow(requireNonNull(versions).history());
      for (byte[] chunk : sampler.report()) {
        context().forward(new Record<>(id, chunk, now), balance.trafficSink());
        context().commit();
      }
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
          .forward(
              Message.control(Kind.MARK, id, latest.latest(), null).to(topic, partition, now),
              sink);
    }
    task.put(versionKey, latest.latest());
    sampler.planFor(latest.plan().partitions());
    context().commit();
  }
}
