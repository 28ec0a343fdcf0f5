package io.evenkeel.streams.internals.compat;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RawStoreTest {
  private static final int KEYS = 100;

  @Test
  void aSnapshotHasTheEntriesThatACacheEvictsWhileItIsRead(@TempDir Path state) {
    Set<Object> seen = new HashSet<>();
    Topology topology =
        new Topology()
            .addSource("in", new StringDeserializer(), new StringDeserializer(), "in")
            .addProcessor(
                "scan",
                () ->
                    new ContextualProcessor<String, String, Void, Void>() {
                      @Override
                      public void process(Record<String, String> record) {
                        KeyValueStore<String, String> store = context().getStateStore("cached");
                        IntStream.range(0, KEYS).forEach(k -> store.put("old" + k, ""));
                        RawStore raw = RawStore.of(store);
                        try (KeyValueIterator<Bytes, byte[]> all = raw.snapshot()) {
                          IntStream.range(0, 10 * KEYS).forEach(k -> store.put("new" + k, ""));
                          all.forEachRemaining(entry -> seen.add(raw.keyOf(entry.key)));
                        }
                      }
                    },
                "in")
            .addStateStore(
                Stores.keyValueStoreBuilder(
                        Stores.persistentKeyValueStore("cached"), Serdes.String(), Serdes.String())
                    .withCachingEnabled(),
                "scan");
    Properties config = new Properties();
    config.putAll(Map.of("state.dir", state.toString(), "statestore.cache.max.bytes", 20_000));

    try (TopologyTestDriver driver = new TopologyTestDriver(topology, config)) {
      driver
          .createInputTopic("in", new StringSerializer(), new StringSerializer())
          .pipeInput("", "");
    }

    assertThat(seen).hasSize(KEYS);
  }
}
