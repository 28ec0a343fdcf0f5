package io.evenkeel.streams;

import static io.evenkeel.avro.Avros.record;
import static io.evenkeel.avro.Avros.recordSchema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.avro.AvroSerde;
import io.evenkeel.avro.Avros;
import io.evenkeel.avro.Departure;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.local.LocalRegistry;
import io.evenkeel.plan.Plan;
import io.evenkeel.producer.PlanPartitioner;
import io.evenkeel.producer.SparkHashPartitioner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One logical key, in every form and by every way to a real broker. */
@Tag("broker")
class AvroOnBrokerTest {
  private static final int PARTITIONS = 6;
  private static final KeySpec SPEC = KeySpec.parse("origin string, day date");
  private static final Serde<String> TEXT = Serdes.String();
  private static final Schema EVOLVED =
      recordSchema(
          Departure.class.getName(),
          "gate:['null','string']",
          "day:{'type':'int','logicalType':'date'}",
          "origin:'string'");

  /** Each record's value is the CSV row of its key. */
  record Flight(String origin, LocalDate day) {
    String row() {
      return origin + "," + day;
    }

    Object generated() {
      return new Departure(origin, day);
    }

    Object evolved() {
      return record(EVOLVED, "B12", (int) day.toEpochDay(), origin);
    }

    String json() {
      return "{\"day\":\"%s\",\"origin\":\"%s\"}".formatted(day, origin);
    }
  }

  private static final List<Flight> FLIGHTS =
      IntStream.range(0, 120)
          .mapToObj(
              i ->
                  new Flight(List.of("ATL", "SFO", "ÖST").get(i % 3), LocalDate.ofEpochDay(i - 60)))
          .toList();

  @TempDir private Path folder;
  @AutoClose private final LocalRegistry registry = LocalRegistry.start();
  @AutoClose private TestApplication cluster;
  private Serializer<Object> avro;
  private Serde<Object> serde;

  @BeforeEach
  void start() {
    cluster = new TestApplication(folder);
    avro = Avros.keySerializer(registry.serdeConfig());
    serde = AvroSerde.forKeys(registry.serdeConfig());
  }

  private static Key fromCsv(String row) {
    return Key.parse(SPEC, List.of(row.split(",", -1)));
  }

  @Test
  void aKeyLandsOnOnePartitionHoweverItComes() throws Exception {
    Plan hashed = Plan.hash(KeyHash.SQL, SPEC, PARTITIONS);
    Plan ranged =
        Plan.range(
            SPEC,
            List.of(
                    "ATL,1969-12-29",
                    "ATL,1971-01-01",
                    "SFO,1970-01-02",
                    "Z,1970-01-01",
                    "ÖST,1970-01-03")
                .stream()
                .map(AvroOnBrokerTest::fromCsv)
                .toList());
    Map<Plan, Map<String, Object>> partitioners =
        Map.of(
            hashed,
            Map.of(
                "partitioner.class", SparkHashPartitioner.class, "evenkeel.key", SPEC.toString()),
            ranged,
            Map.of("partitioner.class", PlanPartitioner.class, "evenkeel.plan.file", file(ranged)));
    String source = cluster.topics.create("flights", 2);
    send(source, Map.of(), avro, Flight::evolved);
    StreamsBuilder builder = new StreamsBuilder();
    KStream<Object, String> stream = builder.stream(source, Consumed.with(serde, TEXT));
    Map<Plan, String> targets = new HashMap<>();

    for (Plan plan : partitioners.keySet()) {
      String target = cluster.topics.create("placed", PARTITIONS);
      targets.put(plan, target);
      Map<String, Object> objects = partitioners.get(plan);
      Map<String, Object> frames = new HashMap<>(objects);
      frames.putAll(registry.serdeConfig());
      frames.put("evenkeel.key.deserializer", Avros.keyDeserializer(frames).getClass().getName());
      Serializer<Object> bytes = (topic, key) -> (byte[]) key;

      send(target, objects, avro, Flight::generated);
      send(target, objects, avro, Flight::evolved);
      send(target, objects, (topic, key) -> ((Flight) key).row().getBytes(UTF_8), flight -> flight);
      send(target, objects, bytes, flight -> flight.json().getBytes(UTF_8));
      send(target, frames, bytes, flight -> avro.serialize(target, flight.generated()));
      send(target, frames, bytes, flight -> avro.serialize(target, flight.evolved()));
      Evenkeel.to(stream, target, plan, Produced.with(serde, TEXT));
      Evenkeel.to(
          Evenkeel.keyBy(stream, SPEC), target, plan, Produced.with(Evenkeel.keySerde(SPEC), TEXT));
    }
    cluster.start(builder, Map.of());

    targets.forEach(
        (plan, target) -> {
          cluster.await(() -> assertThat(read(target)).hasSize(8 * FLIGHTS.size()));
          List<ConsumerRecord<byte[], String>> placed = read(target);
          assertThat(placed.stream().map(ConsumerRecord::partition).distinct()).hasSize(PARTITIONS);
          for (ConsumerRecord<byte[], String> record : placed) {
            assertThat(record.partition())
                .as(record.value())
                .isEqualTo(plan.router().partition(fromCsv(record.value())));
          }
        });
  }

