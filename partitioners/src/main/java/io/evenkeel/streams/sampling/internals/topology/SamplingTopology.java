package io.evenkeel.streams.sampling.internals.topology;

import io.evenkeel.streams.internals.WithStore;
import io.evenkeel.streams.internals.compat.CommitSignal;
import io.evenkeel.streams.sampling.internals.SamplerSettings;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/** The branch that samples a stream: a counter in each task, and one task that merges. */
public final class SamplingTopology {
  private SamplingTopology() {}

  public static <K, V> void addTo(
      KStream<K, V> stream, SamplerSettings settings, String name, Serde<K> keys, Serde<V> values) {
    TypedKeys<K, V> typed = new TypedKeys<>(settings, keys, values);
    CommitSignal.addTo(stream, name)
        .process(
            withStore(
                CountingProcessor.storeName(name),
                () -> new CountingProcessor<>(settings, name, typed)),
            Named.as(name + "-count"),
            CommitSignal.storeName(name))
        .repartition(
            Repartitioned.with(Serdes.String(), Serdes.ByteArray())
                .withName(name)
                .withNumberOfPartitions(1))
        .process(
            withStore(MergingProcessor.storeName(name), () -> new MergingProcessor(settings, name)),
            Named.as(name + "-plan"));
  }

  private static <K, V, L, W> ProcessorSupplier<K, V, L, W> withStore(
      String name, Supplier<Processor<K, V, L, W>> processors) {
    StoreBuilder<?> store =
        Stores.keyValueStoreBuilder(
            Stores.inMemoryKeyValueStore(name), Serdes.String(), Serdes.ByteArray());
    return new WithStore<>(() -> store, processors);
  }
}
