package io.evenkeel.producer;

import io.evenkeel.internals.Resources;
import io.evenkeel.key.RecordView;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * A {@link KafkaProducer} that places records as {@link PlanPartitioner} does, and takes its
 * settings. It also reads {@code header.} columns, and keeps each key's order when a plan is
 * changed with {@code --keep-order}, for groups that read with {@code OrderedConsumer}.
 *
 * <pre>{@code
 * props.put("evenkeel.topics", "orders");
 * Producer<String, String> producer = new PlannedProducer<>(props);
 * }</pre>
 *
 * <p>At such a change the records of the keys that move wait in memory for about a second, and
 * others are sent as usual. {@link #flush}, {@link #close} and {@link #commitTransaction} wait for
 * them. With {@code partitioner.class} set to {@link SparkHashPartitioner} it places as that does.
 */
public final class PlannedProducer<K, V> extends KafkaProducer<K, V> {
  private final Resources resources = new Resources();
  private final Interceptors<K, V> interceptors;
  private final Serializer<K> keys;
  private final Serializer<V> values;
  private final Lanes lanes;

  public PlannedProducer(Map<String, Object> configs) {
    this(new ProducerSettings(configs), null, null);
  }

  public PlannedProducer(Properties properties) {
    this(new ProducerSettings(properties), null, null);
  }

  public PlannedProducer(
      Map<String, Object> configs,
      @Nullable Serializer<K> keySerializer,
      @Nullable Serializer<V> valueSerializer) {
    this(new ProducerSettings(configs), keySerializer, valueSerializer);
  }

  public PlannedProducer(
      Properties properties,
      @Nullable Serializer<K> keySerializer,
      @Nullable Serializer<V> valueSerializer) {
    this(new ProducerSettings(properties), keySerializer, valueSerializer);
  }

  /** A record that waits must be bytes by then, so Kafka's producer is handed nothing else. */
  private PlannedProducer(
      ProducerSettings settings,
      @Nullable Serializer<K> keySerializer,
      @Nullable Serializer<V> valueSerializer) {
    super(settings.forBytes(), asBytes(), asBytes());
    try {
      interceptors = resources.add(new Interceptors<>(settings.interceptors()));
      keys = resources.add(keySerializer == null ? settings.serializer(true) : keySerializer);
      values =
          resources.add(valueSerializer == null ? settings.serializer(false) : valueSerializer);
      lanes =
          resources.add(
              new Lanes(settings, keySerializer == null ? keys.getClass() : null, new Inner()));
    } catch (RuntimeException e) {
      super.close(Duration.ZERO);
      resources.close();
      throw new KafkaException("Failed to construct kafka producer: " + e.getMessage(), e);
    }
  }

  @Override
  public Future<RecordMetadata> send(ProducerRecord<K, V> given, @Nullable Callback callback) {
    ProducerRecord<K, V> record = interceptors.onSend(given);
    try {
      String topic = record.topic();
      Headers headers = record.headers();
      byte[] key = keys.serialize(topic, headers, record.key());
      byte[] value = values.serialize(topic, headers, record.value());
      RecordView view = new RecordView(topic, record.key(), key, record.value(), value, headers);
      return lanes.send(
          view, record.partition(), record.timestamp(), interceptors.before(callback, headers));
    } catch (RuntimeException e) {
      interceptors.onAcknowledgement(Outgoing.unsent(record.topic()), e, record.headers());

      throw e;
    }
  }

  @Override
  public void flush() {
    lanes.awaitSent(Duration.ofMillis(Long.MAX_VALUE));
    super.flush();
  }

  @Override
  public void commitTransaction() {
    lanes.commit(super::commitTransaction);
  }

  @Override
  public void abortTransaction() {
    lanes.abort(super::abortTransaction);
  }

  @Override
  public void close(Duration timeout) {
    long start = System.nanoTime();
    try {
      lanes.awaitSent(timeout);
    } finally {
      lanes.stop();
      Duration left = timeout.minusNanos(System.nanoTime() - start);
      try {
        super.close(left.isNegative() && !timeout.isNegative() ? Duration.ZERO : left);
      } finally {
        synchronized (resources) {
          resources.close();
        }
      }
    }
  }

  @SuppressWarnings("unchecked") // Only this class hands records to Kafka's.
  private static <T> Serializer<T> asBytes() {
    return (Serializer<T>) new ByteArraySerializer();
  }

  private final class Inner implements ByteProducer {
    @Override
    @SuppressWarnings("unchecked") // Its serializers take bytes.
    public Future<RecordMetadata> send(
        ProducerRecord<byte @Nullable [], byte @Nullable []> record, @Nullable Callback callback) {
      return PlannedProducer.super.send((ProducerRecord<K, V>) record, callback);
    }

    @Override
    public void flush() {
      PlannedProducer.super.flush();
    }

    @Override
    public List<PartitionInfo> partitionsFor(String topic) {
      return PlannedProducer.super.partitionsFor(topic);
    }
  }
}
