package io.evenkeel.benchmarks.operators;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.GroupState.STABLE;
import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.SHUTDOWN_CLIENT;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.local.LocalKafka;
import io.evenkeel.local.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;

/** Times topologies over loaded topics, from their first record to the end of their work. */
public final class Race {
  public static final Serde<String> STRINGS = Serdes.String();

  private final LocalKafka kafka = LocalKafka.shared();

  /** A topology, which adds to {@code done} as it gets through its work. */
  public interface Entrant {
    void define(StreamsBuilder builder, KStream<String, String> input, LongAdder done);
  }

  /** A new topic that holds these records. Those with no key go to each partition in turn. */
  public String load(int partitions, int records, IntFunction<KeyValue<String, String>> record) {
    return load(
        partitions,
        records,
        (topic, i) -> {
          KeyValue<String, String> next = record.apply(i);
          return new ProducerRecord<>(
              topic, next.key == null ? i % partitions : null, next.key, next.value);
        });
  }

  /** As above, with each record made from the topic's name and its own number. */
  @SuppressWarnings("FutureReturnValueIgnored") // With a record lost, no topology would finish.
  String load(
      int partitions,
      int records,
      BiFunction<String, Integer, ProducerRecord<String, String>> record) {
    String topic = Topics.of(kafka).create("input", partitions);
    Map<String, Object> config = kafka.clientConfig();
    config.put("batch.size", 64 << 10);
    config.put("linger.ms", 50);
    try (Producer<String, String> producer =
        new KafkaProducer<>(config, STRINGS.serializer(), STRINGS.serializer())) {
      for (int i = 0; i < records; i++) {
        producer.send(record.apply(topic, i));
      }
    }
    return topic;
  }

  /** Runs a new application until it has done this much work. */
  public double seconds(String topic, long work, Map<String, ?> settings, Entrant entrant)
      throws IOException {
    return seconds(topic, work, settings, entrant, () -> {});
  }

  /** As above, with traffic that starts once the application runs. */
  double seconds(
      String topic, long work, Map<String, ?> settings, Entrant entrant, Runnable traffic)
      throws IOException {
    AtomicLong start = new AtomicLong();
    LongAdder done = new LongAdder();
    StreamsBuilder builder = new StreamsBuilder();
    KStream<String, String> input =
        builder.stream(topic, Consumed.with(STRINGS, STRINGS))
            .peek(
                (key, value) -> {
                  if (start.get() == 0) {
                    start.compareAndSet(0, System.nanoTime());
                  }
                });
    entrant.define(builder, input, done);

    var state = Files.createTempDirectory("evenkeel-race-");
    Properties config = new Properties();
    config.putAll(kafka.clientConfig());
    config.put("application.id", "race-" + UUID.randomUUID());
    config.put("state.dir", state.toString());
    config.put("num.stream.threads", 2);
    config.put("heartbeat.interval.ms", 200);

    config.putAll(settings);
    CompletableFuture<Boolean> failure = new CompletableFuture<>();
    try (KafkaStreams streams = new KafkaStreams(builder.build(), config)) {
      streams.setUncaughtExceptionHandler(
          thrown -> {
            failure.completeExceptionally(thrown);
            return SHUTDOWN_CLIENT;
          });
      // Until the group has settled, some threads would run while others wait for a rebalance.
      streams.pause();
      streams.start();
      awaitSettled(config, failure);
      streams.resume();
      traffic.run();
      while (done.sum() < work && failure.getNow(true)) {
        LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
      }
      return (System.nanoTime() - start.get()) / 1e9;
    } finally {
      Utils.delete(state.toFile());
    }
  }

  /** Reports the median rates of three runs in turn, after one that warms up. */
  public void compare(
      Report report,
      String what,
      String peer,
      String topic,
      int records,
      double target,
      Entrant plain,
      Entrant ours)
      throws IOException {
    compare(report, what, peer, topic, records, target, Map.of(), plain, ours);
  }

  /** As above, with these settings for both. */
  void compare(
      Report report,
      String what,
      String peer,
      String topic,
      int records,
      double target,
      Map<String, ?> settings,
      Entrant plain,
      Entrant ours)
      throws IOException {
    double[][] rates = new double[2][4];
    for (int round = 0; round < 4; round++) {
      rates[0][round] = records / 1e3 / seconds(topic, records, settings, plain);
      rates[1][round] = records / 1e3 / seconds(topic, records, settings, ours);
    }
    Arrays.stream(rates).forEach(rounds -> Arrays.sort(rounds, 1, 4));
    report.rates(what, peer, "k records/s", rates[1][2], rates[0][2], target);
  }

  private void awaitSettled(Properties config, CompletableFuture<?> failure) {
    String group = config.getProperty("application.id");
    int threads = Integer.parseInt(String.valueOf(config.get("num.stream.threads")));
    try (Admin admin = Admin.create(kafka.clientConfig())) {
      for (int stableChecks = 0; stableChecks < 5 && !failure.isDone(); ) {
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
        var described = admin.describeConsumerGroups(List.of(group)).describedGroups().get(group);
        var stable =
            requireNonNull(described)
                .thenApply(g -> g.groupState() == STABLE && g.members().size() == threads);
        boolean settled =
            stable.toCompletionStage().toCompletableFuture().exceptionally(absent -> false).join();
        stableChecks = settled ? stableChecks + 1 : 0;
      }
    }
  }
}
