package io.evenkeel.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.sampling.Sampler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.TaskCorruptedException;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * After a timeout, Streams closes a task and starts it again with the same processors, and keeps
 * the timers that they had set.
 */
@Tag("broker")
class RevivedTasksOnBrokerTest {
  private static final Serde<String> STRINGS = Serdes.String();
  private static final int RECORDS = 600;

  @Test
  void everyOperatorGoesOnAndLosesNothing(@TempDir Path state) {
    try (TestApplication app = new TestApplication(state)) {
      String input = app.topics.create("in", 1);
      String output = app.topics.create("out", 1);
      Set<String> failed = ConcurrentHashMap.newKeySet();
      StreamsBuilder builder = new StreamsBuilder();
      KStream<String, String> records = builder.stream(input, Driver.strings());
      Strategy ranges = Strategy.range(2).withKey("k string");
      TimeWindows windows = TimeWindows.ofSizeWithNoGrace(Duration.ofMillis(100));

      Sampler.of(ranges).attach(records, "sampled", STRINGS, STRINGS);
      Evenkeel.countByKey(records, Grouped.as("counted"), Materialized.as("counted"));
      List.of(
              Evenkeel.balance(records, Strategy.hash(2), Repartitioned.as("balanced")).toStream(),
              Evenkeel.repartitionByKey(records, Repartitioned.as("aligned")),
              Evenkeel.sortByKey(
                      records, ranges, windows, Duration.ofMillis(500), Repartitioned.as("sorted"))
                  .dropLate()
                  .toStream(),
              records)
          .forEach(
              stream ->
                  stream
                      .processValues(() -> new FailsOnce(failed))
                      .to(output, Produced.with(STRINGS, STRINGS)));
      long start = System.currentTimeMillis() - 60_000;
      for (int i = 0; i < RECORDS; i++) {
        app.send(input, 0, start + i, "key", String.valueOf(i));
      }

      app.start(builder, Map.of());

      app.await(
          () -> assertThat(app.lines(output).stream().distinct().count()).isEqualTo(4L * RECORDS));
      assertThat(failed).hasSize(4);
    }
  }

  private static final class FailsOnce extends ContextualFixedKeyProcessor<String, String, String> {
    private final Set<String> failed;

    FailsOnce(Set<String> failed) {
      this.failed = failed;
    }

    @Override
    public void process(FixedKeyRecord<String, String> record) {
      if (record.value().equals("300") && failed.add(context().taskId().toString())) {
        throw new TaskCorruptedException(Set.of(context().taskId()));
      }
      context().forward(record.withValue(context().taskId().subtopology() + ":" + record.value()));
    }
  }
}
