package io.evenkeel.producer;

import static java.util.Objects.requireNonNull;

import io.evenkeel.internals.order.Stamp;
import io.evenkeel.key.RecordView;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A record as bytes, on its way to Kafka's producer. */
final class Outgoing {
  private static final Logger LOG = LoggerFactory.getLogger(Outgoing.class);
  private static final int OVERHEAD_BYTES = 200;

  private final ProducerRecord<byte @Nullable [], byte @Nullable []> record;
  private final @Nullable Callback callback;

  /**
   * The headers are copied, less any stamp that came with a record which was read and is sent on.
   */
  Outgoing(
      RecordView view,
      @Nullable Integer partition,
      @Nullable Long timestamp,
      @Nullable Callback callback) {
    this.record =
        new ProducerRecord<>(
            view.topic(), partition, timestamp, view.keyBytes(), view.valueBytes(), view.headers());
    this.callback = callback;
    if (record.headers().lastHeader(Stamp.HEADER) != null) {
      record.headers().remove(Stamp.HEADER);
    }
  }

  /** A copy that can wait. A sender may reuse its arrays once {@code send} has returned. */
  static Outgoing toKeep(
      RecordView view, int partition, @Nullable Long timestamp, @Nullable Callback callback) {
    Outgoing kept =
        new Outgoing(
            new RecordView(
                view.topic(), null, copy(view.keyBytes()), null, copy(view.valueBytes()), null),
            partition,
            timestamp == null ? (Long) System.currentTimeMillis() : timestamp,
            callback);
    for (Header header : requireNonNull(view.headers())) {
      if (!header.key().equals(Stamp.HEADER)) {
        kept.record.headers().add(header.key(), copy(header.value()));
      }
    }
    return kept;
  }

  /** What Kafka tells a callback of a record that it never sent. */
  static RecordMetadata unsent(String topic) {
    return new RecordMetadata(
        new TopicPartition(topic, RecordMetadata.UNKNOWN_PARTITION), -1, -1, -1, -1, -1);
  }

  int partition() {
    return requireNonNull(record.partition());
  }

  /** About how much memory it takes. */
  long bytes() {
    long bytes = OVERHEAD_BYTES + length(record.key()) + length(record.value());
    for (Header header : record.headers()) {
      bytes += OVERHEAD_BYTES + length(header.value());
    }
    return bytes;
  }

  Future<RecordMetadata> sendBy(ByteProducer producer) {
    return producer.send(record, callback);
  }

  /**
   * Sends it with a stamp, if any, and tells {@code then} of the outcome after the user's callback.
   */
  Future<RecordMetadata> sendBy(ByteProducer producer, @Nullable Stamp stamp, Callback then) {
    if (stamp != null) {
      record.headers().add(Stamp.HEADER, stamp.toBytes());
    }
    return producer.send(
        record,
        (metadata, failure) -> {
          tell(metadata, failure);
          then.onCompletion(metadata, failure);
        });
  }

  /** Tells the callback that the record will not be sent. */
  void fail(Exception failure) {
    tell(unsent(record.topic()), failure);
  }

  private void tell(RecordMetadata metadata, @Nullable Exception failure) {
    try {
      if (callback != null) {
        callback.onCompletion(metadata, failure);
      }
    } catch (RuntimeException e) {
      LOG.error("The callback of a record for topic {} failed.", record.topic(), e);
    }
  }

  private static byte @Nullable [] copy(byte @Nullable [] bytes) {
    return bytes == null ? null : bytes.clone();
  }

  private static long length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }
}
