package io.evenkeel.streams.internals.join;

import io.evenkeel.streams.internals.Codec;
import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.OperatorMetrics;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.compat.DslOptions;
import io.evenkeel.streams.internals.compat.Fatal;
import io.evenkeel.streams.internals.shuffle.Addressed;
import io.evenkeel.streams.internals.shuffle.KeyBytes;
import io.evenkeel.streams.internals.shuffle.Shuffles;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/**
 * A skew join that needs no plan. All records of a key pass through the task that holds its row, so
 * that task can tell when the key is hot.
 *
 * <pre>
 * lookup ─▶ deal ──────── cold ────────▶ merge ─▶ joiner
 *            └─ hot ─▶ topic N-dealt ──────┘
 * </pre>
 *
 * <p>The topic leads back to the same tasks. A dealt record carries its row, so no task keeps
 * anything for another, and a key can turn hot or cold between any two records.
 */
public final class AdaptiveJoin<K, V, T, R> {
  private final JoinType type;
  private final ValueJoiner<? super V, ? super T, ? extends R> joiner;
  private final OperatorSpec<K, V> input;
  private final OperatorSpec<K, V> records;
  private final OperatorSpec<K, T> rows;
  private final String coldPath;
  private final String hotPath;

  private AdaptiveJoin(
      JoinType type,
      ValueJoiner<? super V, ? super T, ? extends R> joiner,
      OperatorSpec<K, V> input,
      OperatorSpec<K, T> table) {
    this.type = type;
    this.joiner = joiner;
    this.input = input;
    this.records = input.part("dealt");
    this.rows = table.part("rows");
    this.coldPath = records.name() + "-merge";
    this.hotPath = records.name() + "-hot";
  }

  /** The joined records, which Streams repartitions before any keyed step. */
  public static <K, V, T, R> KStream<K, R> of(
      JoinType type,
      KStream<K, V> stream,
      KTable<K, T> table,
      ValueJoiner<? super V, ? super T, ? extends R> joiner,
      Joined<K, V, T> joined) {
    DslOptions.Sides<K, V, T> sides = DslInternals.inherit(DslOptions.of(joined), stream, table);
    AdaptiveJoin<K, V, T, R> join =
        new AdaptiveJoin<>(
            type,
            joiner,
            sides.left().orValues(DslInternals.valueSerde(stream)),
            sides.right().orValues(DslInternals.valueSerde(table)));
    return DslInternals.usingNumbers(
        Lookup.numbersOfPlainJoin(stream), stream, () -> join.add(stream, table, joined));
  }

  @SuppressWarnings("unchecked") // Only frames take the hot path.
  private KStream<K, R> add(KStream<K, V> stream, KTable<K, T> table, Joined<K, V, T> joined) {
    KStream<K, V> taken = DslInternals.isRekeyed(stream) ? type.takenOf(stream, records) : stream;
    KStream<K, V> met = Lookup.meet(taken, table, input);
    ValueJoiner<V, T, Match<V, T>> pair = Match::new;
    KStream<K, Match<V, T>> matches =
        type == JoinType.LEFT ? met.leftJoin(table, pair, joined) : met.join(table, pair, joined);
    KStream<Object, Object> cold = matches.process(() -> new Dealer(), records.node("deal"));
    KStream<?, ?> hot =
        Shuffles.inTurn(
            cold.mapValues(frame -> (byte[]) frame, Named.as(hotPath)),
            records.withValues(Serdes.ByteArray()));
    DslInternals.copartition(matches, hot);
    return DslInternals.withSerdes(
        cold.merge((KStream<Object, Object>) hot, Named.as(coldPath))
            .process(() -> new Joiner(), records.node("join")),
        input.<R>withValues(null));
  }

  /** The stored form of a match, in one task. */
  private final class Frames {
    private final Codec<V> values;
    private final Codec<T> tableRows;

    Frames(ProcessingContext context) {
      values = records.valueCodec(context);
      tableRows = rows.valueCodec(context);
    }

    byte[] encode(Match<V, T> match) {
      return tableRows.write(values.write(Frame.create(), match.value()), match.row()).toBytes();
    }

    @SuppressWarnings("NullAway") // As in the DSL, a value is whatever its serde gives back.
    Match<V, T> decode(byte[] bytes) {
      Frame frame = Frame.read(bytes);
      return new Match<>(values.read(frame), tableRows.read(frame));
    }
  }

  @SuppressWarnings("NullAway.Init")
  private final class Dealer extends ContextualProcessor<K, Match<V, T>, Object, Object> {
    private final HotKeyWindow recent = new HotKeyWindow();
    private String topic;
    private Frames frames;
    private OperatorMetrics metrics;
    private boolean triedValue;
    private boolean triedRow;
    private volatile long dealt;

    @Override
    public void init(ProcessorContext<Object, Object> context) {
      super.init(context);
      topic = records.topic(context);
      frames = new Frames(context);
      metrics =
          new OperatorMetrics(context, input.name())
              .add(
                  "records-dealt-total",
                  "The records of hot keys that were dealt out.",
                  () -> dealt);
    }

    @Override
    public void process(Record<K, Match<V, T>> record) {
      K key = record.key();
      Match<V, T> match = record.value();
      if (!triedValue || (!triedRow && match.row() != null)) {
        trySerdes(match);
      }
      if (key != null && recent.add(KeyBytes.hashed(records.keys().serializer(), topic, key))) {
        byte[] frame = frames.encode(match);
        if (frame.length <= Match.MAX_MESSAGE) {
          long turn = dealt;
          dealt = turn + 1;
          context()
              .forward(record.withKey(new Addressed(key, (int) turn)).withValue(frame), hotPath);
          return;
        }
      }
      context().forward(record, coldPath);
    }

    /** A wrong serde must show on the first record, and not on the day that a key turns hot. */
    private void trySerdes(Match<V, T> match) {
      try {
        frames.decode(frames.encode(match));
      } catch (ClassCastException e) {
        throw Fatal.error(
            new IllegalStateException(
                "The join "
                    + input.name()
                    + " has a serde of the wrong type for its values or rows. It"
                    + " writes both once a key is hot, so give it Joined.with(keys, values, rows, name).",
                e));
      }
      triedValue = true;
      triedRow = match.row() != null;
    }

    @Override
    public void close() {
      if (metrics != null) {
        metrics.close();
      }
    }
  }

  @SuppressWarnings("NullAway.Init")
  private final class Joiner extends ContextualProcessor<Object, Object, K, R> {
    private Frames frames;

    @Override
    public void init(ProcessorContext<K, R> context) {
      super.init(context);
      frames = new Frames(context);
    }

    @Override
    @SuppressWarnings("unchecked") // Both paths give the join's keys, with a match or its frame.
    public void process(Record<Object, Object> record) {
      Match<V, T> match =
          record.value() instanceof byte[] frame
              ? frames.decode(frame)
              : (Match<V, T>) record.value();
      R joined = joiner.apply(match.value(), match.row());
      context().forward((Record<K, R>) record.withValue(joined));
    }
  }
}
