package io.evenkeel.examples;

import io.evenkeel.plan.Plan;
import io.evenkeel.streams.Evenkeel;
import io.evenkeel.streams.PlannedStream;
import io.evenkeel.streams.PlannedTable;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import java.util.Properties;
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
final class CoPartitionedJoin implements Example {
  private static final Serde<String> STRINGS = Serdes.String();

  @Override
  public String name() {
    return "co-partitioned-join";
  }

  @Override
  public String description() {
    return "Joins strings to --table as left|right, with no shuffle if the topics' plans agree.";
  }

  @Override
  public boolean readsTable() {
    return true;
  }

  @Override
  public void define(StreamsBuilder builder, ExampleContext context) {
    PlannedTable<String, String> table =
        declared(builder, context, context.table()).toTable(Materialized.as("rows"));

    declared(builder, context, context.input())
        .join(
            table,
            (left, right) -> left + "|" + right,
            Joined.with(STRINGS, STRINGS, STRINGS, "join"))
        .toStream()
        .to(context.output(), Produced.with(STRINGS, STRINGS));
  }

  private static PlannedStream<String, String> declared(
      StreamsBuilder builder, ExampleContext context, String topic) {
    Properties config = context.streamsConfig();
    try (PlanTopic plans = PlanTopic.open(config)) {
      Plan current =
          plans
              .active(topic)
              .map(PlanVersion::plan)
              .orElse(Plan.kafkaDefault(context.partitions(topic)));
      // Pinned, so that a key which moves later stops the join and does not miss its row.
      Plan plan = plans.pin(config.getProperty("application.id"), topic, current);
      return Evenkeel.stream(builder, topic, plan, Consumed.with(STRINGS, STRINGS));
    }
  }
}
