package io.evenkeel.internals;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;

class ClientSettingsTest {
  private static final Map<String, Object> CONNECTION =
      Map.of(
          "bootstrap.servers", "broker:9093",
          "security.protocol", "SASL_SSL",
          "sasl.jaas.config", "secret",
          "sasl.login.callback.handler.class", "com.example.Login",
          "ssl.truststore.location", "trust.p12",
          "config.providers", "file",
          "config.providers.file.class", "com.example.Provider",
          "example.token.url", "a setting of the login handler's own");

  @Test
  void keepsHowToConnectAndNothingElse() {
    Map<String, Object> config = new HashMap<>(CONNECTION);
    config.put("interceptor.classes", "com.example.Tracing");
    config.put("transactional.id", "orders-1");
    config.put("partitioner.class", "io.evenkeel.producer.PlanPartitioner");
    config.put("evenkeel.topics", "orders");
    config.put("group.id", "readers");
    config.put("acks", "0");
    config.put("client.id", "shop");
    config.put("metric.reporters", "com.example.Reporter");
    config.put("producer.partitioner.class", "io.evenkeel.producer.PlanPartitioner");
    config.put("producer.interceptor.classes", "com.example.Tracing");

    ClientSettings settings = ClientSettings.from(config);

    assertThat(settings.connection()).isEqualTo(CONNECTION);
    assertThat(settings.producer())
        .containsAllEntriesOf(CONNECTION)
        .doesNotContainKeys("interceptor.classes", "transactional.id", "partitioner.class", "acks");
    assertThat(settings.toString()).doesNotContain("secret");
  }

  @Test
  void givesEachKindOfClientItsOwnStreamsPrefix() {
    ClientSettings settings =
        ClientSettings.from(
            Map.of(
                "sasl.jaas.config", "shared",
                "producer.sasl.jaas.config", "writer",
                "consumer.sasl.jaas.config", "any reader",
                "main.consumer.sasl.jaas.config", "reader"));

    assertThat(settings.admin()).containsEntry("sasl.jaas.config", "shared");
    assertThat(settings.producer()).containsEntry("sasl.jaas.config", "writer");
    assertThat(settings.consumer()).containsEntry("sasl.jaas.config", "reader");
  }

  @Test
  void namesEachClientAfterItsOwnerAndApartFromAllOthers() {
    ClientSettings settings = ClientSettings.from(Map.of("client.id", "shop"));

    assertThat(settings.admin().get("client.id"))
        .asString()
        .startsWith("shop-evenkeel-admin-")
        .isNotEqualTo(settings.admin().get("client.id"));
  }

  @Test
  void readsTheDefaultsOfProperties() {
    Properties defaults = new Properties();
    defaults.setProperty("security.protocol", "SSL");
    Properties properties = new Properties(defaults);
    properties.put("default.api.timeout.ms", 1500);

    ClientSettings settings = ClientSettings.from(properties);

    assertThat(settings.connection()).containsEntry("security.protocol", "SSL");
    assertThat(settings.timeout()).isEqualTo(Duration.ofMillis(1500));
  }
}
