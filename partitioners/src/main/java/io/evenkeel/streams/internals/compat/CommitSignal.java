package io.evenkeel.streams.internals.compat;

import io.evenkeel.streams.internals.WithStore;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.TimestampedKeyValueStore;
import org.apache.kafka.streams.state.ValueAndTimestamp;

/**
 * Tells a processor that offsets are about to be committed, while it can still forward records.
 *
 * <p>Streams has no callback for that, but it flushes the caches of tables first, upstream ones
 * before downstream ones, and a flushed entry goes to the table's children. So we put an empty,
 * cached table just above the processor. To request a signal, the processor writes one entry to
 * that table's store. The entry comes back at the next commit, or sooner if the cache evicts it.
 * With caching off it never does, so a request counts only once an earlier one has come back. On a
 * release whose {@link FlushOrder} is not known, none is made.
 *
 * <p>The DSL makes a table only from a stream that it has read from a topic, and a second input
 * slows a task down. So the table's processor is {@linkplain TableProcessors borrowed}. Streams 3.9
 * cannot lend it, and there the table reads a repartition topic that stays empty.
 */
public final class CommitSignal {
  private static final Object SIGNAL = new Object();
  private static final Serde<byte[]> BYTES = Serdes.ByteArray();
  private static final byte[] ENTRY = {};

  /** A full cache evicts an entry that grows, so the first one claims more room than it needs. */
  private static final byte[] FIRST_ENTRY = new byte[4096];

  private final ProcessingContext context;
  private final TimestampedKeyValueStore<byte[], byte[]> store;
  private boolean requested;
  private boolean proven;

  public CommitSignal(ProcessingContext context, String name) {
    this.context = context;
    this.store = context.getStateStore(storeName(name));
  }

  /** The stream with signals among its records. Its reader must connect to {@link #storeName}. */
  @SuppressWarnings("unchecked") // Signals pass for records until the reader tells them apart.
  public static <K, V> KStream<K, V> addTo(KStream<K, V> stream, String name) {
    String table = storeName(name);
    KStream<byte[], byte[]> nothing =
        (KStream<byte[], byte[]>) stream.filter((key, value) -> false, Named.as(table + "-none"));
    KStream<?, ?> entries =
        StreamsConfig.configDef().names().contains(StreamsConfig.PROCESSOR_WRAPPER_CLASS_CONFIG)
            ? nothing.process(emptyTable(table), Named.as(table))
            : throughEmptyTopic(nothing, table);
    KStream<?, ?> signals = entries.mapValues(entry -> SIGNAL, Named.as(table + "-signals"));
    return stream.merge((KStream<K, V>) signals, Named.as(table + "-merge"));
  }

  public static String storeName(String name) {
    return name + "-commit";
  }

  /** Whether a request is certain to be answered before the next commit. */
  public boolean isProven() {
    return proven;
  }

  /** Asks for one signal, which may arrive before this returns. */
  public void request() {
    if (!requested && FlushOrder.IS_KNOWN) {
      requested = true;
      if (!proven) {
        context.commit();
      }
      store.put(ENTRY, ValueAndTimestamp.make(proven ? ENTRY : FIRST_ENTRY, 0));
    }
  }

  /** Whether this value of the stream is a signal, which is then taken as the answer. */
  public boolean receive(Object value) {
    if (value != SIGNAL) {
      return false;
    }
    requested = false;
    proven = true;
    return true;
  }

  private static KStream<?, ?> throughEmptyTopic(KStream<byte[], byte[]> nothing, String table) {
    return nothing
        .repartition(Repartitioned.with(BYTES, BYTES).withName(table).withNumberOfPartitions(1))
        .toTable(
            Named.as(table),
            Materialized.<byte[], byte[]>as(Stores.inMemoryKeyValueStore(table))
                .withKeySerde(BYTES)
                .withValueSerde(BYTES)
                .withLoggingDisabled()
                .withCachingEnabled())
        .toStream(Named.as(table + "-entries"));
  }

  private static ProcessorSupplier<byte[], byte[], byte[], byte[]> emptyTable(String name) {
    return new WithStore<>(
        () ->
            Stores.timestampedKeyValueStoreBuilder(Stores.inMemoryKeyValueStore(name), BYTES, BYTES)
                .withLoggingDisabled()
                .withCachingEnabled(),
        TableProcessors.<byte[], byte[]>of(name));
  }
}
