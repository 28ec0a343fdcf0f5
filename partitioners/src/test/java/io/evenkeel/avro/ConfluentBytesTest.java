package io.evenkeel.avro;

import static io.evenkeel.avro.Avros.hex;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.util.Utf8;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** Frames that Confluent's own client wrote; confluent-bytes.js says how. */
class ConfluentBytesTest {
  @AutoClose private final StubRegistry registry = new StubRegistry();

  @ParameterizedTest(name = "{2}")
  @CsvFileSource(resources = "confluent-bytes.tsv", delimiter = '\t', quoteCharacter = '`')
  void weReadAndWriteTheSameBytes(
      String schema, String referenced, String json, String idHeader, String keyBytes)
      throws IOException {
    Schema.Parser parser = new Schema.Parser();
    String references = "'references':[]";
    if (referenced != null) {
      String name = parser.parse(referenced).getName();
      references = "'references':[{'name':'" + name + "','subject':'r','version':1}]";
      registry.on("GET /subjects/r/versions/1?deleted=true", StubRegistry.schema(referenced));
    }
    Object value = value(parser.parse(schema), json);
    byte[] frame = hex(keyBytes);
    Headers headers = new RecordHeaders();

    if (idHeader == null) {
      int id = ByteBuffer.wrap(frame).getInt(1);
      registry
          .on("GET /schemas/ids/" + id + "?subject=t-key", StubRegistry.schema(schema, references))
          .on("POST /subjects/t-key/versions", "{\"id\":" + id + "}");
      assertThat(Avros.keySerializer(registry.settings()).serialize("t", value)).isEqualTo(frame);
    } else {
      ByteBuffer guid = ByteBuffer.wrap(hex(idHeader));
      registry.on(
          "GET /schemas/guids/" + new UUID(guid.getLong(1), guid.getLong(9)),
          StubRegistry.schema(schema));
      headers.add("__key_schema_id", guid.array());
    }
    assertThat(Avros.keyDeserializer(registry.settings()).deserialize("t", headers, frame))
        .isEqualTo(value);
  }

  private static Object value(Schema schema, String json) throws IOException {
    Object value =
        new GenericDatumReader<>(schema).read(null, DecoderFactory.get().jsonDecoder(schema, json));
    if (value instanceof ByteBuffer bytes) {
      return Utils.toArray(bytes);
    }
    return value instanceof Utf8 ? value.toString() : value;
  }
}
