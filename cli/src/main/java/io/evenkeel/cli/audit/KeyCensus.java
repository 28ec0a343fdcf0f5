package io.evenkeel.cli.audit;

import static java.util.stream.Collectors.groupingBy;

import io.evenkeel.cli.source.FrameCensus;
import io.evenkeel.cli.source.KeyText;
import io.evenkeel.internals.Json;
import io.evenkeel.internals.TopicScan;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Which partitions each key was seen on: of all keys while they fit, then of a fair part of them.
 *
 * <p>Keys in a schema registry's frame are compared by their bodies, since a new id changes the
 * bytes and the hash but not the key.
 */
final class KeyCensus {
  private static final long MAX_BYTES = 8 << 20;

  /** The records of one serialized key on one partition. */
  static final class Sighting {
    final ConsumerRecord<byte[], byte[]> first;
    long records;

    private Sighting(ConsumerRecord<byte[], byte[]> first) {
      this.first = first;
    }
  }

  private record Place(ByteBuffer key, int partition) {}

  private final BoundedSample<Place, Sighting> sightings = new BoundedSample<>(MAX_BYTES);
  private final FrameCensus frames = new FrameCensus();
  private boolean allText = true;
  private boolean allJson = true;

  void add(ConsumerRecord<byte[], byte[]> record) {
    byte[] key = record.key();
    frames.add(key);
    long lot = lot(key);
    if (sightings.takes(lot)) {
      Place place = new Place(ByteBuffer.wrap(key), record.partition());
      Sighting sighting =
          sightings.add(lot, place, TopicScan.heldBytes(record), () -> new Sighting(record));
      if (sighting != null && sighting.records++ == 0) {
        allText = allText && KeyText.isText(key);
        allJson &= Json.isBraced(key);
      }
    }
  }

  /** Whether every key was followed. */
  boolean isComplete() {
    return sightings.oneIn() == 1;
  }

  /** The schema ids of a topic with framed keys; otherwise none. */
  List<Object> schemaIds() {
    return frames.ids();
  }

  /** How the keys seem to be serialized. Keys of different encodings are never equal. */
  String encoding() {
    if (!schemaIds().isEmpty()) {
      return "framed for a schema registry";
    }
    if (allText) {
      return allJson ? "JSON objects" : "text";
    }
    return frames.allHaveLength(Integer.BYTES)
        ? "4-byte numbers"
        : frames.allHaveLength(Long.BYTES) ? "8-byte numbers" : "binary";
  }

  /**
   * The sightings of each key that was followed, by partition. A sample of records, each standing
   * for this many, adds the heavy keys that were not.
   */
  Map<ByteBuffer, List<Sighting>> byKey(List<ConsumerRecord<byte[], byte[]>> sample, long weight) {
    Map<Place, Sighting> sampled = new HashMap<>();
    for (ConsumerRecord<byte[], byte[]> record : sample) {
      if (record.key() != null && !sightings.takes(lot(record.key()))) {
        Place place = new Place(ByteBuffer.wrap(record.key()), record.partition());
        sampled.computeIfAbsent(place, p -> new Sighting(record)).records += weight;
      }
    }
    boolean framed = !schemaIds().isEmpty();
    return Stream.concat(sightings.values().stream(), sampled.values().stream())
        .sorted(Comparator.comparingInt(sighting -> sighting.first.partition()))
        .collect(
            groupingBy(
                sighting ->
                    ByteBuffer.wrap(sighting.first.key())
                        .position(framed ? FrameCensus.prefixLength(sighting.first.key()) : 0)));
  }

  private static long lot(byte[] key) {
    long lot = 0;
    for (int i = FrameCensus.prefixLength(key); i < key.length; i++) {
      lot = lot * 1_000_003 + key[i];
    }
    return lot;
  }
}
