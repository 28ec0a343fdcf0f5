package io.evenkeel.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.consumer.OrderedConsumer;
import io.evenkeel.producer.PlannedProducer;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A producer or a consumer of {@link OrderingIT}, as a process. Each appends a line to a shared
 * file for each record that it is sure of, so the file has the order in which that happened.
 */
final class OrderedClient {
  static final int KEYS = 12;
  static final String ABORTED = "aborted";

  private OrderedClient() {}

  /** Takes the role, the brokers, the topic, the file, a name, and the number to count from. */
  public static void main(String[] args) throws Exception {
    Map<String, Object> config =
        new HashMap<>(Map.of("bootstrap.servers", args[1], "request.timeout.ms", 5000));
    // Standard input ends when the test wants a clean stop, or has gone.
    CompletableFuture<Void> stop = CompletableFuture.runAsync(OrderedClient::awaitEndOfInput);
    try (OutputStream file = new FileOutputStream(args[3], true)) {
      if (args[0].equals("consume")) {
        config.putAll(
            Map.of(
                "group.id",
                args[4],
                "session.timeout.ms",
                6000,
                "heartbeat.interval.ms",
                500,
                "max.poll.records",
                50,
                "isolation.level",
                "read_committed",
                "fetch.max.wait.ms",
                100));
        consume(config, args[2], file, stop);
      } else {
        config.putAll(Map.of("evenkeel.topics", args[2], "evenkeel.plan.wait.ms", 60_000));
        if (args[0].equals("transact")) {
          config.put("transactional.id", args[4]);
        }
        produce(config, args[2], args[4], Long.parseLong(args[5]), file, stop);
      }
    }
  }

  private static void consume(
      Map<String, Object> config, String topic, OutputStream file, Future<?> stop) {
    try (Consumer<String, String> consumer =
        new OrderedConsumer<>(config, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of(topic));
      while (!stop.isDone()) {
        for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(100))) {
          LockSupport.parkNanos(record.partition() == 0 ? 8_000_000 : 500_000);
          append(file, record.key() + " " + record.value());
        }
      }
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback notes what was stored.
  private static void produce(
      Map<String, Object> config,
      String topic,
      String name,
      long first,
      OutputStream file,
      Future<?> stop) {
    boolean transactional = config.containsKey("transactional.id");
    Random random = new Random(first);
    try (Producer<String, String> producer =
        new PlannedProducer<>(config, new StringSerializer(), new StringSerializer())) {
      if (transactional) {
        producer.initTransactions();
      }
      for (long number = first; !stop.isDone(); LockSupport.parkNanos(100_000_000)) {
        boolean aborts = transactional && random.nextInt(4) == 0;
        List<String> lines = new ArrayList<>();
        if (transactional) {
          producer.beginTransaction();
        }
        for (int i = 0; i < 10; i++) {
          ProducerRecord<String, String> record =
              new ProducerRecord<>(
                  topic,
                  name + "-" + random.nextInt(KEYS),
                  aborts ? ABORTED : String.valueOf(number++));
          String line = record.key() + " " + record.value();
          lines.add(line);
          producer.send(
              record,
              (metadata, failure) -> {
                if (failure == null && !transactional) {
                  append(file, line);
                }
              });
        }
        if (aborts) {
          producer.flush();
          producer.abortTransaction();
        } else if (transactional) {
          producer.commitTransaction();
          lines.forEach(line -> append(file, line));
        }
      }
    }
  }

  private static void append(OutputStream file, String line) {
    try {
      file.write((line + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void awaitEndOfInput() {
    try {
      System.in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
