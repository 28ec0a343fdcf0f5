package io.evenkeel.cli.audit;

import io.evenkeel.internals.TopicScan;
import io.evenkeel.topic.internals.writers.CandidateRules;
import io.evenkeel.topic.internals.writers.PlacementRule;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * What one pass over a topic shows, in bounded memory. Shares come from a sample, but whether one
 * rule placed the whole topic is checked on every record, so a single stray one is found.
 */
public final class AuditScan implements TopicScan.Sink {
  private static final long MAX_SAMPLE_BYTES = 12 << 20;

  final String topic;
  final int partitions;
  final CandidateRules candidates;
  final KeyCensus keys = new KeyCensus();

  /** The rules that explain every record, the likeliest first. */
  final List<PlacementRule> unrefuted;

  /** For each other rule, the first record that it does not explain. */
  final List<ConsumerRecord<byte[], byte[]>> counterexamples = new ArrayList<>();

  long records;
  long keyless;

  private final BoundedSample<Long, ConsumerRecord<byte[], byte[]>> sample =
      new BoundedSample<>(MAX_SAMPLE_BYTES);
  private final long[] firstTimes;

  public AuditScan(String topic, int partitions, CandidateRules candidates) {
    this.topic = topic;
    this.partitions = partitions;
    this.candidates = candidates;
    this.firstTimes = new long[partitions];
    Arrays.fill(firstTimes, Long.MAX_VALUE);
    this.unrefuted = new ArrayList<>(candidates.all());
  }

  @Override
  public void accept(ConsumerRecord<byte[], byte[]> record) {
    if (record.key() != null) {
      keys.add(record);
    } else if (!candidates.placesByValue()) {
      keyless++;
      return;
    }
    long ordinal = records++;
    if (sample.takes(ordinal)) {
      sample.add(ordinal, ordinal, TopicScan.heldBytes(record), () -> record);
    }
    if (unrefuted.removeIf(writer -> !writer.explains(record))) {
      counterexamples.add(record);
    }
    firstTimes[record.partition()] = Math.min(firstTimes[record.partition()], record.timestamp());
  }

  /** A fair sample of the records that have a key, in random order. */
  List<ConsumerRecord<byte[], byte[]>> sample() {
    return sample.values();
  }

  /** Where each key was seen, as far as that is known. */
  Map<ByteBuffer, List<KeyCensus.Sighting>> sightings() {
    return keys.byKey(sample(), sample.oneIn());
  }

  /** When the first record came to a partition from this one up; the end of time if none has. */
  long firstTimeFrom(int partition) {
    return Arrays.stream(firstTimes, partition, partitions).min().orElse(Long.MAX_VALUE);
  }
}
