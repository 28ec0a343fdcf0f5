package io.evenkeel.compatibility;

import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * Counts each key's records in a cached RocksDB store, and keeps the last value in one in memory.
 * It writes {@code count|previous|value}.
 */
final class BalanceApplication {
  static final int PARTITIONS = 4;

  private BalanceApplication() {}

  public static void main(String[] args) throws IOException {
    Instance.run(args[0], BalanceApplication::define);
  }

  private static void define(StreamsBuilder builder, Properties config) {
    Tripwire.file = Path.of(config.getProperty("tripwire"));
    config.put("producer.interceptor.classes", Tripwire.class.getName());
    config.put("main.consumer.interceptor.classes", Tripwire.class.getName());
    Evenkeel.balance(
            builder.<String, String>stream(config.getProperty("input")),
            Strategy.hash(PARTITIONS),
            Repartitioned.as("keys"))
        .aggregate(
            () -> "0|",
            (key, value, last) ->
                Long.parseLong(last.substring(0, last.indexOf('|'))) + 1 + "|" + value,
            Materialized.as("counts"))
        .processValues(
            Previous::new,
            Stores.keyValueStoreBuilder(
                Stores.inMemoryKeyValueStore("previous"), Serdes.String(), Serdes.String()))
        .toStream()
        .to(config.getProperty("results"));
  }

  private static final class Previous extends ContextualFixedKeyProcessor<String, String, String> {
    @Override
    public void process(FixedKeyRecord<String, String> record) {
      KeyValueStore<String, String> store = context().getStateStore("previous");
      String[] countAndValue = record.value().split("\\|", -1);
      String previous = Objects.requireNonNullElse(store.get(record.key()), "0");
      store.put(record.key(), countAndValue[1]);
      context()
          .forward(record.withValue(countAndValue[0] + "|" + previous + "|" + countAndValue[1]));
    }
  }

  /**
   * Halts the first instance that sends or receives the kind of message that a file names, as in
   * {@code send S 100}, so many milliseconds later.
   */
  public static final class Tripwire
      implements ProducerInterceptor<byte[], byte[]>, ConsumerInterceptor<byte[], byte[]> {
    static volatile Path file;

    @Override
    public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
      see("send", record.topic(), record.value());
      return record;
    }

    @Override
    public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
      records.forEach(record -> see("receive", record.topic(), record.value()));
      return records;
    }

    private static void see(String way, String topic, byte[] value) {
      try {
        if (topic.endsWith("-keys-repartition") && value[1] != 'D' && Files.exists(file)) {
          String[] wanted = Files.readString(file).split(" ", -1);
          if (wanted[0].equals(way)
              && wanted[1].charAt(0) == value[1]
              && Files.deleteIfExists(file)) {
            CompletableFuture.delayedExecutor(Long.parseLong(wanted[2]), TimeUnit.MILLISECONDS)
                .execute(() -> Runtime.getRuntime().halt(1));
          }
        }
      } catch (IOException takenByTheOther) {
        // It goes on, then.
      }
    }

    @Override
    public void onAcknowledgement(RecordMetadata metadata, Exception failure) {}

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }
}
