package io.evenkeel.streams.internals.time;

import io.evenkeel.streams.internals.Codec;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.FixedKeyRecord;
import org.jspecify.annotations.Nullable;

/**
 * When a record is due at its receiver: at its sender's stream time, which is its own timestamp
 * unless it is out of order. Merging senders by that keeps the order of each, and makes no record
 * later than it was in its own partition. Only a record that is out of order needs a header.
 *
 * <p>A timestamp from the future would hold up all that follows it, so it counts for its own key
 * alone, and the records of other keys go ahead.
 */
final class DueTime<K> {
  private static final String HEADER = "evenkeel.due";

  /** How far ahead of this machine's clock a timestamp may be, and not count as the future. */
  private static final long CLOCK_SKEW_MS = 1000;

  /** With more keys than this in the future, it is the sender's clock that is ahead. */
  private static final int MAX_KEYS_AHEAD = 1024;

  private final Codec<K> keys;
  private final Map<Bytes, Long> ahead = new HashMap<>();
  private long streamTime;
  private long latest;

  DueTime(long streamTime, Codec<K> keys) {
    this.streamTime = streamTime;
    this.latest = streamTime;
    this.keys = keys;
  }

  /** A received record's due time. It takes the header off. */
  static long take(long timestamp, Headers headers) {
    Header header = headers.lastHeader(HEADER);
    if (header == null) {
      return timestamp;
    }
    headers.remove(HEADER);
    return ByteBuffer.wrap(header.value()).getLong();
  }

  <V> FixedKeyRecord<K, V> stamp(FixedKeyRecord<K, V> record, long now) {
    long due = next(record.key(), record.timestamp(), now);
    if (due == record.timestamp()) {
      return record;
    }
    // The record's own headers are shared with the stream's other branches.
    FixedKeyRecord<K, V> copy = record.withHeaders(record.headers());
    copy.headers().add(HEADER, ByteBuffer.allocate(Long.BYTES).putLong(due).array());
    return copy;
  }

  long next(@Nullable K key, long timestamp, long now) {
    latest = Math.max(latest, timestamp);
    if (ahead.size() > MAX_KEYS_AHEAD || timestamp <= now + CLOCK_SKEW_MS) {
      streamTime = ahead.size() > MAX_KEYS_AHEAD ? latest : Math.max(streamTime, timestamp);
    }
    if (streamTime == latest) {
      if (!ahead.isEmpty()) {
        ahead.clear();
      }
      return streamTime;
    }
    long due = Math.max(streamTime, timestamp);
    if (key == null) {
      return due;
    }
    Bytes identity = Bytes.wrap(keys.encode(key));
    due = Math.max(due, ahead.getOrDefault(identity, due));
    if (due > streamTime) {
      ahead.put(identity, due);
    }
    return due;
  }
}
