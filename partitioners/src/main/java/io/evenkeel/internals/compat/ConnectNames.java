package io.evenkeel.internals.compat;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** Recognizes the topics in which Kafka Connect keeps its offsets, configurations and statuses. */
public final class ConnectNames {
  private static final Set<String> USUAL =
      Set.of("connect-offsets", "connect-configs", "connect-status");
  private static final List<String> SETTINGS =
      List.of(
          "offset.storage.topic",
          "offsets.storage.topic",
          "config.storage.topic",
          "status.storage.topic");
  private static final String WRITER = "org.apache.kafka.connect.util.KafkaBasedLog";

  private ConnectNames() {}

  /**
   * Call this within the topic's first send. With exactly-once, a connector's own producer writes
   * its offsets, and no setting of that producer names the topic.
   */
  public static boolean isStorageTopic(String topic, Map<String, Object> producerSettings) {
    return USUAL.contains(topic)
        || SETTINGS.stream().anyMatch(name -> topic.equals(producerSettings.get(name)))
        || StackWalker.getInstance()
            .walk(frames -> frames.anyMatch(frame -> frame.getClassName().startsWith(WRITER)));
  }
}
