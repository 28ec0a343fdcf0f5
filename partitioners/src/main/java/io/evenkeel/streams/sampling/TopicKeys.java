package io.evenkeel.streams.sampling;

import io.evenkeel.key.Decoding;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeyReader;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Strategy;
import io.evenkeel.topic.internals.ClientSettings;
import io.evenkeel.topic.internals.TopicInspector;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.errors.SerializationException;

/** Samples the keys in a topic. */
final class TopicKeys implements AutoCloseable {
  /** Each partition being read has a summary of its own, so this bounds memory. */
  private static final int PARTITIONS_AT_ONCE = 8;

  private final String topic;
  private final Decoding decoding;
  private final TopicInspector inspector;
  private final RangeReader reader;

  TopicKeys(Map<?, ?> config, String topic, Decoding decoding) {
    ClientSettings settings = ClientSettings.from(config);
    this.topic = topic;
    this.decoding = decoding;
    this.inspector = TopicInspector.open(settings);
    try {
      this.reader = new RangeReader(settings, topic);
    } catch (RuntimeException e) {
      inspector.close();
      throw e;
    }
  }

  /** Refuses a target that the strategy's plans could not fit, before any time goes into them. */
  void requireRoom(String target, Strategy strategy) {
    Plan.kafkaDefault(strategy.partitions()).requireFits(target, inspector.partitionCount(target));
  }

  /** The offsets that each partition holds now, by partition. */
  List<OffsetRange> held() {
    return reader.held(inspector.partitionCount(topic));
  }

  /**
   * Summarizes each range alone and merges them in order, so that the result does not depend on how
   * fetches arrive, and growth is judged in the order of time.
   */
  Sample inOrder(Strategy strategy, List<OffsetRange> ranges, SamplingListener listener) {
    List<OffsetRange> sorted = new ArrayList<>(ranges);
    sorted.removeIf(range -> range.size() == 0);
    sorted.sort(Comparator.comparingInt(OffsetRange::partition));
    KeyReader keys = KeyReader.of(strategy.keySpec(), decoding);
    Progress progress = new Progress(listener, sorted.stream().mapToLong(OffsetRange::size).sum());
    Sample whole = new Sample(strategy);
    for (int first = 0; first < sorted.size(); first += PARTITIONS_AT_ONCE) {
      Map<Integer, Sample> parts = new TreeMap<>();
      reader.read(
          sorted.subList(first, Math.min(sorted.size(), first + PARTITIONS_AT_ONCE)),
          (partition, records) -> {
            count(records, keys, parts.computeIfAbsent(partition, p -> new Sample(strategy)));
            progress.advance(records.size());
          });
      parts.values().forEach(whole::merge);
    }
    listener.onProgress(progress.records, 1);
    return whole;
  }

  /** Summarizes all ranges together, which takes fewer round trips but is not reproducible. */
  Sample atOnce(Strategy strategy, List<OffsetRange> ranges) {
    KeyReader keys = KeyReader.of(strategy.keySpec(), decoding);
    Sample sample = new Sample(strategy);
    reader.read(ranges, (partition, records) -> count(records, keys, sample));
    return sample;
  }

  @Override
  public void close() {
    try (inspector) {
      reader.close();
    }
  }

  private void count(List<ConsumerRecord<byte[], byte[]>> records, KeyReader keys, Sample sample) {
    for (ConsumerRecord<byte[], byte[]> record : records) {
      long bytes =
          (long) Math.max(0, record.serializedKeySize())
              + Math.max(0, record.serializedValueSize());
      try {
        sample.summary().add(keys.read(topic, null, record.key(), null, record.value()), bytes);
      } catch (KeyException | SerializationException e) {
        sample.addMisfit(topic, record.partition(), record.offset(), e);
      }
    }
  }

  private static final class Progress {
    final SamplingListener listener;
    final double offsets;
    long records;

    Progress(SamplingListener listener, long offsets) {
      this.listener = listener;
      this.offsets = (double) offsets;
    }

    void advance(int count) {
      records += count;
      listener.onProgress(records, records / offsets);
    }
  }
}
