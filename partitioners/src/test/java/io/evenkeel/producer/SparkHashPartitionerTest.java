package io.evenkeel.producer;

import static io.evenkeel.producer.TestProducer.with;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.avro.AvroDeserializer;
import io.evenkeel.avro.AvroSerde;
import io.evenkeel.avro.AvroSerializer;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.LocalRegistry;
import io.evenkeel.local.Topics;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.IntegerSerializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("broker")
class SparkHashPartitionerTest {
  private static final LocalKafka KAFKA = LocalKafka.shared();
  private static final Topics TOPICS = Topics.of(KAFKA);
  private static final List<String> WORDS = IntStream.range(0, 50).mapToObj(i -> "é" + i).toList();

  @Test
  void placesIntegersAsAnRddDoes() {
    assertThat(fill(1)).containsExactly(6);
    assertThat(fill(2)).containsExactly(2, 4);
    assertThat(fill(7)).containsExactly(0, 2, 2, 2, 0, 0, 0);
  }

  @Test
  void placesNullKeysAsSparkDoes() {
    String topic = TOPICS.create("nulls", 5);
    try (TestProducer sql = producer(topic, "batch.size", 1);
        TestProducer rdd = producer(topic, "batch.size", 1, "evenkeel.hash", "rdd")) {
      for (int i = 0; i < 3; i++) {
        // Spark SQL's hash of a null is its seed, 42.
        assertThat(sql.send(null)).isEqualTo(42 % 5);
        assertThat(rdd.send(null)).isZero();
      }
    }
  }

  @Test
  void aStringHasOnePartitionWhateverCarriesIt() {
    String topic = TOPICS.create("words", 7);
    Object[] bytes = {"key.serializer", ByteArraySerializer.class, "evenkeel.key", "word string"};
    Map<String, Object> decoded =
        with(
            config(bytes),
            "evenkeel.key.deserializer",
            StringDeserializer.class.getName(),
            "key.deserializer.encoding",
            "UTF-16");
    try (TestProducer objects = producer(topic);
        TestProducer recoded = producer(topic, "key.serializer.encoding", "UTF-16");
        TestProducer utf8 = producer(topic, bytes);
        TestProducer utf16 = new TestProducer(topic, decoded)) {
      List<Integer> expected = objects.sendAll(WORDS);

      assertThat(recoded.sendAll(WORDS)).isEqualTo(expected);
      assertThat(utf8.sendAll(WORDS.stream().map(w -> w.getBytes(UTF_8)).toList()))
          .isEqualTo(expected);
      assertThat(utf16.sendAll(WORDS.stream().map(w -> w.getBytes(UTF_16)).toList()))
          .isEqualTo(expected);
    }
  }

  @Test
  void anAvroKeyHasOnePartitionAsARecordAndAsFramedBytes() {
    String topic = TOPICS.create("words", 7);
    Schema schema = SchemaBuilder.record("Key").fields().requiredString("word").endRecord();
    List<GenericData.Record> keys =
        WORDS.stream().map(w -> new GenericRecordBuilder(schema).set("word", w).build()).toList();
    try (LocalRegistry registry = LocalRegistry.start();
        AvroSerde<GenericData.Record> serde = AvroSerde.forKeys(registry.serdeConfig())) {
      Map<String, Object> avro =
          config("schema.registry.url", registry.url(), "evenkeel.key", "word");
      try (TestProducer strings = producer(topic);
          TestProducer records =
              new TestProducer(topic, with(avro, "key.serializer", AvroSerializer.class));
          TestProducer framed =
              new TestProducer(
                  topic,
                  with(
                      avro,
                      "key.serializer",
                      ByteArraySerializer.class,
                      "evenkeel.key.deserializer",
                      AvroDeserializer.class))) {
        List<byte[]> bytes =
            keys.stream().map(k -> serde.serializer().serialize(topic, k)).toList();

        assertThat(strings.sendAll(WORDS))
            .isEqualTo(records.sendAll(keys))
            .isEqualTo(framed.sendAll(bytes));
      }
    }
  }

  @Test
  void aKeyThatDoesNotFitFailsItsSendAlone() {
    try (TestProducer producer = producer(TOPICS.create("ids", 2), "evenkeel.key", "id long")) {
      assertThatThrownBy(() -> producer.send("seven"))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContainingAll("Column id", "bigint", "found string");
      assertThat(producer.send(null)).isZero();
    }
  }

  @Test
  void placesByTheValueUnlessTheTopicIsCompacted() {
    String plain = TOPICS.create("events", 16);
    String compacted = TOPICS.create("customers", 2, Map.of("cleanup.policy", "compact"));
    String value = "{\"region\": \"north\"}";
    try (TestProducer events = producer(plain, "evenkeel.key", "value.region string");
        TestProducer byKey = producer(plain);
        TestProducer customers = producer(compacted, "evenkeel.key", "value.region string")) {
      assertThat(events.send("a", value))
          .isEqualTo(events.send("b", value))
          .isEqualTo(byKey.send("north"));
      assertThatThrownBy(() -> customers.send("a", value))
          .hasMessageContainingAll(compacted, "is compacted", "reads the record value");
    }
    assertThat(TOPICS.endOffsets(compacted)).containsOnly(0);
  }

  private static long[] fill(int partitions) {
    String topic = TOPICS.create("integers", partitions);
    try (TestProducer producer =
        producer(topic, "evenkeel.hash", "rdd", "key.serializer", IntegerSerializer.class)) {
      producer.sendAll(List.of(1, 2, 3, 1, 2, 3));
    }
    return TOPICS.endOffsets(topic);
  }

  private static TestProducer producer(String topic, Object... more) {
    return new TestProducer(topic, config(more));
  }

  private static Map<String, Object> config(Object... more) {
    return with(with(KAFKA.clientConfig(), "partitioner.class", SparkHashPartitioner.class), more);
  }
}
