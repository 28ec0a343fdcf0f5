package io.evenkeel.producer;

import io.evenkeel.internals.Resources;
import io.evenkeel.internals.compat.ClientVersions;
import java.util.List;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A producer's interceptors, called once for each record. As in Kafka, one that throws is only
 * logged.
 */
final class Interceptors<K, V> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Interceptors.class);

  private final List<ProducerInterceptor<K, V>> all;

  Interceptors(List<ProducerInterceptor<K, V>> all) {
    this.all = List.copyOf(all);
  }

  ProducerRecord<K, V> onSend(ProducerRecord<K, V> given) {
    ProducerRecord<K, V> record = given;
    for (int i = 0; i < all.size(); i++) {
      try {
        record = all.get(i).onSend(record);
      } catch (RuntimeException e) {
        LOG.warn("An interceptor failed on a record for topic {}.", record.topic(), e);
      }
    }
    return record;
  }

  /** The callback, with the interceptors told first. */
  @Nullable Callback before(@Nullable Callback callback, Headers headers) {
    if (all.isEmpty()) {
      return callback;
    }
    return (metadata, failure) -> {
      onAcknowledgement(metadata, failure, headers);
      if (callback != null) {
        callback.onCompletion(metadata, failure);
      }
    };
  }

  void onAcknowledgement(RecordMetadata metadata, @Nullable Exception failure, Headers headers) {
    for (ProducerInterceptor<K, V> interceptor : all) {
      try {
        ClientVersions.onAcknowledgement(interceptor, metadata, failure, headers);
      } catch (RuntimeException e) {
        LOG.warn("An interceptor failed on an acknowledgement.", e);
      }
    }
  }

  @Override
  public void close() {
    all.forEach(Resources::closeQuietly);
  }
}
