package io.evenkeel.streams.internals.traffic;

import static java.util.Objects.requireNonNull;

import io.evenkeel.internals.Resources;
import io.evenkeel.key.KeyException;
import io.evenkeel.sample.KeySummary;
import io.evenkeel.sample.Strategy;
import io.evenkeel.sample.Weight;
import io.evenkeel.streams.internals.DefaultSerdes;
import io.evenkeel.streams.internals.OperatorSpec;
import io.evenkeel.streams.internals.compat.TaskInternals;
import io.evenkeel.streams.internals.compat.TestDriver;
import io.evenkeel.streams.internals.time.Ticker;
import io.evenkeel.streams.sampling.internals.SamplerSettings;
import io.evenkeel.streams.sampling.internals.topology.TypedKeys;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntFunction;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * Samples what one task sends, and reports it at the end of each interval. Heavy traffic is thinned
 * at random, and each record that is counted stands for those that were skipped. It keeps no store.
 */
@SuppressWarnings("NullAway.Init")
final class TrafficSampler<K, V> extends ContextualProcessor<K, V, Integer, byte[]> {
  /** With this many samples of each partition in an interval, chance changes its load by 2%. */
  private static final int SAMPLES_PER_PARTITION = 2048;

  private static final int FEWEST_SAMPLES = 1024;
  private static final int MOST_SAMPLES = 65_536;

  private final OperatorSpec<K, V> spec;
  private final IntFunction<Strategy> strategies;
  private final DefaultSerdes defaults;

  private String topic;
  private TaskInternals task;
  private Ticker ticker;
  private long intervalMs;
  private TypedKeys<K, V> keys;

  /** Null until an interval's first record. */
  private @Nullable KeySummary summary;

  private int budget;
  private int samples;
  private long stride;
  private long skip;

  TrafficSampler(
      OperatorSpec<K, V> spec, IntFunction<Strategy> strategies, DefaultSerdes defaults) {
    this.spec = spec;
    this.strategies = strategies;
    this.defaults = defaults;
  }

  @Override
  public void init(ProcessorContext<Integer, byte[]> context) {
    super.init(context);
    defaults.bind(context);
    topic = spec.topic(context);
    task = new TaskInternals(context);
    ticker = new Ticker(context, this::report);
    intervalMs = Coordinator.interval(context).toMillis();
    summary = null;
    stride = 1;
    skip = TestDriver.isCaller() ? Long.MAX_VALUE : 0;
  }

  @Override
  public void process(Record<K, V> record) {
    if (--skip > 0) {
      return;
    }
    KeySummary counts = summary == null ? begin() : summary;
    try {
      keys.count(topic, record.key(), record.value(), record.headers(), stride, counts);
    } catch (KeyException unsampled) {
      // The shuffle itself refuses a key that it cannot read, and routes one that is too long to
      // count.
      return;
    }
    if (++samples % budget == 0) {
      stride *= 2;
    }
    // The gaps average one stride, and no rhythm in the traffic can fall in step with them.
    skip = ThreadLocalRandom.current().nextLong(1, 2 * stride);
  }

  @Override
  public void close() {
    Resources.closeQuietly(ticker);
  }

  private KeySummary begin() {
    Strategy strategy = strategies.apply(task.partitionCount(topic));
    keys = new TypedKeys<>(new SamplerSettings(strategy), spec.keys(), spec.valueSerde(context()));
    budget =
        Math.max(
            FEWEST_SAMPLES,
            Math.min(
                MOST_SAMPLES, SAMPLES_PER_PARTITION * strategy.partitions() / task.siblings()));
    samples = 0;
    ticker.within(intervalMs);
    summary = strategy.newSummary();
    return summary;
  }

  private void report(long now) {
    KeySummary counts = requireNonNull(summary);
    summary = null;
    stride = 1 + counts.total(Weight.RECORDS) / budget;
    for (byte[] chunk : TrafficReports.split(counts.toBytes())) {
      context().forward(new Record<>(context().taskId().partition(), chunk, now));
    }
    context().commit();
  }
}
