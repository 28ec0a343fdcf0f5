package io.evenkeel.key;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a record from which a {@link KeySpec}'s columns are read. The key and the value may
 * each be given as an object, as bytes, or both ways. Nothing is copied.
 *
 * @param headers handed to deserializers; null where Kafka shows none, as to a {@code Partitioner}
 */
@SuppressWarnings("ArrayRecordComponent") // A view for one call, which is never compared.
public record RecordView(
    String topic,
    @Nullable Object key,
    byte @Nullable [] keyBytes,
    @Nullable Object value,
    byte @Nullable [] valueBytes,
    @Nullable Headers headers) {

  /** A record as it lies on the broker. */
  public static RecordView of(ConsumerRecord<byte[], byte[]> record) {
    return new RecordView(
        record.topic(), null, record.key(), null, record.value(), record.headers());
  }

  /** Whether the record has no key. */
  public boolean isKeyless() {
    return key == null && keyBytes == null;
  }
}
