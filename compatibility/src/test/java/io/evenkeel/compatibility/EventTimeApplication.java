package io.evenkeel.compatibility;

import io.evenkeel.plan.Plan;
import io.evenkeel.streams.Evenkeel;
import java.io.IOException;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.LogAndContinueProcessingExceptionHandler;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.Suppressed;

/**
 * Everything of event time that reaches past Streams' public API, in one small application. It
 * passes its input through {@code repartitionByKey} and {@code suppress}, under a handler that
 * skips every failure. A record in the table's topic lies against its declared plan.
 */
final class EventTimeApplication {
  private EventTimeApplication() {}

  public static void main(String[] args) throws IOException {
    Instance.run(args[0], EventTimeApplication::define);
  }

  private static void define(StreamsBuilder builder, Properties config) {

    config.put("processing.exception.handler", LogAndContinueProcessingExceptionHandler.class);
    KStream<String, String> input =
        builder.stream(
            config.getProperty("input"), Consumed.with(Serdes.String(), Serdes.String()));
    Evenkeel.repartitionByKey(
            input, Repartitioned.<String, String>as("by-key").withNumberOfPartitions(1))
        .groupByKey()
        .windowedBy(OperatorsApplication.MINUTES)
        .count()
        .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
        .toStream()
        .map((at, count) -> KeyValue.pair(String.valueOf(at.window().start()), count.toString()))
        .to(config.getProperty("results"));
    Evenkeel.stream(
        builder, config.getProperty("table"), Plan.kafkaDefault(1), Consumed.as("declared"));
  }
}
