package io.evenkeel.avro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.local.LocalRegistry;
import java.util.Arrays;
import java.util.Map;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AssociationsTest {
  private static final String ASK =
      "GET /associations/resources/-/t?resourceType=topic&associationType=key";

  @Test
  void aSchemaIsRegisteredUnderTheSubjectThatIsAssociatedWithItsTopic() {
    try (StubRegistry registry =
            new StubRegistry()
                .on(ASK, "[{\"subject\":\"shared\"}]")
                .on("POST /subjects/shared/versions", "{\"id\":7}")
                .on("GET /schemas/ids/7?subject=shared", StubRegistry.schema("\"string\""));
        AvroSerde<Object> serde =
            AvroSerde.forKeys(Map.of("schema.registry.url", registry.url()))) {
      assertThat(serde.deserializer().deserialize("t", serde.serializer().serialize("t", "acme")))
          .isEqualTo("acme");
    }
  }

  @ParameterizedTest
  @CsvSource({"404, {}", "200, []"})
  void withNoAssociationTheSubjectIsTheTopics(int status, String answer) {
    try (StubRegistry registry =
            new StubRegistry()
                .next(StubRegistry.reply(status, answer))
                .on("POST /subjects/t-key/versions", "{\"id\":7}");
        AvroSerde<Object> serde =
            AvroSerde.forKeys(Map.of("schema.registry.url", registry.url()))) {
      serde.serializer().serialize("t", "acme");
      serde.serializer().serialize("t", 7L);

      assertThat(registry.lines())
          .containsExactly(ASK, "POST /subjects/t-key/versions", "POST /subjects/t-key/versions");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "200|[{\"subject\":\"a\"},{\"subject\":\"b\"}]|TOPIC|kafka.cluster.id",
        "404|{}|NONE|associates no subject",
        "403|{}|TOPIC|TopicNameStrategy"
      })
  void nothingIsRegisteredWhereTheSubjectIsInDoubt(
      int status, String answer, String fallback, String remedy) {
    try (StubRegistry registry = new StubRegistry().next(StubRegistry.reply(status, answer));
        AvroSerde<Object> serde =
            AvroSerde.forKeys(
                Map.of(
                    "schema.registry.url",
                    registry.url(),
                    "subject.name.strategy.fallback.type",
                    fallback))) {
      assertThatThrownBy(() -> serde.serializer().serialize("t", "acme"))
          .hasMessageContaining(remedy);
      assertThat(registry.lines()).containsExactly(ASK);
    }
  }

  @Test
  void theSerdeReadsItsOwnOutputAfterAnInputWithItsIdInAHeader() {
    try (LocalRegistry registry = LocalRegistry.start();
        AvroSerde<Object> serde = AvroSerde.forKeys(registry.serdeConfig())) {
      byte[] frame = serde.serializer().serialize("in", "acme");
      Headers headers = new RecordHeaders().add("__key_schema_id", Arrays.copyOf(frame, 5));
      Object input =
          serde
              .deserializer()
              .deserialize("in", headers, Arrays.copyOfRange(frame, 5, frame.length));

      assertThat(
              serde
                  .deserializer()
                  .deserialize("out", headers, serde.serializer().serialize("out", headers, input)))
          .isEqualTo("acme");
    }
  }
}
