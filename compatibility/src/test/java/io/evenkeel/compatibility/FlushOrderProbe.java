package io.evenkeel.compatibility;

import static org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse.SHUTDOWN_CLIENT;

import io.evenkeel.streams.Evenkeel;
import java.io.IOException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers.InMemoryDslStoreSuppliers;

/**
 * Counts a topic with the combiner, and halts the instant that a commit of its input has succeeded.
 * Whatever the combiner held at that commit is then lost for good.
 */
public final class FlushOrderProbe implements ConsumerInterceptor<Object, Object> {
  static final String INPUT = "flush-order-input";
  static final int HALTED = 42;

  /** Far enough for the combiner to be at work, and well before the end of the input. */
  static final int HALT_FROM_OFFSET = 4000;

  /** Takes the brokers and the application's id. */
  public static void main(String[] args) throws IOException {
    Properties config = new Properties();
    config.put("bootstrap.servers", args[0]);
    config.put("application.id", args[1]);
    config.put("dsl.store.suppliers.class", InMemoryDslStoreSuppliers.class.getName());
    config.put("commit.interval.ms", "100");
    config.put("max.poll.records", "100");
    config.put("repartition.purge.interval.ms", "3600000");
    config.put("main.consumer.interceptor.classes", FlushOrderProbe.class.getName());
    StreamsBuilder builder = new StreamsBuilder();
    Serde<String> strings = Serdes.String();
    Evenkeel.countByKey(
        builder.stream(INPUT, Consumed.with(strings, strings))
            .peek((key, value) -> LockSupport.parkNanos(100_000)),
        Grouped.with("count", strings, strings),
        Materialized.as("count"));
    KafkaStreams streams = new KafkaStreams(builder.build(), config);
    streams.setUncaughtExceptionHandler(
        failure -> {
          failure.printStackTrace();
          Runtime.getRuntime().halt(1);
          return SHUTDOWN_CLIENT;
        });
    streams.start();
    // Standard input ends when the test's JVM does.
    System.in.read();
    Runtime.getRuntime().halt(0);
  }

  @Override
  public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {
    OffsetAndMetadata input = offsets.get(new TopicPartition(INPUT, 0));
    if (input != null && input.offset() >= HALT_FROM_OFFSET) {
      Runtime.getRuntime().halt(HALTED);
    }
  }

  @Override
  public ConsumerRecords<Object, Object> onConsume(ConsumerRecords<Object, Object> records) {
    return records;
  }

  @Override
  public void configure(Map<String, ?> settings) {}

  @Override
  public void close() {}
}
