package io.evenkeel.streams.internals.join;

import io.evenkeel.plan.Plan;
import io.evenkeel.streams.internals.Codec;
import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslOptions;
import io.evenkeel.streams.internals.shuffle.Addressed;
import io.evenkeel.streams.internals.shuffle.Origin;
import io.evenkeel.streams.internals.shuffle.Placement;
import io.evenkeel.streams.internals.shuffle.Shuffles;
import io.evenkeel.streams.internals.time.Alignment;
import io.evenkeel.streams.internals.time.Gate;
import io.evenkeel.streams.internals.time.SenderClock;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/**
 * Joins a stream to a table on the partitions of a plan that spreads hot keys.
 *
 * <p>Which row a record meets depends on how Streams orders the two inputs by timestamp and lag,
 * and it can do that only in the task that reads the table. Were records and rows shuffled apart, a
 * record could overtake its row. So that task looks the row up, as the plain join would, and deals
 * the record on through a single topic. The joiner, and all that follows it, run behind that topic.
 *
 * <p>A spread key's row is copied to each of its partitions with the first record that goes there,
 * and again after each update or delete. Other keys' rows travel with their records, so the table
 * is not stored twice. The exception is a row that is too large to share a message with its record:
 * it goes ahead on its own, and is kept.
 */
public final class SkewJoin<K, V, T, R> implements FixedKeyProcessorSupplier<K, byte[], R> {
  /**
   * Resend rows this often. It bounds the sender's cache, and how long a fenced task's stale row is
   * used.
   */
  private static final long RENEWAL_MS = 1000;

  private static final int MAX_KEYS_COPIED = 4096;

  /** Where a dealt record's row is. */
  private enum Row implements Frame.Tag {
    /** In the record. */
    INLINE('I'),
    /** In the record, and to be kept for later ones. */
    UPDATE('U'),
    /** Kept from an earlier record. */
    KEPT('K'),
    /** In this message, which has no record, and to be kept. */
    ALONE('A');

    private final byte code;

    Row(char code) {
      this.code = (byte) code;
    }

    @Override
    public byte code() {
      return code;
    }
  }

  private final JoinType type;
  private final ValueJoiner<? super V, ? super T, ? extends R> joiner;
  private final Placement<K> placement;
  private final Origin<K> origin;
  private final OperatorSpec<K, V> input;
  private final OperatorSpec<K, V> records;
  private final OperatorSpec<K, T> rows;
  private final StoreBuilder<KeyValueStore<Bytes, byte[]>> copies;

  public SkewJoin(
      JoinType type,
      ValueJoiner<? super V, ? super T, ? extends R> joiner,
      Plan plan,
      DslOptions.Sides<K, V, T> sides) {
    this.type = type;
    this.joiner = joiner;
    this.records = sides.left().part("spread");
    this.rows = sides.right().part("rows");
    this.input = sides.left();
    this.placement = new Placement<>(plan, input.keys());
    this.origin = new Origin<>(placement, records, Alignment.ofShuffle());
    this.copies =
        Stores.keyValueStoreBuilder(
            Stores.persistentKeyValueStore(rows.name()), Serdes.Bytes(), Serdes.ByteArray());
  }

  /** The name and serdes by which the stream is brought to the table's tasks. */
  public OperatorSpec<K, V> input() {
    return input;
  }

  /** Where the joined records lie. */
  public Origin<K> origin() {
    return origin;
  }

  /** The records that this join takes. Its lookup is a left join, which takes those with no key. */
  public KStream<K, V> keyed(KStream<K, V> stream) {
    return type.takenOf(stream, records);
  }

  /** The joined records, for a stream that has met the table. */
  public KStream<K, R> of(KStream<K, V> met, KTable<K, T> table, Joined<K, V, T> joined) {
    OperatorSpec<K, byte[]> spec = records.withValues(Serdes.ByteArray());
    ValueJoiner<V, T, Match<V, T>> pair = Match::new;
    KStream<Object, byte[]> dealt =
        SenderClock.addTo(met.leftJoin(table, pair, joined), spec, origin.alignment())
            .process(() -> new Sender(), spec.node("deal"));
    KStream<K, byte[]> received =
        Gate.addTo(Shuffles.addressed(dealt, placement, spec), spec, origin.alignment());
    return origin.checked(received, spec).processValues(this, spec.node("join"));
  }

