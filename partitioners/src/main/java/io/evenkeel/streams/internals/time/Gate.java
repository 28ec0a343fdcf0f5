package io.evenkeel.streams.internals.time;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.evenkeel.streams.internals.Codec;
import io.evenkeel.streams.internals.DefaultSerdes;
import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.OperatorMetrics;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.CommitHook;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.compat.FlushOrder;
import io.evenkeel.streams.internals.compat.TaskInternals;
import io.evenkeel.streams.internals.compat.TestDriver;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/**
 * The receiving side of event time. It holds back the records that would overtake a slower sender,
 * until its {@link GateGroup} releases them, and lets the rest through at once.
 */
@SuppressWarnings("NullAway.Init")
public final class Gate<K, V> extends ContextualFixedKeyProcessor<K, V, V> {
  private static final String STORE = "-held";

  /** Records are deleted within seconds, so let compaction get at them as soon as it can. */
  private static final Map<String, String> CHANGELOG =
      Map.of(TopicConfig.SEGMENT_BYTES_CONFIG, String.valueOf(50 << 20));

  private final OperatorSpec<K, V> spec;
  private final Alignment alignment;
  private final DefaultSerdes defaults;
  private final String name;
  private final Map<Entry, String> entries = new EnumMap<>(Entry.class);
  private final Frame scratch = Frame.create();

  /** Null while nothing behind this gate needs time. */
  private @Nullable GateGroup group;

  private TaskInternals task;
  private HeldRecords held;
  private String topic;
  private Codec<K> keys;
  private Codec<V> values;
  private OperatorMetrics metrics;
  private LongUnaryOperator limit;
  private long latest;
  private long count;

  private Gate(OperatorSpec<K, V> spec, Alignment alignment, DefaultSerdes defaults) {
    this.spec = spec;
    this.alignment = alignment;
    this.defaults = defaults;
    this.name = spec.name() + Dataflow.GATE;
  }

  /** For a stream that comes from the {@link SenderClock} of this name. */
  public static <K, V> KStream<K, V> addTo(
      KStream<K, V> stream, OperatorSpec<K, V> spec, Alignment alignment) {
    DefaultSerdes defaults = DslInternals.defaults(stream);
    KStream<K, V> aligned =
        stream.processValues(
            new FixedKeyProcessorSupplier<K, V, V>() {
              @Override
              public Set<StoreBuilder<?>> stores() {
                return alignment.waits() ? Gate.stores(spec, alignment) : Set.of();
              }

              @Override
              public FixedKeyProcessor<K, V, V> get() {
                return new Gate<>(spec, alignment, defaults);
              }
            },
            Named.as(spec.name() + Dataflow.GATE));
    return DslInternals.withSerdes(aligned, spec);
  }

  /** Keeps a stream that is not shuffled in step with the shuffles that reach its task. */
  public static <K, V> KStream<K, V> addLocally(
      KStream<K, V> stream, OperatorSpec<K, V> spec, Alignment alignment) {
    return addTo(SenderClock.addTo(stream, spec, alignment), spec, alignment);
  }

  private static Set<StoreBuilder<?>> stores(OperatorSpec<?, ?> spec, Alignment alignment) {
    return Set.of(
        Stores.keyValueStoreBuilder(
                Stores.persistentKeyValueStore(spec.name() + STORE),
                Serdes.Bytes(),
                Serdes.ByteArray())
            .withLoggingEnabled(new HashMap<>(CHANGELOG)),
        CommitHook.builder(hookName(spec, alignment)));
  }

  private static String hookName(OperatorSpec<?, ?> spec, Alignment alignment) {
    return spec.name() + STORE + (alignment.isExact() ? "-in-order" : Dataflow.BY_WINDOW);
  }

