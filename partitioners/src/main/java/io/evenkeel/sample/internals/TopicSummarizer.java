package io.evenkeel.sample.internals;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Offsets;
import io.evenkeel.internals.Progress;
import io.evenkeel.internals.TopicScan;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.RecordView;
import io.evenkeel.sample.KeySummary;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/**
 * Summarizes the keys of a topic's committed records. Each partition is summarized alone and merged
 * in turn, so the result does not depend on how fetches arrive, and growth is judged in time order.
 * Unreadable keys are treated as {@link KeySample} says.
 */
public final class TopicSummarizer implements AutoCloseable {
  /** Names a balanced shuffle's topic, whose records with no key are control messages. */
  public static final String SKIP_KEYLESS_CONFIG = "evenkeel.skip.keyless";

  private static final long PROBED_FROM_OFFSETS = 100_000;
  private static final long PROBED_PER_PARTITION = 100;

  /** Sees each record, on one thread, which is not the caller's. */
  @FunctionalInterface
  public interface Observer {
    Observer NONE = (record, key, bytes) -> {};

    /** The key is null if it is unreadable. */
    void accept(ConsumerRecord<byte[], byte[]> record, @Nullable Key key, long bytes);
  }

  private final TopicScan scan;
  private final KeyReader keys;
  private final boolean skipsKeyless;
  private final @Nullable KeyReader subKeys;

  public TopicSummarizer(
      ClientSettings settings,
      String topic,
      KeySpec spec,
      @Nullable KeySpec subKey,
      Decoding decoding) {
    this.subKeys = subKey == null ? null : KeyReader.of(subKey, decoding);
    this.keys = KeyReader.of(spec, decoding);
    this.skipsKeyless = settings.text(SKIP_KEYLESS_CONFIG).filter(topic::equals).isPresent();
    this.scan =
        new TopicScan(
            settings,
            topic,
            IsolationLevel.READ_COMMITTED,
            spec.readsValue() || (subKey != null && subKey.readsValue()));
  }

  /** For finding offsets. */
  public TopicScan scan() {
    return scan;
  }

  /**
   * The keys at these offsets. Before a long read the newest records of each partition are tried,
   * and if none is readable they are the result: a wrong key spec fails at once.
   */
  public KeySample summarize(
      Offsets offsets, Supplier<KeySummary> newSummary, Progress progress, Observer observer) {
    if (offsets.size() > PROBED_FROM_OFFSETS) {
      Offsets newest = offsets.startingAt(p -> offsets.until()[p] - PROBED_PER_PARTITION);
      KeySample probe = summarizeTogether(newest, newSummary);
      if (probe.records() == 0 && !probe.isEmpty()) {
        return probe;
      }
    }
    var sink =
        new TopicScan.Sink() {
          final KeySample whole = new KeySample(newSummary.get());
          KeySample part = new KeySample(newSummary.get());
          int partition;

          @Override
          public void accept(ConsumerRecord<byte[], byte[]> record) {
            if (record.partition() != partition) {
              whole.merge(part);
              part = new KeySample(newSummary.get());
              partition = record.partition();
            }
            count(record, part, observer);
          }
        };
    scan.read(offsets, progress, sink);
    sink.whole.merge(sink.part);
    return sink.whole;
  }

  /** With one summary for all partitions, which is cheaper for few records but blind to growth. */
  public KeySample summarizeTogether(Offsets offsets, Supplier<KeySummary> newSummary) {
    KeySample sample = new KeySample(newSummary.get());
    scan.read(offsets, Progress.NONE, record -> count(record, sample, Observer.NONE));
    return sample;
  }

  @Override
  public void close() {
    scan.close();
  }

  private void count(ConsumerRecord<byte[], byte[]> record, KeySample sample, Observer observer) {
    if (skipsKeyless && record.key() == null) {
      return;
    }
    long bytes =
        (long) Math.max(0, record.serializedKeySize()) + Math.max(0, record.serializedValueSize());
    Key key;
    try {
      RecordView view = RecordView.of(record);
      key = keys.read(view);
      sample.summary().add(key, KeySample.subKeyOf(subKeys, view), 1, bytes);
    } catch (KeyException | SerializationException e) {
      key = null;
      sample.addUnreadable(record.topic(), record.partition(), record.offset(), e);
    }
    observer.accept(record, key, bytes);
  }
}
