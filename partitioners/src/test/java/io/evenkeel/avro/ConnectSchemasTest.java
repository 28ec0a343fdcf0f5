package io.evenkeel.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.key.DataType;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Format;
import io.evenkeel.key.Formats;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.internals.Deserializers;
import io.evenkeel.local.LocalRegistry;
import io.evenkeel.producer.SparkHashPartitioner;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.errors.ApiException;
import org.junit.jupiter.api.Test;

/** Connect's logical types, as its converters for a registry write them. */
class ConnectSchemasTest {
  private static final String SPEC = "day, at, price, wide";
  private static final String COLUMNS = "2024-01-01,1970-01-01T00:00:00.000007,12.34,12.34";

  @Test
  void inAvro() {
    org.apache.avro.Schema schema =
        new org.apache.avro.Schema.Parser()
            .parse(
                """
   {"type":"record","name":"Key","fields":[
     {"name":"day","type":{"type":"int","connect.name":"io.debezium.time.Date"}},
     {"name":"at","type":["null",{"type":"long","connect.name":"io.debezium.time.MicroTimestamp"}]},
     {"name":"price","type":{"type":"bytes","connect.name":"org.apache.kafka.connect.data.Decimal",
       "connect.parameters":{"scale":"2","connect.decimal.precision":"9"}}},
     {"name":"wide","type":{"type":"bytes","logicalType":"decimal","precision":64,"scale":2,
       "connect.name":"org.apache.kafka.connect.data.Decimal","connect.parameters":{"scale":"2"}}}]}
   """);
    ByteBuffer digits = ByteBuffer.wrap(new byte[] {4, (byte) 210});
    GenericRecord record =
        new GenericRecordBuilder(schema)
            .set("day", 19723)
            .set("at", 7L)
            .set("price", digits)
            .set("wide", digits)
            .build();
    try (LocalRegistry registry = LocalRegistry.start();
        AvroSerde<Object> serde = AvroSerde.forKeys(registry.serdeConfig())) {
      Key key = read(registry, Format.AVRO, serde.serializer().serialize("t", record));

      assertThat(key).hasToString(COLUMNS).isEqualTo(read(registry, Format.AVRO, record));
      assertThat(List.of(key.type(2), key.type(3)))
          .containsExactly(DataType.decimal(9, 2), DataType.decimal(38, 2));
      assertThat(
              KeyReader.of(KeySpec.parse("day, at"), Decoding.NONE)
                  .read("t", record, null, null, null))
          .as("with no format")
          .hasToString("19723,7");
    }
  }

  @Test
  void inJsonSchema() {
    String decimal =
        "{'type':'number','title':'org.apache.kafka.connect.data.Decimal','connect.type':'bytes','connect.parameters':{'scale':'2'}}";
    String schema =
        "{'type':'object','properties':{'day':{'type':'integer','title':'io.debezium.time.Date','connect.type':'int32'},'at':{'oneOf':[{'type':'null'},{'type':'integer','title':'io.debezium.time.MicroTimestamp','connect.type':'int64'}]},'price':%1$s,'wide':%1$s}}"
            .formatted(decimal);
    try (LocalRegistry registry = LocalRegistry.start()) {
      registry.register(StubRegistry.schema(schema.replace('\'', '"'), "'schemaType':'JSON'"));

      assertThat(
              read(
                  registry,
                  Format.JSON_SCHEMA,
                  "\0\0\0\0\1{\"day\":19723,\"at\":7,\"price\":12.34,\"wide\":\"BNI=\"}"
                      .getBytes(UTF_8)))
          .hasToString(COLUMNS);
    }
  }

  @Test
  void aRegistryThatIsDownFailsTheSendItself() {
    LocalRegistry gone = LocalRegistry.start();
    Map<String, Object> config = gone.serdeConfig();
    gone.close();
    config.putAll(
        Map.of("evenkeel.key.format", "avro", "max.retries", 0, "client.id", "registry-down"));
    Cluster cluster =
        new Cluster(
            "c",
            List.of(),
            List.of(new PartitionInfo("t", 0, null, null, null)),
            Set.of(),
            Set.of());
    byte[] frame = {0, 0, 0, 0, 1, 0};
    try (SparkHashPartitioner partitioner = new SparkHashPartitioner()) {
      partitioner.configure(config);

      // A producer throws every exception but these, which it only reports to the callback.
      assertThatThrownBy(() -> partitioner.partition("t", frame, frame, null, null, cluster))
          .isNotInstanceOf(ApiException.class)
          .hasMessageContaining("Cannot reach the schema registry");
    }
  }

  private static Key read(LocalRegistry registry, Format format, Object key) {
    try (Deserializers deserializers = new Deserializers(registry.serdeConfig())) {
      return KeyReader.of(KeySpec.parse(SPEC), deserializers.decoding(Formats.ofKey(format)))
          .read("t", key, null, null, null);
    }
  }
}
