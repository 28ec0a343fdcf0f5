package newcomer;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.kafka.core.KafkaTemplate;

/** Does what the README says, with its snippets put in by the script beside this project. */
@SpringBootApplication
public class Newcomer {
  private static final Serde<String> TEXT = Serdes.String();
  private static final int RECORDS = 1200;

  public static void main(String[] args) throws Exception {
    try (LocalKafka kafka = LocalKafka.start()) {
      Stream.of("flights", "flights-even", "flights-by-origin")
          .forEach(name -> Topics.of(kafka).createNamed(name, 12, Map.of()));

      produce(kafka, "properties-1", "flights");
      check("Spark SQL puts \"a\" on 2 of 12", partitionOfA(kafka, "flights") == 2);

      for (String command : Files.readAllLines(Path.of("sh-3"))) {
        String line = command + " --bootstrap-server " + kafka.bootstrapServers();
        check(command, new ProcessBuilder("sh", "-c", line).inheritIO().start().waitFor() == 0);
      }
      produce(kafka, "properties-2", "flights-even");
      sendThroughSpring(kafka);
      int isolated = partitionOfA(kafka, "flights-even");
      check(
          "the hot key is alone, from a plain producer and from Spring",
          read(kafka, "flights-even").stream()
              .allMatch(record -> record.key().equals("a") == (record.partition() == isolated)));

      repartitionByRange(kafka);
    }
  }

  private static void produce(LocalKafka kafka, String snippet, String topic) throws Exception {
    Properties props = new Properties();
    try (Reader settings = Files.newBufferedReader(Path.of(snippet))) {
      props.load(settings);
    }
    props.putAll(kafka.clientConfig());
    try (var producer = new KafkaProducer<>(props, TEXT.serializer(), TEXT.serializer())) {
      for (int i = 0; i < RECORDS; i++) {
        producer.send(new ProducerRecord<>(topic, key(i), "value"));
      }
    }
  }

  @SuppressWarnings("unchecked")
  private static void sendThroughSpring(LocalKafka kafka) throws Exception {
    String servers = "--spring.kafka.bootstrap-servers=" + kafka.bootstrapServers();
    try (var context = SpringApplication.run(Newcomer.class, servers)) {
      KafkaTemplate<String, String> template = context.getBean(KafkaTemplate.class);
      for (int i = 0; i < RECORDS; i++) {
        template.send("flights-even", key(i), "value");
      }
      MeterRegistry meters = context.getBean(MeterRegistry.class);
      check(
          "Micrometer has the plan's version",
          meters.get("evenkeel.plan.version").gauge().value() == 1);
    }
    check("both producers wrote", read(kafka, "flights-even").size() == 2 * RECORDS);
  }

  private static void repartitionByRange(LocalKafka kafka) throws Exception {
    Properties props = new Properties();
    props.putAll(kafka.clientConfig());
    props.put("application.id", "newcomer");
    props.put("state.dir", "state");
    StreamsBuilder builder = new StreamsBuilder();
    // README: java

    CountDownLatch copied = new CountDownLatch(RECORDS);
    builder.stream("flights-by-origin", Consumed.with(TEXT, TEXT))
        .foreach((key, value) -> copied.countDown());
    try (KafkaStreams streams = new KafkaStreams(builder.build(), props)) {
      streams.start();
      check("Streams copies every record", copied.await(2, TimeUnit.MINUTES));
    }
    List<Integer> partitions =
        read(kafka, "flights-by-origin").stream()
            .sorted((a, b) -> a.key().compareTo(b.key()))
            .map(ConsumerRecord::partition)
            .toList();
    check(
        "all 12 partitions are used, in key order",
        partitions.equals(partitions.stream().sorted().toList())
            && partitions.stream().distinct().count() == 12);
  }

  private static String key(int record) {
    return record % 3 == 0 ? "a" : "key-" + record;
  }

  private static int partitionOfA(LocalKafka kafka, String topic) {
    return read(kafka, topic).stream()
        .filter(record -> record.key().equals("a"))
        .findFirst()
        .orElseThrow()
        .partition();
  }

  private static List<ConsumerRecord<String, String>> read(LocalKafka kafka, String topic) {
    return Topics.of(kafka).read(topic, TEXT.deserializer(), TEXT.deserializer());
  }

  private static void check(String claim, boolean holds) {
    if (!holds) {
      throw new AssertionError(claim);
    }
    System.out.println("ok: " + claim);
  }
}
