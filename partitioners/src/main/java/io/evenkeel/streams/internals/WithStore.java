package io.evenkeel.streams.internals;

import java.util.Set;
import java.util.function.Supplier;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.state.StoreBuilder;

/** Processors together with the store that Streams is to connect them to, once it builds. */
public record WithStore<K, V, L, W>(
    Supplier<StoreBuilder<?>> store, Supplier<Processor<K, V, L, W>> processors)
    implements ProcessorSupplier<K, V, L, W> {
  @Override
  public Set<StoreBuilder<?>> stores() {
    return Set.of(store.get());
  }

  @Override
  public Processor<K, V, L, W> get() {
    return processors.get();
  }
}
