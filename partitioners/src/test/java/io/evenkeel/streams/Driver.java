package io.evenkeel.streams;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.test.TestRecord;

/** A test driver whose topics have string keys and values, and whose clock starts at zero. */
public final class Driver implements AutoCloseable {
  static final Serde<String> STRINGS = Serdes.String();

  private final Topology topology;
  private final TopologyTestDriver driver;

  Driver(StreamsBuilder builder, Path state) {
    this(builder, state, Map.of());
  }

  Driver(StreamsBuilder builder, Path state, Map<String, ?> settings) {
    Properties config = new Properties();
    config.put("application.id", "test");
    config.put("state.dir", state.toString());
    config.put(
        "dsl.store.suppliers.class", BuiltInDslStoreSuppliers.InMemoryDslStoreSuppliers.class);
    config.put("default.key.serde", Serdes.StringSerde.class);
    config.put("default.value.serde", Serdes.StringSerde.class);
    config.putAll(settings);
    topology = builder.build(config);
    driver = new TopologyTestDriver(topology, config, Instant.EPOCH);
  }

  static Consumed<String, String> strings() {
    return Consumed.with(STRINGS, STRINGS);
  }

  void send(String topic, String key, String value, long timestamp) {
    send(topic, new TestRecord<>(key, value, Instant.ofEpochMilli(timestamp)));
  }

  void send(String topic, TestRecord<String, String> record) {
    driver.createInputTopic(topic, STRINGS.serializer(), STRINGS.serializer()).pipeInput(record);
  }

  List<TestRecord<String, String>> records(String topic) {
    return driver
        .createOutputTopic(topic, STRINGS.deserializer(), STRINGS.deserializer())
        .readRecordsToList();
  }

  /** What was written since the last call, as {@code key=value}. */
  List<String> read(String topic) {
    return records(topic).stream().map(record -> record.key() + "=" + record.value()).toList();
  }

  void passSeconds(int seconds) {
    for (int i = 0; i < seconds; i++) {
      driver.advanceWallClockTime(Duration.ofSeconds(1));
    }
  }

  String topology() {
    return topology.describe().toString();
  }

  TopologyTestDriver unwrap() {
    return driver;
  }

  @Override
  public void close() {
    driver.close();
  }
}
