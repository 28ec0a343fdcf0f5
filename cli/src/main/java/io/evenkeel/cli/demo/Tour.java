package io.evenkeel.cli.demo;

import static io.evenkeel.cli.demo.DemoCluster.PARTITIONS;

import io.evenkeel.avro.AvroSerde;
import io.evenkeel.cli.terminal.Text;
import io.evenkeel.key.Decoding;
import io.evenkeel.plan.Plan;
import io.evenkeel.producer.PlanPartitioner;
import io.evenkeel.producer.SparkHashPartitioner;
import io.evenkeel.sample.HotKeys;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import io.evenkeel.streams.sampling.Pinning;
import io.evenkeel.streams.sampling.SampledPlan;
import io.evenkeel.streams.sampling.Sampler;
import io.evenkeel.streams.sampling.SamplingListener;
import io.evenkeel.topic.PlanTopic;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Repartitioned;

/** The demo's runs, each of which writes the same flights and reads back where they went. */
final class Tour {
  private static final Serde<String> STRINGS = Serdes.String();
  private static final String ORIGIN = "origin string";
  private static final Schema DEPARTURE =
      SchemaBuilder.record("Departure")
          .namespace("io.evenkeel.demo")
          .fields()
          .requiredString("origin")
          .name("date")
          .type(LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT)))
          .noDefault()
          .endRecord();

  private final DemoCluster cluster;
  private final DemoRegistry registry;
  private final Screen screen;
  private final List<Flight> flights = Flight.replay();

  Tour(DemoCluster cluster, DemoRegistry registry, Screen screen) {
    this.cluster = cluster;
    this.registry = registry;
    this.screen = screen;
  }

  void run() {
    screen.say(
        ("Replaying %s US flights of 2001, one in %d on each route, keyed by origin airport, into"
                + " topics of %d partitions. Every figure is read back from the broker. Skew is"
                + " the fullest partition over the mean, so 1.00 is even.")
            .formatted(Text.count(flights.size()), Flight.THINNING, PARTITIONS));
    String source = kafkaDefault();
    sparkHash();
    ranges(source);
    hotKeys(source, HotKeys.ISOLATE);
    hotKeys(source, HotKeys.SPREAD);
    avroKeys();
    new LiveMove(cluster, screen, flights).run();
    new SelfBalancing(cluster, screen, flights).run();
    screen.summarize();
  }

  private String kafkaDefault() {
    screen.heading("Kafka's default");
    screen.say(
        "murmur2 of the key. Beside each bar: its busiest airport, and how many others it has.");
    String topic = cluster.createTopic("default");
    Layout layout = replay(topic, Map.of());
    screen.chart("Kafka's default", layout, layout::heaviest);
    return topic;
  }

  private void sparkHash() {
    screen.heading("Spark's hash");
    screen.say("Where Spark SQL's repartition puts each key. It matches Spark, but is no fairer.");
    Layout layout =
        replay(
            cluster.createTopic("spark"), Map.of("partitioner.class", SparkHashPartitioner.class));
    screen.chart("Spark's hash", layout, layout::heaviest);
  }

  private void ranges(String source) {
    screen.heading("Sampled ranges");
    screen.say(
        "The sampling processor reads the first topic in Kafka Streams, and publishes bounds to a"
            + " compacted topic. A KafkaProducer follows them.");
    String topic = cluster.createTopic("ranges");
    sampleInStreams(source, topic);
    Layout produced = replay(topic, followingPlans(topic));
    screen.chart("Ranges, from a producer", produced, produced::upTo);

    Layout shuffled = repartitionInStreams(source, topic);
    if (!shuffled.matches(produced)) {
      throw new IllegalStateException("Streams and the producer placed the flights differently.");
    }
    screen.say(
        ("A Streams application pins the same plan. Its repartition topic holds the same %s"
                + " flights, each on the same partition.")
            .formatted(Text.count(shuffled.total())));
    screen.note("Ranges, from Streams", shuffled);
  }

  private void sampleInStreams(String source, String target) {
    CompletableFuture<SampledPlan> published = new CompletableFuture<>();
    SamplingListener listener =
        new SamplingListener() {
          @Override
          public void onPlan(SampledPlan sampled) {
            published.complete(sampled);
          }

          @Override
          public void onWarning(String message) {
            published.completeExceptionally(new KafkaException(message));
          }
        };
    StreamsBuilder builder = new StreamsBuilder();
    Sampler.of(Strategy.range(PARTITIONS).withKey(ORIGIN))
        .withTarget(target)
        .withMinRecords(flights.size())
        .withInterval(Duration.ofMillis(500))
        .withListener(listener)
        .attach(stream(builder, source), "origins", STRINGS, STRINGS);
    cluster.run(builder, cluster.application("sampler"), published);
  }

  private Layout repartitionInStreams(String source, String governed) {
    Properties application = cluster.application("shuffler");
    Plan plan = Pinning.pin(application, governed);
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    AtomicInteger arrived = new AtomicInteger();
    StreamsBuilder builder = new StreamsBuilder();
    Evenkeel.repartition(
            stream(builder, source), plan, Repartitioned.with(STRINGS, STRINGS).withName("ranges"))
        .toStream()
        .foreach(
            (origin, destination) -> {
              if (arrived.incrementAndGet() == flights.size()) {
                done.complete(true);
              }
            });
    cluster.run(builder, application, done);
    return origins(application.get(StreamsConfig.APPLICATION_ID_CONFIG) + "-ranges-repartition");
  }

  private void hotKeys(String source, HotKeys hotKeys) {
    boolean spread = hotKeys == HotKeys.SPREAD;
    String name = spread ? "Hot keys spread" : "Hot keys isolated";
    screen.heading(name);
    screen.say(
        spread
            ? "A hot key is dealt over several partitions, which gives up its order."
            : "An airport with more than a partition's fair share gets one to itself. No plan that"
                + " keeps keys whole can do better than the busiest airport alone.");
    String topic = cluster.createTopic(spread ? "spread" : "isolated");
    Sampler.of(Strategy.hash(PARTITIONS).withKey(ORIGIN).withHotKeys(hotKeys))
        .withTarget(topic)
        .sample(cluster.config(), source);
    Layout layout = replay(topic, followingPlans(topic));
    screen.chart(name, layout, layout::heaviest);
  }

  private void avroKeys() {
    screen.heading("Avro keys, in ranges of origin and then date");
    screen.say(
        ("The key is an Avro record, with its schema in %s. A second column lets a bound fall"
                + " inside a busy airport. The routes come with no dates: the flights are shuffled"
                + " and dealt evenly over the days of January to June.")
            .formatted(registry.isLocal() ? "an in-memory registry" : "your registry"));
    String source = cluster.createTopic("avro");
    String topic = cluster.createTopic("avro-ranges");
    sendDepartures(source, Map.of());
    try (AvroSerde<GenericRecord> serde = registry.keySerde()) {
      Sampler.of(Strategy.range(PARTITIONS).withKey("origin, date"))
          .withDecoding(Decoding.NONE.withKeyDeserializer(serde.deserializer()))
          .withTarget(topic)
          .sample(cluster.config(), source);
      sendDepartures(topic, followingPlans(topic));
      Layout layout = whole(cluster.read(topic, serde.deserializer(), Tour::describe), topic);
      screen.chart("Avro ranges (origin, date)", layout, layout::upTo);
    }
  }

  private void sendDepartures(String topic, Map<String, Object> placement) {
    registry.expectKeysOf(topic);
    try (AvroSerde<GenericRecord> serde = registry.keySerde()) {
      cluster.send(topic, flights, Tour::departure, serde.serializer(), placement);
    }
  }

  private Map<String, Object> followingPlans(String topic) {
    Map<String, Object> config = cluster.config();
    config.keySet().retainAll(List.of(PlanTopic.TOPIC_CONFIG));
    config.put("partitioner.class", PlanPartitioner.class);
    config.put("evenkeel.topics", topic);
    return config;
  }

  private Layout replay(String topic, Map<String, Object> placement) {
    cluster.send(topic, flights, Flight::origin, STRINGS.serializer(), placement);
    return origins(topic);
  }

  private Layout origins(String topic) {
    return whole(cluster.read(topic, STRINGS.deserializer(), Function.identity()), topic);
  }

  private Layout whole(Layout layout, String topic) {
    if (layout.total() != flights.size()) {
      throw new IllegalStateException(
          "Topic %s holds %d of the %d flights.".formatted(topic, layout.total(), flights.size()));
    }
    return layout;
  }

  private static KStream<String, String> stream(StreamsBuilder builder, String topic) {
    return builder.stream(topic, Consumed.with(STRINGS, STRINGS));
  }

  private static GenericRecord departure(Flight flight) {
    GenericRecord key = new GenericData.Record(DEPARTURE);
    key.put("origin", flight.origin());
    key.put("date", (int) flight.date().toEpochDay());
    return key;
  }

  private static String describe(GenericRecord key) {
    Object date = key.get("date");
    // The user's settings may have turned on Avro's logical types.
    return key.get("origin")
        + " "
        + (date instanceof Integer day ? LocalDate.ofEpochDay(day) : date);
  }
}
