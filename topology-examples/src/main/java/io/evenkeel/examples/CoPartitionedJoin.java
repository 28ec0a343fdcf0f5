package io.evenkeel.examples;

import io.evenkeel.plan.Plan;
import io.evenkeel.streams.Evenkeel;
import io.evenkeel.streams.PlannedStream;
import io.evenkeel.streams.PlannedTable;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import java.util.Properties;
import java.util.function.ToIntFunction;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;

/**
 * Joins two topics, each declared as written by its active plan, or by Kafka's default if it has
 * none. Where the two plans agree, the topology has no repartition topic.
 */
public final class CoPartitionedJoin {
  private static final Serde<String> STRINGS = Serdes.String();

  private CoPartitionedJoin() {}

  /** Writes {@code left|right}. The function gives a topic's number of partitions. */
  public static void define(
      StreamsBuilder builder,
      Properties config,
      String input,
      String table,
      String output,
      ToIntFunction<String> partitions) {
    PlannedTable<String, String> rows =
        declared(builder, config, table, partitions.applyAsInt(table))
            .toTable(Materialized.as("rows"));

    declared(builder, config, input, partitions.applyAsInt(input))
        .join(
            rows,
            (left, right) -> left + "|" + right,
            Joined.with(STRINGS, STRINGS, STRINGS, "join"))
        .toStream()
        .to(output, Produced.with(STRINGS, STRINGS));
  }

  private static PlannedStream<String, String> declared(
      StreamsBuilder builder, Properties config, String topic, int partitions) {
    try (PlanTopic plans = PlanTopic.open(config)) {
      Plan current =
          plans.active(topic).map(PlanVersion::plan).orElse(Plan.kafkaDefault(partitions));
      // Pinned, so that a key which moves later stops the join and does not miss its row.
      Plan plan = plans.pin(config.getProperty("application.id"), topic, current);
      return Evenkeel.stream(builder, topic, plan, Consumed.with(STRINGS, STRINGS));
    }
  }
}
