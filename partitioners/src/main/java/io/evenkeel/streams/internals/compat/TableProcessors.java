package io.evenkeel.streams.internals.compat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.ProcessorWrapper;
import org.apache.kafka.streams.processor.api.WrappedFixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.WrappedProcessorSupplier;

/**
 * Borrows the processor that the DSL puts behind a table, so that it can be placed where the DSL
 * would first demand a topic. It builds a throwaway topology of one table, and is shown that
 * table's processor as the topology's {@link ProcessorWrapper}. Needs Streams 4.0.
 */
public final class TableProcessors implements ProcessorWrapper {
  private static final String FOUND = "evenkeel.table.processors";

  private List<Object> found = new ArrayList<>();

  /** For Streams, which creates wrappers by reflection. */
  public TableProcessors() {}

  /** Processors that forward whatever the cache of this timestamped store flushes. */
  @SuppressWarnings("unchecked") // They are given no records, and theirs are never looked into.
  static <K, V> ProcessorSupplier<K, V, K, V> of(String store) {
    List<Object> found = new ArrayList<>();
    Map<String, Object> settings =
        Map.of(
            StreamsConfig.APPLICATION_ID_CONFIG,
            "unused",
            StreamsConfig.BOOTSTRAP_SERVERS_CONFIG,
            "unused:0",
            StreamsConfig.PROCESSOR_WRAPPER_CLASS_CONFIG,
            TableProcessors.class,
            FOUND,
            found);
    StreamsBuilder throwaway =
        new StreamsBuilder(new TopologyConfig(new StreamsConfig(settings, /* doLog= */ false) {}));
    throwaway.stream("unused").toTable(Materialized.as(store));
    throwaway.build();
    return (ProcessorSupplier<K, V, K, V>) found.get(0);
  }

  @Override
  @SuppressWarnings("unchecked") // It is the list that the method above put there.
  public void configure(Map<String, ?> settings) {
    found = (List<Object>) Objects.requireNonNull(settings.get(FOUND));
  }

  @Override
  public <K, V, L, W> WrappedProcessorSupplier<K, V, L, W> wrapProcessorSupplier(
      String name, ProcessorSupplier<K, V, L, W> supplier) {
    found.add(supplier);
    return ProcessorWrapper.asWrapped(supplier);
  }

  @Override
  public <K, V, W> WrappedFixedKeyProcessorSupplier<K, V, W> wrapFixedKeyProcessorSupplier(
      String name, FixedKeyProcessorSupplier<K, V, W> supplier) {
    return ProcessorWrapper.asWrappedFixedKey(supplier);
  }
}