  @Override
  public Set<StoreBuilder<?>> stores() {
    return Set.of(copies);
  }

  @Override
  public FixedKeyProcessor<K, byte[], R> get() {
    return new Joiner();
  }

  /** A row as last sent, and the partitions that have it. */
  private static final class Copies {
    final BitSet holders = new BitSet();
    byte @Nullable [] row;
  }

  @SuppressWarnings("NullAway.Init")
  private final class Sender extends ContextualProcessor<K, Match<V, T>, Object, byte[]> {
    private final Map<Bytes, Copies> sent = new HashMap<>();
    private final boolean keysAreWhole = placement.plan().keepsKeysWhole();
    private String topic;
    private Codec<K> keyCodec;
    private Codec<V> valueCodec;
    private Codec<T> rowCodec;
    private long renewAt;

    @Override
    public void init(ProcessorContext<Object, byte[]> context) {
      super.init(context);
      topic = records.topic(context);
      keyCodec = records.keyCodec(context);
      valueCodec = records.valueCodec(context);
      rowCodec = rows.valueCodec(context);
      // What a failed task sent may have been aborted.
      sent.clear();
    }

    @Override
    public void process(Record<K, Match<V, T>> record) {
      K key = record.key();
      Match<V, T> match = record.value();
      int partition = placement.partition(topic, key, match.value(), record.headers());
      byte[] row = match.row() == null ? null : rowCodec.encode(match.row());
      Copies known = key == null ? null : copiesOf(key, match.value(), record.headers());
      if (known != null && !Arrays.equals(known.row, row)) {
        known.row = row;
        known.holders.clear();
      }
      Row where = known == null ? Row.INLINE : known.holders.get(partition) ? Row.KEPT : Row.UPDATE;
      if (row == null && type == JoinType.INNER && where != Row.UPDATE) {
        return;
      }
      byte[] value = valueCodec.encode(match.value());
      Record<Object, Match<V, T>> addressed = record.withKey(new Addressed(key, partition));
      if (where != Row.KEPT && row != null && value.length + row.length > Match.MAX_MESSAGE) {
        context().forward(addressed.withValue(frame(Row.ALONE, null, row)));
        where = Row.KEPT;
      }
      context().forward(addressed.withValue(frame(where, value, where == Row.KEPT ? null : row)));
      if (known != null) {
        known.holders.set(partition);
      }
    }

    private byte[] frame(Row where, byte @Nullable [] value, byte @Nullable [] row) {
      return Frame.create().putTag(where).putBytes(value).putBytes(row).toBytes();
    }

    private @Nullable Copies copiesOf(K key, V value, Headers headers) {
      if (keysAreWhole || !placement.spreads(topic, key, value, headers)) {
        return null;
      }
      if (context().currentSystemTimeMs() >= renewAt || sent.size() >= MAX_KEYS_COPIED) {
        sent.clear();
        renewAt = context().currentSystemTimeMs() + RENEWAL_MS;
      }
      return sent.computeIfAbsent(Bytes.wrap(keyCodec.encode(key)), k -> new Copies());
    }
  }

  @SuppressWarnings("NullAway.Init")
  private final class Joiner extends ContextualFixedKeyProcessor<K, byte[], R> {
    private KeyValueStore<Bytes, byte[]> kept;
    private Codec<K> keyCodec;
    private Codec<V> valueCodec;
    private Codec<T> rowCodec;

    @Override
    public void init(FixedKeyProcessorContext<K, R> context) {
      super.init(context);
      kept = context.getStateStore(copies.name());
      keyCodec = records.keyCodec(context);
      valueCodec = records.valueCodec(context);
      rowCodec = rows.valueCodec(context);
    }

    @Override
    public void process(FixedKeyRecord<K, byte[]> record) {
      Frame frame = Frame.read(record.value());
      Row where = frame.getTag(Row.class);
      byte[] value = frame.getNullableBytes();
      byte[] row = frame.getNullableBytes();
      if (where != Row.INLINE) {
        Bytes key = Bytes.wrap(keyCodec.encode(record.key()));
        if (where == Row.KEPT) {
          row = kept.get(key);
        } else {
          kept.put(key, row);
        }
      }
      if (value != null && (row != null || type == JoinType.LEFT)) {
        R joined =
            joiner.apply(valueCodec.decode(value), row == null ? null : rowCodec.decode(row));
        context().forward(record.withValue(joined));
      }
    }
  }
}
