package io.evenkeel.streams.sampling.internals.topology;

import static org.apache.kafka.streams.processor.PunctuationType.WALL_CLOCK_TIME;

import io.evenkeel.sample.internals.KeySample;
import io.evenkeel.streams.internals.Frame;
import io.evenkeel.streams.internals.compat.CommitSignal;
import io.evenkeel.streams.sampling.internals.SamplerSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * Counts one task's keys, and reports them to the {@link MergingProcessor} in chunks.
 *
 * <p>All tasks report at the same moments of the wall clock, so that each is weighed over the same
 * time. A task also reports before a commit, so that a restart loses nothing, unless commits come
 * more than five times an interval. It stores how far it has reported, and skips replays.
 */
@SuppressWarnings("NullAway.Init")
final class CountingProcessor<K, V> implements Processor<K, V, String, byte[]> {
  private static final String POSITIONS = "positions";
  private static final int COMMIT_REPORTS_PER_INTERVAL = 5;
  private static final int COMMIT_REPORTS_AT_ONCE = 3;

  /** One source partition: records up to {@code restored} were reported by an earlier owner. */
  private static final class Source {
    final String topic;
    final long restored;
    long highest;

    Source(String topic, long restored) {
      this.topic = topic;
      this.restored = restored;
      this.highest = restored;
    }
  }

  private final SamplerSettings settings;
  private final String name;
  private final TypedKeys<K, V> keys;
  private final Map<String, Source> sources = new HashMap<>();

  private ProcessorContext<String, byte[]> context;
  private KeyValueStore<String, byte[]> store;
  private CommitSignal signal;
  private Positions reported;
  private KeySample sample;
  private Source lastSource;
  private @Nullable Cancellable timer;
  private long due;
  private long nextCommitReport;

  CountingProcessor(SamplerSettings settings, String name, TypedKeys<K, V> keys) {
    this.settings = settings;
    this.name = name;
    this.keys = keys;
  }

  static String storeName(String name) {
    return name + "-positions";
  }

  // A task that failed is started again on the same instance, and must forget what it held.
  @Override
  public void init(ProcessorContext<String, byte[]> context) {
    this.context = context;
    store = context.getStateStore(storeName(name));
    signal = new CommitSignal(context, name);
    byte[] stored = store.get(POSITIONS);
    reported = stored == null ? Positions.NONE : Positions.read(Frame.read(stored));
    sample = new KeySample(settings.strategy.newSummary());
    sources.clear();
    lastSource = new Source("", -1);
    timer = null;
  }

  @Override
  public void process(Record<K, V> record) {
    if (signal.receive(record.value())) {
      reportBeforeCommit();
      return;
    }
    RecordMetadata from = context.recordMetadata().orElse(null);
    // What a punctuator forwards has no place in a topic, and is never replayed.
    boolean placed = from != null && from.topic() != null && from.offset() >= 0;
    long offset = from == null ? -1 : from.offset();
    String topic = from != null && placed ? from.topic() : name;
    if (placed && !advance(topic, offset)) {
      return;
    }
    try {
      keys.count(topic, record.key(), record.value(), record.headers(), 1, sample.summary());
    } catch (RuntimeException e) {
      sample.addUnreadable(topic, task(), offset, e);
    }
    if (timer == null) {
      awaitEndOfInterval();
    }
    signal.request();
  }

  @Override
  public void close() {
    if (timer != null) {
      timer.cancel();
    }
  }

  /** Notes an offset, and returns whether it is yet to be counted. */
  private boolean advance(String topic, long offset) {
    if (!lastSource.topic.equals(topic)) {
      lastSource = sources.computeIfAbsent(topic, t -> new Source(t, reported.of(sourceName(t))));
    }
    // Records that leave a cache are not in the order of their offsets.
    lastSource.highest = Math.max(lastSource.highest, offset);
    return offset > lastSource.restored;
  }

  private void awaitEndOfInterval() {
    long now = context.currentSystemTimeMs();
    long interval = settings.interval.toMillis();
    due = now - Math.floorMod(now, interval) + interval;
    timer = context.schedule(Duration.ofMillis(due - now), WALL_CLOCK_TIME, time -> endInterval());
  }

  private void endInterval() {
    Objects.requireNonNull(timer).cancel();
    timer = null;
    report();
  }

  private void reportBeforeCommit() {
    long now = context.currentSystemTimeMs();
    long gap = settings.interval.toMillis() / COMMIT_REPORTS_PER_INTERVAL;
    if (now >= nextCommitReport && !sample.isEmpty()) {
      nextCommitReport = Math.max(nextCommitReport, now - (COMMIT_REPORTS_AT_ONCE - 1) * gap) + gap;
      report();
    }
  }

  private void report() {
    if (sample.isEmpty()) {
      return;
    }
    // The reports themselves are a source, which orders those that hold no offsets.
    String reports = sourceName("");
    long number = reported.of(reports) + 1;
    Map<String, Long> offsets = new HashMap<>(Map.of(reports, number));
    sources.forEach((topic, source) -> offsets.put(sourceName(topic), source.highest));
    Positions through = reported.max(new Positions(offsets));
    byte[] report = SampleReport.of(due, reported, through, sample).toBytes();
    reported = through;
    sample = new KeySample(settings.strategy.newSummary());
    // TopologyTestDriver has one stream time for all, which the wall clock must not advance.
    long timestamp = Math.max(0, context.currentStreamTimeMs());
    for (KeyValue<String, byte[]> chunk :
        ChunkedStore.split(ReportStore.nameOf(task(), number), report)) {
      context.forward(new Record<>(chunk.key, chunk.value, timestamp));
    }
    store.put(POSITIONS, through.write(Frame.create()).toBytes());
  }

  private String sourceName(String topic) {
    return topic + "/" + task();
  }

  private int task() {
    return context.taskId().partition();
  }
}