  @Override
  public void init(FixedKeyProcessorContext<K, V> context) {
    super.init(context);
    defaults.bind(context);
    if (!alignment.waits() || TestDriver.isCaller()) {
      return;
    }
    Stream.of(Entry.values()).forEach(entry -> entries.put(entry, entry.of(name)));
    task = new TaskInternals(context);
    topic = spec.topic(context);
    keys = spec.keyCodec(context);
    values = spec.valueCodec(context);
    limit = alignment.limit();
    held =
        new HeldRecords(
            context.getStateStore(spec.name() + STORE),
            place(key -> task.get(key, Watermark.NEVER)));
    latest = task.get(key(Entry.LATEST), Watermark.NEVER);
    count = task.get(key(Entry.COUNT), 0);
    context.<CommitHook>getStateStore(hookName(spec, alignment)).beforeCommit(this::save);
    GateGroup joined = GateGroup.join(context, this);
    group = joined;
    metrics =
        HolderMetrics.of(
            context,
            spec.name(),
            () -> count,
            () -> earliest() == Long.MAX_VALUE ? 0 : latest - joined.watermark());
  }

  @Override
  public void process(FixedKeyRecord<K, V> record) {
    long due = DueTime.take(record.timestamp(), record.headers());
    if (group == null || group.admit(this, due)) {
      context().forward(record);
      return;
    }
    RecordMetadata source = context().recordMetadata().orElseThrow();
    String from = source.topic();
    scratch
        .clear()
        .putBytes(from == null || from.equals(topic) ? null : from.getBytes(UTF_8))
        .putLong(source.offset())
        .putLong(record.timestamp())
        .putHeaders(record.headers());
    keys.write(scratch, record.key());
    values.write(scratch, record.value());
    // The end of time stands for "none".
    held.add(Math.min(due, Long.MAX_VALUE - 1), scratch.toBytes());
    latest = Math.max(latest, due);
    count++;
    if (!FlushOrder.IS_KNOWN) {
      save();
    }
  }

  @Override
  public void close() {
    if (group != null) {
      metrics.close();
      group.leave(this);
      group = null;
    }
  }

  String name() {
    return name;
  }

  boolean feedsTable() {
    return alignment.feedsTable();
  }

  /** Whether the task can commit what is released. */
  boolean isReady() {
    return task.commitsEveryInput();
  }

  long limit(long watermark) {
    return limit.applyAsLong(watermark);
  }

  /** The watermark at which a record of this time is sure to pass. */
  long watermarkFor(long due) {
    return limit.applyAsLong(due) > due ? due : Panes.plus(due, 1);
  }

  long earliest() {
    return held.earliest();
  }

  long latest() {
    return latest;
  }

  void releaseOne() {
    Frame frame = Frame.read(held.take().record());
    count--;
    byte[] from = frame.getNullableBytes();
    long offset = frame.getLong();
    long timestamp = frame.getLong();
    Headers headers = frame.getHeaders();
    task.forward(
        new Record<>(keys.read(frame), values.read(frame), timestamp, headers),
        from == null ? topic : new String(from, UTF_8),
        offset);
  }

  /** Deletes what was released and committed, and returns whether any of that is still to do. */
  boolean sweep(Watermark watermark) {
    if (held.hasChunksToDelete()) {
      held.deleteUpTo(place(watermark::committed));
    }
    return held.hasChunksToDelete();
  }

  /** Makes the next commit say what has been released, and what has not. */
  void publish() {
    long earliest = held.earliest();
    count = earliest == Long.MAX_VALUE ? 0 : Math.max(count, 1);
    task.put(key(Entry.EARLIEST), earliest);
    task.put(key(Entry.LATEST), latest);
    task.put(key(Entry.RELEASED_DUE), held.taken().due());
    task.put(key(Entry.RELEASED_NUMBER), held.taken().number());
    task.put(key(Entry.COUNT), count);
  }

  private void save() {
    held.flush();
    if (held.earliest() != Long.MAX_VALUE) {
      publish();
    }
  }

  private Held place(ToLongFunction<String> metadata) {
    return Held.at(
        metadata.applyAsLong(key(Entry.RELEASED_DUE)),
        metadata.applyAsLong(key(Entry.RELEASED_NUMBER)));
  }

  private String key(Entry entry) {
    return requireNonNull(entries.get(entry));
  }
}
