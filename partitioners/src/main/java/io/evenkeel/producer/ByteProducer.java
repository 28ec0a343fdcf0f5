package io.evenkeel.producer;

import java.util.List;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.PartitionInfo;
import org.jspecify.annotations.Nullable;

/** What a {@link PlannedProducer} asks of Kafka's own producer. */
interface ByteProducer {
  Future<RecordMetadata> send(
      ProducerRecord<byte @Nullable [], byte @Nullable []> record, @Nullable Callback callback);

  void flush();

  List<PartitionInfo> partitionsFor(String topic);

  /** Whether this thread runs callbacks, and so must not wait for the cluster. */
  static boolean isInCallback() {
    return Thread.currentThread().getName().startsWith(KafkaProducer.NETWORK_THREAD_PREFIX);
  }
}
