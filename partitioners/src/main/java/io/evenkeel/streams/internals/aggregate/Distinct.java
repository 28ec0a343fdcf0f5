package io.evenkeel.streams.internals.aggregate;

import io.evenkeel.streams.internals.Codec;
import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.DslInternals;
import io.evenkeel.streams.internals.shuffle.Shuffles;
import io.evenkeel.streams.internals.time.Alignment;
import io.evenkeel.streams.internals.time.Gate;
import io.evenkeel.streams.internals.time.Panes;
import io.evenkeel.streams.internals.time.SenderClock;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.FixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorContext;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the first of equal records in each tumbling window. Each task drops the repeats that it
 * remembers on the heap, and a store behind the shuffle catches the rest. The first stage holds
 * nothing back, so it may forget at any time.
 */
public final class Distinct<K, V> implements FixedKeyProcessorSupplier<K, byte[], V> {
  private static final int BYTES_PER_ENTRY = 96;

  private final OperatorSpec<K, V> spec;
  private final Panes panes;
  private final StoreBuilder<WindowStore<Bytes, byte[]>> store;

  private Distinct(OperatorSpec<K, V> spec, TimeWindows windows) {
    this.spec = spec;
    this.panes = new Panes(windows);
    Duration size = Duration.ofMillis(windows.size());
    Duration retention = Duration.ofMillis(Panes.plus(windows.size(), windows.gracePeriodMs()));
    this.store =
        Stores.windowStoreBuilder(
            Stores.persistentWindowStore(spec.name(), retention, size, false),
            Serdes.Bytes(),
            Serdes.ByteArray());
  }

  public static <K, V> KStream<K, V> of(
      KStream<K, V> stream, TimeWindows windows, OperatorSpec<K, V> spec) {
    Panes.requireTumbling(windows, "distinct");
    Distinct<K, V> distinct = new Distinct<>(spec, windows);
    KStream<K, V> thinned = stream.processValues(() -> distinct.new OnHeap(), spec.node("thin"));
    Serde<V> values =
        spec.values() != null ? spec.values() : DslInternals.defaults(stream).values();
    Alignment alignment = Alignment.ofShuffle().needOrder();
    KStream<K, byte[]> numbered =
        Shuffles.byKey(SenderClock.addTo(thinned, spec, alignment), spec, null, values)
            .processValues(() -> distinct.new Numbering(), spec.node("number"));
    return Gate.addTo(numbered, spec.withValues(Serdes.ByteArray()), alignment)
        .processValues(distinct, spec.node("first"));
  }

  @Override
  public Set<StoreBuilder<?>> stores() {
    return Set.of(store);
  }

  @Override
  public FixedKeyProcessor<K, byte[], V> get() {
    return new InStore();
  }

  @SuppressWarnings("NullAway.Init")
  private abstract class Stage<I, O> implements FixedKeyProcessor<K, I, O> {
    FixedKeyProcessorContext<K, O> context;
    Codec<K> keys;
    Codec<V> values;

    @Override
    public void init(FixedKeyProcessorContext<K, O> context) {
      this.context = context;
      keys = spec.keyCodec(context);
      values = spec.valueCodec(context);
    }

    Frame identity(@Nullable K key, byte[] encodedValue) {
      return Frame.create().putBytes(keys.encode(key)).putBytes(encodedValue);
    }
  }

  /** Keeps each record's offset with it, as a record that a gate has held has none. */
  private final class Numbering extends Stage<V, byte[]> {
    @Override
    public void process(FixedKeyRecord<K, V> record) {
      Frame frame = Frame.create().putLong(context.recordMetadata().orElseThrow().offset());
      context.forward(record.withValue(frame.putBytes(values.encode(record.value())).toBytes()));
    }
  }

  private final class OnHeap extends Stage<V, V> {
    private final Set<Bytes> seen = new HashSet<>();
    private final CombineBypass bypass = new CombineBypass();
    private long records;
    private long bytes;

    @Override
    public void process(FixedKeyRecord<K, V> record) {
      if (bypass.isBypassing()) {
        context.forward(record);
        return;
      }
      records++;
      Bytes identity =
          Bytes.wrap(
              identity(record.key(), values.encode(record.value()))
                  .putLong(panes.start(record.timestamp()))
                  .toBytes());
      if (!seen.contains(identity)) {
        context.forward(record);
        seen.add(identity);
        bytes += BYTES_PER_ENTRY + identity.get().length;
        if (bytes >= Combiner.MAX_BYTES) {
          bypass.observe(records, seen.size());
          forget();
        }
      }
    }

    // What a failed task forwarded may have been aborted.
    @Override
    public void close() {
      forget();
    }

    private void forget() {
      seen.clear();
      records = 0;
      bytes = 0;
    }
  }

  @SuppressWarnings("NullAway.Init")
  private final class InStore extends Stage<byte[], V> {
    private WindowStore<Bytes, byte[]> firstOffsets;

    @Override
    public void init(FixedKeyProcessorContext<K, V> context) {
      super.init(context);
      firstOffsets = context.getStateStore(store.name());
    }

    @Override
    public void process(FixedKeyRecord<K, byte[]> record) {
      Frame numbered = Frame.read(record.value());
      long offset = numbered.getLong();
      byte[] value = numbered.getBytes();
      Bytes identity = Bytes.wrap(identity(record.key(), value).toBytes());
      long window = panes.start(record.timestamp());
      byte[] first = firstOffsets.fetch(identity, window);
      if (first == null) {
        firstOffsets.put(identity, Frame.create().putLong(offset).toBytes(), window);
      }
      // Without transactions, a crash can keep the store's write and lose the output. The replay
      // then finds its own offset.
      if (first == null || Frame.read(first).getLong() == offset) {
        context.forward(record.withValue(values.decode(value)));
      }
    }
  }
}