  @Test
  void aJoinAcrossTwoSchemaIdsMatchesOnceReKeyed() throws Exception {
    String left = cluster.topics.create("planned", 3);
    String right = cluster.topics.create("flown", 3);
    String joined = cluster.topics.create("joined", 1);
    send(left, Map.of(), avro, Flight::generated);
    send(right, Map.of(), avro, Flight::evolved);
    Set<Byte> leftIds = Set.copyOf(read(left).stream().map(record -> record.key()[4]).toList());
    assertThat(read(right)).noneMatch(record -> leftIds.contains(record.key()[4]));

    StreamsBuilder builder = new StreamsBuilder();
    Serde<Key> keys = Evenkeel.keySerde(SPEC);
    Evenkeel.keyBy(builder.stream(left, Consumed.with(serde, TEXT)), SPEC)
        .join(
            Evenkeel.keyBy(builder.stream(right, Consumed.with(serde, TEXT)), SPEC),
            (planned, flown) -> planned + "=" + flown,
            JoinWindows.ofTimeDifferenceAndGrace(Duration.ofHours(1), Duration.ofHours(1)),
            StreamJoined.with(keys, TEXT, TEXT))
        .to(joined, Produced.with(keys, TEXT));
    cluster.start(builder, Map.of());

    cluster.await(
        () ->
            assertThat(read(joined).stream().map(ConsumerRecord::value))
                .containsExactlyInAnyOrderElementsOf(
                    FLIGHTS.stream().map(flight -> flight.row() + "=" + flight.row()).toList()));
  }

  private String file(Plan plan) throws IOException {
    return Files.writeString(folder.resolve("plan.json"), plan.toJson()).toString();
  }

  private void send(
      String topic, Map<String, ?> settings, Serializer<Object> keys, Function<Flight, Object> key)
      throws Exception {
    Map<String, Object> config = cluster.kafka.clientConfig();
    config.putAll(settings);
    List<Future<?>> sent = new ArrayList<>();
    // The producer would close the serializer itself, which later sends still need.
    try (Producer<Object, String> producer =
        new KafkaProducer<>(
            config, (name, data) -> keys.serialize(name, data), TEXT.serializer())) {
      for (Flight flight : FLIGHTS) {
        sent.add(producer.send(new ProducerRecord<>(topic, key.apply(flight), flight.row())));
      }
    }
    for (Future<?> one : sent) {
      one.get();
    }
  }

  private List<ConsumerRecord<byte[], String>> read(String topic) {
    return cluster.topics.read(topic, new ByteArrayDeserializer(), TEXT.deserializer());
  }
}
