package io.evenkeel.cli.audit;

import static java.util.stream.Collectors.groupingBy;

import io.evenkeel.cli.source.KeyText;
import io.evenkeel.internals.Json;
import io.evenkeel.internals.TopicScan;
import io.evenkeel.internals.registry.SchemaId;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Which partitions each key was seen on: of all keys while they fit, then of a fair part of them.
 *
 * <p>Keys in a schema registry's frame (a zero, a four-byte schema id, the body) are compared by
 * their bodies, since a new id changes the bytes and the hash but not the key. Small longs start
 * with zeros too, so a topic counts as framed only if all its keys look so, they show few ids, and
 * they are not all eight bytes long.
 */
final class KeyCensus {
  private static final long MAX_BYTES = 8 << 20;

  private static final int MAX_SCHEMA_IDS = 64;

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
  private final SortedSet<Integer> schemaIds = new TreeSet<>();
  private boolean allLookFramed = true;
  private boolean allText = true;
  private boolean allJson = true;
  private int shortest = Integer.MAX_VALUE;
  private int longest;

  void add(ConsumerRecord<byte[], byte[]> record) {
    byte[] key = record.key();
    shortest = Math.min(shortest, key.length);
    longest = Math.max(longest, key.length);
    int schemaId = schemaId(key);
    allLookFramed &= schemaId > 0 && schemaIds.size() <= MAX_SCHEMA_IDS;
    if (allLookFramed) {
      schemaIds.add(schemaId);
    }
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
  List<Integer> schemaIds() {
    return allLookFramed && !allHaveLength(Long.BYTES) ? List.copyOf(schemaIds) : List.of();
  }

  /** How the keys seem to be serialized. Keys of different encodings are never equal. */
  String encoding() {
    if (!schemaIds().isEmpty()) {
      return "framed for a schema registry";
    }
    if (allText) {
      return allJson ? "JSON objects" : "text";
    }
    return allHaveLength(Integer.BYTES) || allHaveLength(Long.BYTES)
        ? longest + "-byte numbers"
        : "binary";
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
    int skip = schemaIds().isEmpty() ? 0 : SchemaId.Serial.LENGTH;
    return Stream.concat(sightings.values().stream(), sampled.values().stream())
        .sorted(Comparator.comparingInt(sighting -> sighting.first.partition()))
        .collect(groupingBy(sighting -> ByteBuffer.wrap(sighting.first.key()).position(skip)));
  }

  /** The id in the key's frame, or a number below 1 if it cannot be framed. */
  static int schemaId(byte[] key) {
    return SchemaId.startsFrame(key) && SchemaId.read(key) instanceof SchemaId.Serial serial
        ? serial.id()
        : 0;
  }

  private static long lot(byte[] key) {
    long lot = 0;
    for (int i = schemaId(key) > 0 ? SchemaId.Serial.LENGTH : 0; i < key.length; i++) {
      lot = lot * 1_000_003 + key[i];
    }
    return lot;
  }

  private boolean allHaveLength(int length) {
    return shortest == length && longest == length;
  }
}
