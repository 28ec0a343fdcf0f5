package io.evenkeel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.internals.Skew;
import io.evenkeel.key.Format;
import io.evenkeel.key.Formats;
import io.evenkeel.key.KeySpec;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.plan.Plan;
import io.evenkeel.producer.PlanPartitioner;
import io.evenkeel.producer.PlannedProducer;
import io.evenkeel.producer.SparkHashPartitioner;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("broker")
@Execution(ExecutionMode.CONCURRENT)
class CarriersTest {
  private static final int PARTITIONS = 12;
  private static final List<String> TENANTS =
      new Random(13).ints(60).mapToObj(i -> "tenant-é" + Integer.toHexString(i)).toList();

  static Stream<Carrier> carriers() {
    return Carrier.all();
  }

  static Stream<Carrier> newCarriers() {
    return Stream.of(Carrier.HEADER, Carrier.PREFIX, Carrier.MESSAGE);
  }

  @ParameterizedTest
  @MethodSource("carriers")
  void oneKeyGetsOnePartitionFromTheCommandLineAProducerAndStreams(
      Carrier carrier, @TempDir Path folder) throws IOException {
    String source = Traffic.topics().create("carried", 2);
    String target = Traffic.topics().create("carried", PARTITIONS);
    send(
        new KafkaProducer<>(config(), carrier.serializer(), new StringSerializer()),
        carrier,
        source,
        TENANTS);
    Path file = folder.resolve("plan.json");

    CommandResult planned =
        run(
                "plan --partitions 12 --by range --topic " + source + " --out " + file,
                "--key",
                carrier.spec())
            .expect(0);
    Plan plan = Plan.read(file);
    assertThat(
            Objects.toString(plan.formats().key(), Objects.toString(plan.formats().value(), null)))
        .isEqualTo(carrier.format());
    assertThat(planned.err())
        .contains(carrier.format() == null ? "" : "are read as " + carrier.format());

    Map<String, Object> following = config("evenkeel.plan.file", file.toString());
    send(
        new PlannedProducer<>(following, carrier.serializer(), new StringSerializer()),
        carrier,
        target,
        TENANTS);
    try (Producer<byte[], byte[]> bytes =
        new PlannedProducer<>(following, new ByteArraySerializer(), new ByteArraySerializer())) {
      for (String tenant : TENANTS) {
        var text = carrier.record(target, "", tenant);
        var unused =
            bytes.send(
                new ProducerRecord<>(
                    target,
                    null,
                    carrier.keyBytes(target, tenant),
                    Traffic.utf8(text.value()),
                    text.headers()));
      }
    }
    stream(carrier, source, target, plan, folder);

    List<String> sorted = TENANTS.stream().sorted().toList();
    assertThat(read(target))
        .hasSize(3 * TENANTS.size())
        .allSatisfy(
            record ->
                assertThat(record.partition()).isEqualTo(sorted.indexOf(tenantOf(record)) / 5));
    assertThat(run("audit --topic " + target + " --plan " + file).expect(0).out())
        .contains("plan-file");
  }

  @ParameterizedTest
  @MethodSource("newCarriers")
  void aHotTenantIsNamedByAnalyzeAndCuredByTheCommandThatItPrints(
      Carrier carrier, @TempDir Path folder) throws Exception {
    String topic = Traffic.topics().create("hot", PARTITIONS);
    Path file = folder.resolve("plan.json");
    run(
            "plan --partitions 12 --out "
                + file
                + (carrier.format() == null ? "" : " --key-format " + carrier.format()),
            "--key",
            carrier.spec())
        .expect(0);
    run("apply --target " + topic + " --plan " + file).expect(0);

    cure(carrier, topic, () -> following(carrier, topic));
  }

  @Test
  void soIsOneInAFieldOfKeysThatKafkasDefaultPlaced() throws Exception {
    String topic = Traffic.topics().create("hot", PARTITIONS);

    cure(
        Carrier.MESSAGE,
        topic,
        () -> new KafkaProducer<>(config(), Carrier.MESSAGE.serializer(), new StringSerializer()),
        "--key",
        "name");
  }

