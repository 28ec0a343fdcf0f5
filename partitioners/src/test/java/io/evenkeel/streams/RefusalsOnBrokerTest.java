package io.evenkeel.streams;

import static io.evenkeel.streams.Driver.strings;
import static io.evenkeel.streams.Plans.RANGES;
import static io.evenkeel.streams.Plans.SPREAD;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.plan.Plan;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.LogAndContinueProcessingExceptionHandler;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Mistakes of placement, under a handler that skips every record that it is asked about. */
@Tag("broker")
class RefusalsOnBrokerTest {
  private final StreamsBuilder builder = new StreamsBuilder();
  private TestApplication cluster;
  private String input;

  @BeforeEach
  void writeInput(@TempDir Path state) {
    cluster = new TestApplication(state);
    input = cluster.topics.create("in", 4);
    IntStream.range(0, 26)
        .forEach(
            i ->
                cluster.send(
                    input,
                    RANGES,
                    System.currentTimeMillis(),
                    String.valueOf((char) ('a' + i)),
                    ""));
    cluster.flush();
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  @Test
  void aRecordThatAnotherPlanWrote() {
    Evenkeel.stream(builder, input, Plan.kafkaDefault(4), strings())
        .countByKey(Grouped.as("n"), Materialized.as("n"));

    assertThat(failure()).contains("Its writer follows another plan");
  }

  @Test
  void aPlainTableThatAPlanWrote() {
    KStream<String, String> stream =
        builder.stream(cluster.topics.create("clicks", 4), strings())
            .selectKey((key, value) -> key);
    Evenkeel.skewJoin(
        stream, builder.table(input, strings()), String::concat, SPREAD, Joined.as("j"));

    assertThat(failure()).contains("Read the table's topic with Evenkeel.stream");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSplitKeyOnACompactedTopic(boolean shuffled) {
    String output = cluster.topics.create("out", 4, Map.of("cleanup.policy", "compact"));
    KStream<String, String> stream = builder.stream(input);
    if (shuffled) {
      Evenkeel.repartition(stream, SPREAD, Repartitioned.as("r")).to(output);
    } else {
      Evenkeel.to(stream, output, SPREAD, Produced.as("out"));
    }

    assertThat(failure()).contains("is compacted, and this placement splits keys");
    assertThat(cluster.read(output)).isEmpty();
  }

  @Test
  void aTopicThatWasCreatedOnUseWithOnePartition() {
    Evenkeel.to(
        builder.<String, String>stream(input), input + "-misspelt", RANGES, Produced.as("out"));

    assertThat(failure()).contains(input + "-misspelt", "4");
  }

  private String failure() {
    cluster.start(
        builder,
        Map.of("processing.exception.handler", LogAndContinueProcessingExceptionHandler.class));
    return cluster.awaitFailure();
  }
}
