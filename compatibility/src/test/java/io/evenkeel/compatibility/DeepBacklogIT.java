package io.evenkeel.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.local.LocalKafka;
import io.evenkeel.streams.Evenkeel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * One sender is so far behind that what the others have sent cannot wait in a 256 MB heap. {@code
 * -Dbacklog.mb=N} sets how far.
 */
@Tag("broker")
@Tag("slow")
class DeepBacklogIT {
  private static final int RECORDS = 1024 * Integer.getInteger("backlog.mb", 400);
  private static final long START = System.currentTimeMillis() - Duration.ofDays(1).toMillis();

  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void whatWaitsForItLeavesInOrder(@TempDir Path folder) throws Exception {
    Path release = folder.resolve("release");
    Map<String, String> settings =
        Map.of(
            "release",
            release.toString(),
            "num.stream.threads",
            "4",
            "max.poll.records",
            "1000",
            "commit.interval.ms",
            "30000",
            "max.poll.interval.ms",
            "1800000",
            "session.timeout.ms",
            "45000");
    try (LocalKafka kafka = LocalKafka.start();
        CrashRun run =
            new CrashRun(kafka, "deep", KafkaRelease.V4_4, settings, folder)
                .of(Application.class)) {
      // No thread can commit while a rebalance waits for the stalled one.
      run.createRepartitionTopic("by-key", 1);
      run.startInstance();
      run.awaitBusyThreads(4);
      run.send(List.of(new ProducerRecord<>(run.input, 0, START, "stall", "")));
      Random random = new Random(1);
      byte[] noise = new byte[768];
      for (int from = 0; from < RECORDS; from += 1024) {
        List<ProducerRecord<String, String>> megabyte = new ArrayList<>();
        for (int i = from; i < from + 1024; i++) {
          random.nextBytes(noise);
          megabyte.add(
              new ProducerRecord<>(
                  run.input,
                  1 + i % 2,
                  START + 1 + i,
                  "key",
                  Base64.getEncoder().encodeToString(noise)));
        }
        run.send(megabyte);
      }
      run.patiently()
          .atMost(Duration.ofMinutes(15))
          .until(() -> run.committed("deep-by-key-repartition") >= RECORDS);
      assertThat(run.read(run.results)).isEmpty();

      Files.createFile(release);

      run.patiently()
          .atMost(Duration.ofMinutes(15))
          .untilAsserted(() -> assertThat(run.read(run.results)).hasSize(RECORDS / 1024 + 1));
    }
  }

  /**
   * Stalls at one key until a file exists. It reports every 1,024th record, if all came in order.
   */
  static final class Application {
    private Application() {}

    public static void main(String[] args) throws IOException {
      Instance.run(args[0], Application::define);
    }

    private static void define(StreamsBuilder builder, Properties config) {
      KStream<String, String> input =
          builder.<String, String>stream(config.getProperty("input"))
              .peek(
                  (key, value) -> {
                    while (key.equals("stall")
                        && !Files.exists(Path.of(config.getProperty("release")))) {
                      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
                    }
                  });
      Evenkeel.repartitionByKey(
              input, Repartitioned.<String, String>as("by-key").withNumberOfPartitions(1))
          .processValues(InOrder::new)
          .to(config.getProperty("results"));
    }
  }

  private static final class InOrder extends ContextualFixedKeyProcessor<String, String, String> {
    private long first;
    private long count;

    @Override
    public void process(FixedKeyRecord<String, String> record) {
      first = count == 0 ? record.timestamp() : first;
      if (record.timestamp() != first + count) {
        throw new IllegalStateException("Record " + count + " is " + (record.timestamp() - first));
      } else if (count++ % 1024 == 0) {
        context().forward(record.withValue(""));
      }
    }
  }
}
