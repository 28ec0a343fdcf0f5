package io.evenkeel.benchmarks.cli;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Setups;
import io.evenkeel.benchmarks.SmallJvm;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * The whole of {@code evenkeel analyze} and {@code audit} beside a consumer that only polls. All
 * run in a JVM of their own with a 256 MB heap and the launcher's collector.
 */
public final class TopicReading implements Suite {
  private static final String PEER = "a bare consumer";
  private static final int PARTITIONS = 12;
  private static final int VALUE_BYTES = 100;
  private static final int SMALL = 3_000_000;
  private static final int LARGE = 30_000_000;

  /** The records that each reader gets through before it is timed. */
  private static final int WARM_UP = 15_000_000;

  @Override
  public void run(Report report) throws IOException, InterruptedException {
    Function<Random, String> many =
        random -> "user-" + (int) Math.pow(1_000_000, random.nextDouble());
    Function<Random, String> distinct = random -> Long.toHexString(random.nextLong());
    try (LocalKafka kafka = LocalKafka.start()) {
      compare(report, kafka, "Zipf over a million keys", many, SMALL);

      double small = compare(report, kafka, "distinct keys", distinct, SMALL);
      double large = compare(report, kafka, "distinct keys", distinct, LARGE);
      report.atMost(
          "analyze, time for 30 million records over that for 3 million", "×", large / small, 11);
    }
  }

  /** Returns analyze's seconds. */
  private static double compare(
      Report report, LocalKafka kafka, String keys, Function<Random, String> key, int records)
      throws IOException, InterruptedException {
    String topic = Topics.of(kafka).create("reading", PARTITIONS);
    fill(kafka, topic, key, records);
    String output =
        SmallJvm.run(
            TopicReading.class, kafka.bootstrapServers(), topic, Integer.toString(records));
    Topics.of(kafka).delete(topic);
    double[] seconds = output.lines().mapToDouble(Double::parseDouble).toArray();
    double[] rates = Arrays.stream(seconds).map(each -> records / 1e6 / each).toArray();
    String what =
        "analyze in 256 MB, %d million records of %d bytes, %s"
            .formatted(records / 1_000_000, VALUE_BYTES, keys);
    report.rates(what, PEER, "M records/s", rates[0], rates[1], 0.8);
    report.rates("audit in 256 MB, the same", PEER, "M records/s", rates[2], rates[1], 0.8);
    return seconds[0];
  }

  private static void fill(
      LocalKafka kafka, String topic, Function<Random, String> key, int records) {
    Random random = new Random(1);
    byte[] value = new byte[VALUE_BYTES];
    try (var producer = Setups.producer(kafka, Map.of("batch.size", 256 << 10))) {
      for (int i = 0; i < records; i++) {
        var unused = producer.send(new ProducerRecord<>(topic, key.apply(random), value));
      }
    }
  }

  /** The reading JVM: given a broker, a topic and its size, it prints the times. */
  public static void main(String[] args) {
    int records = Integer.parseInt(args[2]);
    Arrays.stream(
            Timing.medians(
                (WARM_UP + records - 1) / records,
                records > SMALL ? 1 : 3,
                () ->
                    Timing.evenkeel(
                        records, "analyze", "--bootstrap-server", args[0], "--topic", args[1]),
                () -> poll(args[0], args[1], records),
                () ->
                    Timing.evenkeel(
                        records, "audit", "--bootstrap-server", args[0], "--topic", args[1])))
        .forEach(System.out::println);
  }

  private static void poll(String broker, String topic, int records) {
    Map<String, Object> config =
        new HashMap<>(Map.of("bootstrap.servers", broker, "auto.offset.reset", "earliest"));
    // The consumer is tuned as analyze tunes its own.
    config.put("max.poll.records", 2000);
    config.put("max.partition.fetch.bytes", 2 << 20);
    config.put("fetch.max.bytes", 8 << 20);
    config.put("receive.buffer.bytes", -1);
    config.put("fetch.max.wait.ms", 5);
    try (Consumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(
          IntStream.range(0, PARTITIONS).mapToObj(p -> new TopicPartition(topic, p)).toList());
      for (int read = 0; read < records; ) {
        read += consumer.poll(Duration.ofMillis(100)).count();
      }
    }
  }
}
