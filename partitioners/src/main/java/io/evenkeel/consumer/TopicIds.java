package io.evenkeel.consumer;

import io.evenkeel.internals.ClientSettings;
import io.evenkeel.internals.Threads;
import io.evenkeel.internals.TopicInspector;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a topic's own stamps from those that came with mirrored or forwarded records, whose offsets
 * are another topic's. A consumer does not show topic ids, so the cluster is asked, in the
 * background, and only about a stamp that would hold a partition.
 */
final class TopicIds {
  private static final Logger LOG = LoggerFactory.getLogger(OrderedConsumer.class);
  private static final long RETRY_MS = 1000;

  private record Question(String topic, Uuid id) {}

  private final ClientSettings settings;

  /** False while the answer is on its way, too. */
  private final Map<Question, Boolean> foreign = new ConcurrentHashMap<>();

  TopicIds(ClientSettings settings) {
    this.settings = settings;
  }

  /** Whether the topic is known to have another id. */
  boolean isForeign(String topic, Uuid id) {
    Question question = new Question(topic, id);
    Boolean known = foreign.putIfAbsent(question, false);
    if (known == null) {
      Threads.start("evenkeel-topic-id | " + topic, () -> ask(question));
    }
    return Boolean.TRUE.equals(known);
  }

  private void ask(Question question) {
    try (TopicInspector cluster = TopicInspector.open(settings)) {
      foreign.put(question, !cluster.topicId(question.topic()).equals(question.id()));
    } catch (KafkaException e) {
      LOG.warn(
          "Cannot tell whether a record's stamp belongs to topic {}. {}",
          question.topic(),
          e.getMessage());
      Threads.pause(RETRY_MS);
      foreign.remove(question);
    }
  }
}