  @Test
  void soIsOneInAHeaderThatAnotherPartitionerHashed() throws Exception {
    String topic = Traffic.topics().create("hot", PARTITIONS);
    Map<String, Object> hashing =
        config("partitioner.class", SparkHashPartitioner.class, "evenkeel.key", "header.name");

    cure(
        Carrier.HEADER,
        topic,
        () -> new PlannedProducer<>(hashing, Carrier.HEADER.serializer(), new StringSerializer()),
        "--key",
        "header.name");
  }

  @Test
  void twoFormatsThatFitAreNotChosenBetween() {
    Traffic digits = Traffic.create(2);
    digits.send(100, i -> digits.record(null, Traffic.utf8(String.valueOf(1000 + i))));
    Traffic quoted = Traffic.create(2);
    quoted.send(100, i -> quoted.record(null, Traffic.utf8(i == 7 ? "stray" : "\"t" + i + "\"")));

    assertThat(
            CommandResult.onBroker("analyze --topic " + digits.topic(), "--key", "id int")
                .refusal())
        .contains("both text and kafka", "--key-format");
    assertThat(
            CommandResult.onBroker("analyze --topic " + quoted.topic(), "--key", "id string")
                .refusal())
        .contains("both text and json");
    assertThat(
            CommandResult.onBroker(
                    "plan --partitions 2 --by range --key-format json --out - --topic "
                        + digits.topic(),
                    "--key",
                    "id int")
                .expect(0)
                .out())
        .contains("\"keyFormat\": \"json\"", "[\"1049\"]");
  }

  @Test
  void aChangeOfFormatIsJudgedByTheRecords(@TempDir Path folder) throws IOException {
    Traffic quoted = Traffic.create(PARTITIONS);
    Plan plain = Plan.hash(KeyHash.KAFKA, KeySpec.parse("key string"), PARTITIONS);
    String apply = "apply --target " + quoted + " --plan " + folder.resolve("plan.json");
    Files.writeString(folder.resolve("plan.json"), plain.toJson());
    CommandResult.onBroker(apply).expect(0);
    quoted.sendKeys(500, i -> "\"t" + i + "\"");

    Files.writeString(
        folder.resolve("plan.json"), plain.withFormats(Formats.ofKey(Format.JSON)).toJson());
    assertThat(CommandResult.onBroker(apply).expect(1).out())
        .containsPattern("new format, [89]\\d");
    Files.writeString(
        folder.resolve("plan.json"), plain.withFormats(Formats.ofKey(Format.TEXT)).toJson());
    assertThat(CommandResult.onBroker(apply).expect(0).out()).contains("Version 2");
  }

  @Test
  void aProducerOfObjectsNeedsNoDeserializer() {
    String topic = Traffic.topics().create("objects", 2);
    try (PlanTopic plans = PlanTopic.open(config())) {
      plans.apply(
          topic,
          Plan.hash(KeyHash.SQL, KeySpec.parse("name"), 2)
              .withFormats(Formats.ofKey(Format.PROTOBUF)),
          Moves.REFUSE);
    }

    send(
        new PlannedProducer<>(
            config("evenkeel.topics", topic, "proxy.host", "only for another serde"),
            Carrier.MESSAGE.serializer(),
            new StringSerializer()),
        Carrier.MESSAGE,
        topic,
        TENANTS);

    assertThat(read(topic)).hasSameSizeAs(TENANTS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0300%032x", "01%032x", "00%016x", "c301%016x"})
  void aChangedSchemaIdIsFoundInAnyRegistrysFrame(String frame) {
    Traffic framed = Traffic.create(PARTITIONS);
    framed.send(
        2000,
        i ->
            framed.record(
                null,
                HexFormat.of()
                    .parseHex(
                        frame.formatted(7 + i / 1000)
                            + HexFormat.of().formatHex(Traffic.utf8("tenant-" + i % 200)))));

    assertThat(CommandResult.onBroker("audit --json --topic " + framed.topic()).expect(1).out())
        .contains("changed-schema-id");
    assertThat(CommandResult.onBroker("analyze --topic " + framed.topic()).expect(0).out())
        .contains("several schema ids");
    assertThat(
            CommandResult.onBroker("analyze --topic " + framed.topic(), "--key", "name string")
                .refusal())
        .contains("start as", "--key-deserializer");
  }

  @Test
  void aBarePartitionerRefusesAHeaderAtOnce(@TempDir Path folder) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("plan.json"),
            Plan.hash(KeyHash.SQL, KeySpec.parse("header.name"), 2).toJson());

    for (Map<String, Object> config :
        List.of(
            config(
                "partitioner.class", PlanPartitioner.class, "evenkeel.plan.file", file.toString()),
            config("partitioner.class", SparkHashPartitioner.class, "evenkeel.key", "header.x"))) {
      assertThatThrownBy(
              () -> new KafkaProducer<>(config, new StringSerializer(), new StringSerializer()))
          .cause()
          .hasMessageContainingAll("PlannedProducer", "`header` in backticks");
    }
  }

