package io.evenkeel.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionerConfigTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          evenkeel.hsah=rdd                          | Did you mean evenkeel.hash?
          evenkeel.keys=id                           | Did you mean evenkeel.key?
          evenkeel.hash=md5                          | rdd
          evenkeel.hash=kafka                        | leave partitioner.class unset
          evenkeel.key=id lng                        | configuration evenkeel.key
          evenkeel.key.deserializer=java.lang.String | not a Kafka Deserializer
          evenkeel.key.deserializer=com.example.None | could not be found
          evenkeel.plan.file=plan.json               | a setting of PlanPartitioner
          """)
  void sparkHashRefuses(String settings, String message) throws IOException {
    assertRefused(new SparkHashPartitioner(), settings, message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          client.id=a                                  | Set evenkeel.topics
          evenkeel.topic=orders                        | Did you mean evenkeel.topics?
          evenkeel.topics=                             | List topic names
          evenkeel.topics=orders-*                     | no patterns
          evenkeel.topics=a;evenkeel.plan.wait.ms=-1   | at least 0
          evenkeel.topics=a;evenkeel.key=id            | a setting of SparkHashPartitioner
          evenkeel.plan.file=missing.json              | There is no file
          evenkeel.plan.file=a;evenkeel.plan.topic=b   | not both
          """)
  void planRefuses(String settings, String message) throws IOException {
    assertRefused(new PlanPartitioner(), settings, message);
  }

  @Test
  void aCorruptPlanFileFailsTheProducerAtOnce(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("plan.json"), "{\"partitions\": ");

    assertThatThrownBy(
            () -> new PlanPartitioner().configure(Map.of("evenkeel.plan.file", "" + file)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("evenkeel.plan.file", "plan.json");
  }

  @ParameterizedTest
  @CsvSource({
    "orders, , producer-1, true",
    "orders, invoices, producer-1, false",
    "connect-offsets, , producer-1, false",
    "orders-changelog, , producer-1, true",
    "app-by-origin-repartition, , producer-1, false",
    "app-join-subscription-response-topic, , app-StreamThread-1-producer, false",
    "app-KTABLE-FK-JOIN-SUBSCRIPTION-REGISTRATION-0000000006-topic, , producer-1, false",
    "app-a-repartition, app-a-repartition, app-StreamThread-1-producer, false",
    "my-repartition, my-repartition, producer-1, true"
  })
  void streamsInternalTopicsAreNotGoverned(
      String topic, String named, String clientId, boolean governed) {
    Map<String, Object> settings =
        TestProducer.with(Map.of("client.id", clientId), "evenkeel.topics", named);
    PartitionerConfig config = new PartitionerConfig(settings, SparkHashPartitioner.class, false);

    assertThat(config.governed().test(topic)).isEqualTo(governed);
  }

  @Test
  void theSettingsOfStreamsOperatorsAreLeftToThem() {
    Map<String, Object> settings = Map.of("evenkeel.streams.leftovers.n", "records");

    assertThat(new PartitionerConfig(settings, SparkHashPartitioner.class, false).governed())
        .accepts("orders");
  }

  private static void assertRefused(Partitioner partitioner, String settings, String message)
      throws IOException {
    Properties properties = new Properties();
    properties.load(new StringReader(settings.replace(';', '\n')));

    assertThatThrownBy(() -> partitioner.configure(Utils.propsToMap(properties)))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message);
  }
}
