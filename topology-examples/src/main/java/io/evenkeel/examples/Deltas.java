package io.evenkeel.examples;

import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.Evenkeel;
import java.util.Objects;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.api.ContextualFixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * Numbers each key's records and pairs each value with the one before. That needs state and order,
 * and keeps both while the shuffle moves heavy keys apart.
 */
public final class Deltas {
  private static final String STORE = "previous";

  private Deltas() {}

  /**
   * Writes each key with {@code n|previous|value}, to the partition of the task that made it. The
   * application must have {@code processing.guarantee=exactly_once_v2}.
   */
  public static void define(StreamsBuilder builder, String input, String output, int partitions) {
    Serde<String> strings = Serdes.String();
    Evenkeel.balance(
            builder.stream(input, Consumed.with(strings, strings))
                .filter((key, value) -> key != null),
            Strategy.hash(partitions),
            Repartitioned.with(strings, strings).withName("deltas"))
        .processValues(
            Delta::new,
            Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(STORE), strings, strings))
        .toTaskPartitions(output, strings);
  }

  /** Keeps {@code n|value} for each key. A null value counts as an empty one. */
  private static final class Delta extends ContextualFixedKeyProcessor<String, String, String> {
    @Override
    public void process(FixedKeyRecord<String, String> record) {
      KeyValueStore<String, String> store = context().getStateStore(STORE);
      String[] last = Objects.requireNonNullElse(store.get(record.key()), "0|").split("\\|", 2);
      long n = Long.parseLong(last[0]) + 1;
      String value = Objects.requireNonNullElse(record.value(), "");
      store.put(record.key(), n + "|" + value);
      context().forward(record.withValue(n + "|" + last[1] + "|" + value));
    }
  }
}