  private static void cure(
      Carrier carrier, String topic, Supplier<Producer<Object, String>> writer, String... key)
      throws Exception {
    Random random = new Random(1);
    List<String> traffic =
        IntStream.range(0, 6000)
            .mapToObj(i -> random.nextInt(10) < 4 ? "acme" : "tenant-" + random.nextInt(2000))
            .toList();
    send(writer.get(), carrier, topic, traffic);
    Map<String, Integer> before = new HashMap<>();
    read(topic).forEach(record -> before.put(tenantOf(record), record.partition()));

    String report = run("analyze --topic " + topic, (Object[]) key).expect(0).out();
    assertThat(report).contains("“acme”", "--spread acme --allow-moves");
    CommandResult.of(
            report.substring(report.lastIndexOf("evenkeel ") + "evenkeel ".length()).strip())
        .expect(0);

    long[] ends = Traffic.topics().endOffsets(topic);
    send(following(carrier, topic), carrier, topic, traffic);
    long[] added = Traffic.topics().endOffsets(topic);
    Arrays.setAll(added, p -> added[p] - ends[p]);
    assertThat(Skew.of(added)).isLessThan(1.15);
    assertThat(read(topic))
        .allMatch(
            record ->
                tenantOf(record).equals("acme")
                    || before.get(tenantOf(record)) == record.partition());
  }

  private static Producer<Object, String> following(Carrier carrier, String topic) {
    return new PlannedProducer<>(
        config("evenkeel.topics", topic, "evenkeel.plan.wait.ms", 60_000),
        carrier.serializer(),
        new StringSerializer());
  }

  /** The application gets its keys back as it held them. */
  private static void stream(
      Carrier carrier, String source, String target, Plan plan, Path folder) {
    StreamsBuilder builder = new StreamsBuilder();
    Serde<Object> keys = Serdes.serdeFrom(carrier.serializer(), (topic, bytes) -> bytes);
    KStream<Object, String> input =
        builder.stream(source, Consumed.with(keys, Serdes.String()))
            .selectKey((key, value) -> carrier.key().apply(value.split("\"", -1)[3]));
    io.evenkeel.streams.Evenkeel.to(input, target, plan, Produced.with(keys, Serdes.String()));
    Properties config = new Properties();
    config.putAll(config("application.id", target, "state.dir", folder.toString()));
    try (KafkaStreams streams = new KafkaStreams(builder.build(), config)) {
      streams.start();
      await()
          .atMost(Duration.ofMinutes(2))
          .until(
              () ->
                  LongStream.of(Traffic.topics().endOffsets(target)).sum() >= 3L * TENANTS.size());
    }
  }

  private static void send(
      Producer<Object, String> producer, Carrier carrier, String topic, List<String> tenants) {
    try (producer) {
      for (String tenant : tenants) {
        var unused = producer.send(carrier.record(topic, carrier.key().apply(tenant), tenant));
      }
    }
  }

  private static List<ConsumerRecord<byte[], byte[]>> read(String topic) {
    return Traffic.topics().read(topic, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  private static String tenantOf(ConsumerRecord<byte[], byte[]> record) {
    return new String(record.headers().lastHeader("name").value(), UTF_8);
  }

  private static CommandResult run(String words, Object... more) {
    return CommandResult.onBroker(words + " --schema-registry-url " + Carrier.REGISTRY.url(), more);
  }

  private static Map<String, Object> config(Object... more) {
    Map<String, Object> config = Carrier.REGISTRY.serdeConfig();
    config.putAll(LocalKafka.shared().clientConfig());
    for (int i = 0; i < more.length; i += 2) {
      config.put((String) more[i], more[i + 1]);
    }
    return config;
  }
}
