package io.evenkeel.cli.source;

import static org.apache.kafka.clients.consumer.ConsumerConfig.AUTO_OFFSET_RESET_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.FETCH_MAX_BYTES_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.ISOLATION_LEVEL_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.MAX_POLL_RECORDS_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.METRIC_REPORTER_CLASSES_CONFIG;
import static org.apache.kafka.clients.consumer.ConsumerConfig.RECEIVE_BUFFER_CONFIG;

import io.evenkeel.topic.internals.ClientSettings;
import io.evenkeel.topic.internals.Failures;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Deserializer;

/** Read-only access to a cluster: its consumers join no group, commit nothing, create no topic. */
public final class Broker {
  private static final Duration FIRST_ANSWER = Duration.ofSeconds(6);

  private final Map<String, Object> config;

  /** Takes the user's client settings, {@code bootstrap.servers} among them. */
  public Broker(Map<String, Object> config) {
    this.config = Map.copyOf(config);
  }

  /** The user's client settings. */
  public Map<String, Object> config() {
    return config;
  }

  /** The topic's partition count, or 0 if there is no such topic. Fails soon if nobody answers. */
  public int partitionsOf(String topic) {
    try (Consumer<byte[], byte[]> consumer = consumer(new ByteArrayDeserializer())) {
      return consumer.partitionsFor(topic, firstAnswer()).size();
    } catch (TimeoutException e) {
      throw noAnswer(e);
    } catch (InvalidTopicException e) {
      throw new IllegalArgumentException("\"" + topic + "\" is not a valid name for a topic.", e);
    } catch (ApiException e) {
      throw Failures.explain(e, AclOperation.DESCRIBE, topic);
    }
  }

  /** As {@link #partitionsOf}, but a missing topic is an error. */
  public int requireTopic(String topic) {
    int partitions = partitionsOf(topic);
    if (partitions == 0) {
      throw new IllegalArgumentException(
          "There is no topic %s at %s.".formatted(topic, config.get(BOOTSTRAP_SERVERS_CONFIG)));
    }
    return partitions;
  }

  /** Fails soon if nobody answers. */
  public void requireAnswer() {
    try (Consumer<byte[], byte[]> consumer = consumer(new ByteArrayDeserializer())) {
      consumer.listTopics(firstAnswer());
    } catch (TimeoutException e) {
      throw noAnswer(e);
    }
  }

  /** How long a read may go without moving on. */
  Duration patience() {
    return ClientSettings.from(config).timeout();
  }

  Consumer<byte[], byte[]> consumer(Deserializer<byte[]> values) {
    Map<String, Object> settings = new HashMap<>();
    settings.put(DEFAULT_API_TIMEOUT_MS_CONFIG, (int) patience().toMillis());
    settings.put(MAX_POLL_RECORDS_CONFIG, 2000);
    settings.put(MAX_PARTITION_FETCH_BYTES_CONFIG, 2 << 20);
    settings.put(FETCH_MAX_BYTES_CONFIG, 8 << 20);
    // A fetch at a partition's end holds up the next one for this long.
    settings.put(FETCH_MAX_WAIT_MS_CONFIG, 5);
    settings.put(RECEIVE_BUFFER_CONFIG, -1);
    settings.put(METRIC_REPORTER_CLASSES_CONFIG, "");
    settings.putAll(ClientSettings.from(config).consumer());
    settings.put(ISOLATION_LEVEL_CONFIG, "read_committed");
    settings.put(AUTO_OFFSET_RESET_CONFIG, "earliest");
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), values);
  }

  private Duration firstAnswer() {
    return config.containsKey(DEFAULT_API_TIMEOUT_MS_CONFIG) ? patience() : FIRST_ANSWER;
  }

  private IllegalStateException noAnswer(TimeoutException cause) {
    return new IllegalStateException(
        ("No broker answered at %s within %d ms. Check --bootstrap-server, and the security"
                + " settings in --command-config.")
            .formatted(config.get(BOOTSTRAP_SERVERS_CONFIG), firstAnswer().toMillis()),
        cause);
  }
}
