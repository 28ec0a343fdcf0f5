package io.evenkeel.avro;

import static io.evenkeel.avro.Avros.ACME_42;
import static io.evenkeel.avro.Avros.ORDER_KEY;
import static io.evenkeel.avro.Avros.hex;
import static io.evenkeel.avro.Avros.record;
import static io.evenkeel.avro.Avros.recordSchema;
import static io.evenkeel.avro.StubRegistry.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WireFormatTest {
  private static final String FETCH = "GET /schemas/ids/8?subject=t-key";
  private static final String REGISTER = "POST /subjects/t-key/versions";
  private static final String GUID = "123e4567-e89b-12d3-a456-426614174000";

  @AutoClose private final StubRegistry registry = new StubRegistry();

  private Serializer<Object> writer(Object... settings) {
    return AvroSerde.forKeys(registry.settings(settings)).serializer();
  }

  private Deserializer<Object> reader(Object... settings) {
    return AvroSerde.forKeys(registry.settings(settings)).deserializer();
  }

  @Test
  void nullNeedsNoFrameAndNoRegistry() {
    assertThat(writer().serialize("t", null)).isNull();
    assertThat(reader().deserialize("t", null)).isNull();
    assertThat(registry.requests).isEmpty();
  }

  @Test
  void aGuidIsReadFromThePrefixOrTheLastHeader() {
    registry.on("GET /schemas/guids/" + GUID, schema(ORDER_KEY)).on(FETCH, schema(ORDER_KEY));
    String guid = "01" + GUID.replace("-", "");
    byte[] body = hex("08 61636d65 54");
    Headers byGuid =
        new RecordHeaders().add("__key_schema_id", hex("07")).add("__key_schema_id", hex(guid));
    Headers byId = new RecordHeaders().add("__key_schema_id", hex("00 00000008"));
    Headers ofTheValue = new RecordHeaders().add("__value_schema_id", hex("00 00000009"));
    Deserializer<Object> reader = reader();

    GenericRecord acme = record(ORDER_KEY, "acme", 42L);
    assertThat(reader.deserialize("t", hex(guid + "08 61636d65 54"))).isEqualTo(acme);
    assertThat(reader.deserialize("t", byGuid, body)).isEqualTo(acme);
    assertThat(reader.deserialize("t", byId, body)).isEqualTo(acme);
    assertThat(reader.deserialize("t", ofTheValue, ACME_42)).isEqualTo(acme);
  }

  @Test
  void everyTruncationOfAFrameIsAnError() {
    registry.on(FETCH, schema(ORDER_KEY));
    Deserializer<Object> reader = reader();
    for (int length = 1; length < ACME_42.length; length++) {
      byte[] cut = Arrays.copyOf(ACME_42, length);
      assertThatThrownBy(() -> reader.deserialize("t", cut))
          .isInstanceOf(SerializationException.class)
          .hasMessageContaining("truncated");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'string'                        | ``                     | they are empty
          'string'                        | 61636d65               | they start with 97
          'string'                        | 01 00000008 00         | needs 17 bytes
          'string'                        | 00 00000008 0261 6262  | 2 bytes are left over
          'string'                        | 00 00000008 01         | a length is negative
          'string'                        | 00 00000008 f0ffffff0e | truncated
          'string'                        | 00 00000009 00         | does not have schema id 9
          {'type':'array','items':'null'} | 00 00000008 f0ffffff0e | it claims
          'int'                           | 00 00000008 8080808010 | is not an int
          'long'                          | 00 00000008 ffffffffffffffffffff01 | too long
          'double'                        | 00 00000008 00000000   | truncated
          ['null','int']                  | 00 00000008 08         | does not fit schema id 8
          {'type':'nonsense'}             | 00 00000008 00         | is not valid Avro
          """)
  void badBytesGetAnErrorThatSaysWhy(String schema, String frame, String message) {
    registry.on(FETCH, schema(schema.replace('\'', '"')));
    assertThatThrownBy(() -> reader().deserialize("t", hex(frame)))
        .isInstanceOf(SerializationException.class)
        .hasMessageContaining(message);
  }

  @Test
  void arrayBlocksThatGiveTheirSizeAreRead() {
    registry.on(FETCH, schema(Avros.schema("{'type':'array','items':'int'}")));
    assertThat(reader().deserialize("t", hex("00 00000008 03 04 02 04 02 06 00")))
        .hasToString("[1, 2, 3]");
  }

  @Test
  void endlessNestingIsAnErrorNotACrash() {
    registry.on(FETCH, schema(recordSchema("Link", "next:['null','Link']")));
    byte[] frame = hex("00 00000008" + "02".repeat(200_000) + "00");
    assertThatThrownBy(() -> reader().deserialize("t", frame))
        .isInstanceOf(SerializationException.class)
        .hasMessageContaining("too deep");
  }

  @Test
  void aSchemaCannotHaveClassesOfItsChoiceBuilt() {
    Schema asksForAClass = recordSchema("K", "s:{'type':'string','java-class':'java.io.File'}");
    registry.on(FETCH, schema(asksForAClass));
    GenericRecord read = (GenericRecord) reader().deserialize("t", hex("00 00000008 0261"));
    assertThat(read.get("s")).isEqualTo(new Utf8("a"));
  }

  @Test
  void logicalTypesAreWrittenEitherWayAndConvertedOnRequest() {
    Schema schema =
        recordSchema(
            "K",
            "at:['null',{'type':'long','logicalType':'timestamp-millis'}]",
            "price:{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}",
            "id:{'type':'string','logicalType':'uuid'}");
    registry.on(REGISTER, "{\"id\":8}").on(FETCH, schema(schema));
    Object[] values = {Instant.ofEpochMilli(5), new BigDecimal("12.34"), UUID.fromString(GUID)};
    byte[] frame = writer().serialize("t", record(schema, values));

    GenericRecord raw = (GenericRecord) reader().deserialize("t", frame);
    GenericRecord converted =
        (GenericRecord) reader("avro.use.logical.type.converters", "true").deserialize("t", frame);

    assertThat(raw.get("at")).isEqualTo(5L);
    assertThat(writer().serialize("t", raw)).isEqualTo(frame);
    assertThat(new Object[] {converted.get(0), converted.get(1), converted.get(2)})
        .isEqualTo(values);
  }

  @Test
  void aGeneratedClassIsReadFromAnotherVersionOfItsSchema() {
    Schema wider =
        recordSchema(
            Departure.class.getName(),
            "gate:'string'",
            "day:{'type':'int','logicalType':'date'}",
            "origin:'string'");
    registry.on(REGISTER, "{\"id\":8}").on(FETCH, schema(wider));
    byte[] frame = writer().serialize("t", record(wider, "B12", 3, "SFO"));

    assertThat(reader("specific.avro.reader", true).deserialize("t", frame))
        .isEqualTo(new Departure("SFO", LocalDate.ofEpochDay(3)));
    assertThat(writer().serialize("t", new Departure("SFO", LocalDate.ofEpochDay(3))))
        .isEqualTo(hex("00 00000008 06 53464f 06"));
  }

  @Test
  void aMissingGeneratedClassIsNamed() {
    registry.on(FETCH, schema(ORDER_KEY));
    assertThatThrownBy(() -> reader("specific.avro.reader", true).deserialize("t", ACME_42))
        .hasMessageContaining("no generated class OrderKey");
  }

  @Test
  void theLatestVersionIsWrittenByFieldNameNotPosition() {
    registry.on("GET /subjects/t-key/versions/latest", schema(ORDER_KEY, "'id':8"));
    Schema reordered = recordSchema("OrderKey", "order:'int'", "tenant:'string'");
    Serializer<Object> writer = writer("auto.register.schemas", false, "use.latest.version", true);

    assertThat(writer.serialize("t", record(reordered, 42, "acme"))).isEqualTo(ACME_42);
    assertThatThrownBy(() -> writer.serialize("t", "acme"))
        .isInstanceOf(SerializationException.class);
  }

  @Test
  void whatCannotBeWrittenIsRefused() {
    registry.on(REGISTER, "{\"id\":8}");
    assertThatThrownBy(() -> writer().serialize("t", Map.of()))
        .hasMessageContaining("has no Avro schema");
    assertThatThrownBy(() -> writer().serialize("t", record(ORDER_KEY, null, 1L)))
        .isInstanceOf(SerializationException.class)
        .hasMessageContaining("tenant");
    assertThatThrownBy(() -> new AvroSerializer<>().serialize("t", "a"))
        .hasMessageContaining("call configure");
  }

  @ParameterizedTest
  @CsvSource({
    "key.schema.id.serializer, io.confluent.kafka.serializers.schema.id.HeaderSchemaIdSerializer",
    "use.schema.id, 4",
    "schema.reflection, true",
    "schema.registry.proxy.host, proxy",
    "key.subject.name.strategy, com.example.Mine",
    "basic.auth.credentials.source, SASL_INHERIT",
    "bearer.auth.credentials.source, OAUTHBEARER",
    "max.retries, -1"
  })
  void aSettingThatWouldNotBeHonouredIsRefused(String name, String value) {
    assertThatThrownBy(() -> writer(name, value))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(name.replace("schema.registry.", ""));
  }
}
