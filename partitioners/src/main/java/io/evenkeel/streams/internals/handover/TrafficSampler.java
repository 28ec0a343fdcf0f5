package io.evenkeel.streams.internals.handover;

import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import io.evenkeel.streams.sampling.internals.SamplerSettings;
import io.evenkeel.streams.sampling.internals.topology.TypedKeys;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.processor.api.Record;

/**
 * Samples what one sender sends, for the {@link Coordinator}. Heavy traffic is thinned at random,
 * and each record that is counted stands for those that were skipped.
 */
@SuppressWarnings("NullAway.Init")
final class TrafficSampler<K, V> {
  /** With this many samples of each partition in an interval, chance changes its load by 2%. */
  private static final int SAMPLES_PER_PARTITION = 2048;

  private static final int FEWEST_SAMPLES = 1024;
  private static final int MOST_SAMPLES = 65_536;

  private final Balance<K, V> balance;
  private final String topic;
  private final Serde<V> values;
  private final int senders;

  private Strategy strategy;
  private TypedKeys<K, V> keys;
  private KeySummary summary;
  private int budget;
  private int samples;
  private long stride = 1;
  private long skip;

  TrafficSampler(Balance<K, V> balance, ProcessingContext context, int senders) {
    this.balance = balance;
    this.topic = balance.spec().topic(context);
    this.values = balance.spec().valueSerde(context);
    this.senders = senders;
  }

  /** Counts for a plan of this many partitions from now on. Call it before any record. */
  void planFor(int partitions) {
    Strategy wanted = balance.strategy(partitions);
    if (budget == 0 || wanted.partitions() != strategy.partitions()) {
      strategy = wanted;
      keys = new TypedKeys<>(new SamplerSettings(strategy), balance.spec().keys(), values);
      summary = strategy.newSummary();
      budget =
          Math.max(
              FEWEST_SAMPLES,
              Math.min(MOST_SAMPLES, SAMPLES_PER_PARTITION * strategy.partitions() / senders));
    }
  }

  void offer(Record<K, V> record) {
    if (--skip > 0) {
      return;
    }
    keys.count(topic, record.key(), record.value(), record.headers(), stride, summary);
    if (++samples % budget == 0) {
      stride *= 2;
    }
    // The gaps average one stride, and no rhythm in the traffic can fall in step with them.
    skip = ThreadLocalRandom.current().nextLong(1, 2 * stride);
  }

  /** The traffic since the last report, in chunks that fit a record; none if there was none. */
  List<byte[]> report() {
    long records = summary.total(Weight.RECORDS);
    if (records == 0) {
      return List.of();
    }
    List<byte[]> chunks = TrafficReports.split(summary.toBytes());
    summary = strategy.newSummary();
    samples = 0;
    stride = 1 + records / budget;
    return chunks;
  }
}
