package io.evenkeel.key;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.key.internals.StoredKey;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectEnvelopeTest {
  private static final String ROW =
      """
      {"schema": {"type": "struct", "optional": false, "fields": [
        {"field": "tenant", "type": "string"},
        {"field": "id", "type": "int32"},
        {"field": "at", "type": "int64", "name": "org.apache.kafka.connect.data.Timestamp"},
        {"field": "day", "type": "int32", "name": "org.apache.kafka.connect.data.Date"},
        {"field": "time", "type": "int32", "name": "org.apache.kafka.connect.data.Time"},
        {"field": "price", "type": "bytes", "name": "org.apache.kafka.connect.data.Decimal",
         "parameters": {"scale": "2"}},
        {"field": "raw", "type": "bytes"},
        {"field": "sizes", "type": "array", "items": {"type": "int16"}},
        {"field": "none", "type": "int64", "optional": true}]},
       "payload": {"tenant": "acme", "id": 7, "at": 1704067200000, "day": 19723, "time": 3600000,
         "price": "1234", "raw": "AP8=", "sizes": [1, null], "none": null}}
      """;

  private static Key read(String spec, String json) {
    KeyReader reader = KeyReader.of(KeySpec.parse(spec), Decoding.NONE);
    Key fromBytes = reader.read("t", null, json.getBytes(UTF_8), null, null);
    assertThat(reader.read("t", json, null, null, null)).isEqualTo(fromBytes);
    return fromBytes;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tenant string, id bigint | string          | acme,7
          id                       | int             | 7
          at                       | timestamp       | 2024-01-01T00:00:00Z
          day                      | date            | 2024-01-01
          time                     | time            | 01:00
          price decimal(9,2)       | decimal(9,2)    | -26588.24
          raw                      | binary          | 0x00ff
          sizes                    | array<smallint> | ["1",null]
          none bigint              | bigint          | null
          payload.tenant           | string          | acme
          """)
  void thePayloadIsReadWithTheTypesOfItsSchema(String spec, String type, String cells) {
    Key key = read(spec, ROW);
    assertThat(key).hasToString(cells);
    assertThat(key.type(0)).hasToString(type);
  }

  @Test
  void aScalarPayloadFillsALoneColumn() {
    assertThat(read("id string", "{\"schema\":{\"type\":\"string\"},\"payload\":\"acme\"}"))
        .hasToString("acme");
    assertThat(read("id bigint", "{\"schema\":null,\"payload\":7}")).hasToString("7");
    assertThat(StoredKey.value(read("id bigint", "{\"schema\":null,\"payload\":null}"), 0))
        .isNull();
  }

  @Test
  void mistakesAreNamed() {
    assertThatThrownBy(() -> read("tennant string", ROW)).hasMessageContaining("[tenant, id,");
    assertThatThrownBy(() -> read("id", ROW.replace("\"id\": 7", "\"id\": 7.5")))
        .isInstanceOf(KeyException.class)
        .hasMessageContaining("does not fit its schema");
  }
}
