package io.evenkeel.cli.audit;

import io.evenkeel.cli.source.TopicReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * What one pass over a topic shows, in bounded memory. Shares come from a sample, but whether one
 * rule placed the whole topic is checked on every record, so a single stray one is found.
 */
final class Evidence implements TopicReader.Sink {
  private static final long MAX_SAMPLE_BYTES = 12 << 20;

  final String topic;
  final int partitions;
  final Suspects suspects;
  final KeyCensus keys = new KeyCensus();

  /** The rules that explain every record, the likeliest first. */
  final List<Writer> unrefuted;

  /** For each other rule, the first record that it does not explain. */
  final List<ConsumerRecord<byte[], byte[]>> counterexamples = new ArrayList<>();

  long records;
  long keyless;

  private final BoundedSample<Long, ConsumerRecord<byte[], byte[]>> sample =
      new BoundedSample<>(MAX_SAMPLE_BYTES);
  private long firstTimeBeyondPartitionZero = Long.MAX_VALUE;

  Evidence(String topic, int partitions, Suspects suspects) {
    this.topic = topic;
    this.partitions = partitions;
    this.suspects = suspects;
    this.unrefuted = new ArrayList<>(suspects.all());
  }

  @Override
  public void accept(ConsumerRecord<byte[], byte[]> record) {
    if (record.key() != null) {
      keys.add(record);
    } else if (!suspects.placesByValue()) {
      keyless++;
      return;
    }
    long ordinal = records++;
    if (sample.takes(ordinal)) {
      sample.add(ordinal, ordinal, TopicReader.heldBytes(record), () -> record);
    }
    if (unrefuted.removeIf(writer -> !writer.explains(record))) {
      counterexamples.add(record);
    }
    if (record.partition() > 0) {
      firstTimeBeyondPartitionZero = Math.min(firstTimeBeyondPartitionZero, record.timestamp());
    }
  }

  /** A fair sample of the records that have a key, in random order. */
  List<ConsumerRecord<byte[], byte[]>> sample() {
    return sample.values();
  }

  /** Where each key was seen, as far as that is known. */
  Map<ByteBuffer, List<KeyCensus.Sighting>> sightings() {
    return keys.byKey(sample(), sample.oneIn());
  }

  /** Whether the record may be from a time when the topic had a single partition. */
  boolean predatesOtherPartitions(ConsumerRecord<byte[], byte[]> record) {
    return record.partition() == 0
        && firstTimeBeyondPartitionZero != Long.MAX_VALUE
        && record.timestamp() <= firstTimeBeyondPartitionZero;
  }
}
