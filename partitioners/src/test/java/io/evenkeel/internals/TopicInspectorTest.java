package io.evenkeel.internals;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.local.LocalKafka;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("broker")
class TopicInspectorTest {
  @Test
  void aCreatedTopicHasItsLeaders() {
    try (TopicInspector topics =
        TopicInspector.open(ClientSettings.from(LocalKafka.shared().clientConfig()))) {
      topics.create(new NewTopic("inspected", 20, (short) 1));
      topics.create(new NewTopic("inspected", 20, (short) 1));

      assertThat(topics.partitionCount("inspected")).isEqualTo(20);
      assertThat(topics.wasEverWritten("inspected")).isFalse();
    }
  }
}
