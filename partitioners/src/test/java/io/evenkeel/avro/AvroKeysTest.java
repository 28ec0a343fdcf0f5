package io.evenkeel.avro;

import static io.evenkeel.avro.Avros.ORDER_KEY;
import static io.evenkeel.avro.Avros.hex;
import static io.evenkeel.avro.Avros.record;
import static io.evenkeel.avro.Avros.recordSchema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.local.LocalRegistry;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.Serializer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Avro under a key spec. That the values are Spark's is shown in spark-parity. */
class AvroKeysTest {
  @AutoClose private static final LocalRegistry REGISTRY = LocalRegistry.start();

  private static final Serializer<Object> WRITER = Avros.keySerializer(settings());
  private static final Decoding FRAMED =
      Decoding.NONE.withKeyDeserializer(Avros.keyDeserializer(settings()));
  private static final Instant FINE = Instant.parse("1969-12-31T23:59:59.123456789Z");

  private static Map<String, Object> settings() {
    Map<String, Object> settings = REGISTRY.serdeConfig();
    settings.put("avro.use.logical.type.converters", true);
    return settings;
  }

  private static String logical(String type, String name) {
    return "{'type':'" + type + "','logicalType':'" + name + "'}";
  }

  private static Key read(String spec, Object key) {
    return KeyReader.of(KeySpec.parse(spec), FRAMED).read("t", key, null, null, null);
  }

  static Stream<Arguments> fields() {
    String decimal = "{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}";
    String uuid = "{'type':'fixed','name':'U','size':16,'logicalType':'uuid'}";
    return Stream.of(
        arguments("'long'", 7, "f", "bigint", "7"),
        arguments("'float'", 0.1, "f", "float", "0.1"),
        arguments("'int'", 7, "f bigint", "bigint", "7"),
        arguments("'string'", new Utf8("abc").setByteLength(2), "F", "string", "ab"),
        arguments("'string'", new Utf8("2024-01-01"), "f date", "date", "2024-01-01"),
        arguments("'bytes'", ByteBuffer.wrap(hex("0102")).position(1), "f", "binary", "0x02"),
        arguments(decimal, new BigDecimal("12.3"), "f", "decimal(9,2)", "12.30"),
        arguments(uuid, new UUID(1, 2), "f uuid", "uuid", "00000000-0000-0001-0000-000000000002"),
        arguments(
            logical("long", "timestamp-millis"),
            FINE,
            "f",
            "timestamp",
            "1969-12-31T23:59:59.123Z"),
        arguments(
            logical("long", "timestamp-nanos"), FINE.plusSeconds(1), "f", "bigint", "123456789"),
        arguments(
            logical("long", "local-timestamp-millis"),
            LocalDateTime.parse("2024-01-01T00:00:00.0019"),
            "f",
            "timestamp_ntz",
            "2024-01-01T00:00:00.001"),
        arguments(logical("int", "time-millis"), LocalTime.ofNanoOfDay(1_999_999), "f", "int", "1"),
        arguments("['int','string']", "a", "f.member1", "string", "a"),
        arguments(
            "{'type':'map','values':" + logical("int", "date") + "}",
            Map.of(new Utf8("due"), 1),
            "f.due",
            "date",
            "1970-01-02"));
  }

  @ParameterizedTest(name = "{0} as {2}")
  @MethodSource("fields")
  void anObjectGivesTheKeyThatItsBytesWill(
      String schema, Object value, String spec, String type, String cell) {
    GenericRecord record = record(recordSchema("K", "f:" + schema), value);
    Key fromObject = read(spec, record);
    Key fromBytes = read(spec, WRITER.serialize("t", record));

    for (Key key : List.of(fromObject, fromBytes)) {
      assertThat(key).hasToString(cell);
      assertThat(key.type(0)).hasToString(type);
    }
    if (!type.equals("binary")) {
      assertThat(KeyHash.RDD.hash(fromObject)).isEqualTo(KeyHash.RDD.hash(fromBytes));
    }
  }

  @Test
  void aGeneratedRecordIsReadLikeAGenericOne() {
    Departure generated = new Departure("SFO", LocalDate.ofEpochDay(3));
    for (Object key : List.of(generated, record(Departure.SCHEMA$, new Utf8("SFO"), 3))) {
      assertThat(read("day, origin", key)).hasToString("1970-01-04,SFO");
      assertThat(read("*", key).type(0)).hasToString("struct<origin:string,day:date>");
    }
  }

  @Test
  void aBareValueIsAScalarKey() {
    Schema colour = Avros.schema("{'type':'enum','name':'Colour','symbols':['RED']}");
    for (Object key : List.of(new Utf8("RED"), new GenericData.EnumSymbol(colour, "RED"))) {
      assertThat(read("k", key))
          .isEqualTo(read("k", WRITER.serialize("t", key)))
          .hasToString("RED");
    }
  }

  @Test
  void aFramedScalarKeepsItsLogicalType() {
    try (StubRegistry registry = new StubRegistry()) {
      registry.on(
          "GET /schemas/ids/8?subject=t-key",
          StubRegistry.schema(Avros.schema(logical("long", "timestamp-millis"))));
      Decoding ours =
          Decoding.NONE.withKeyDeserializer(AvroSerde.forKeys(registry.settings()).deserializer());

      for (String spec : List.of("*", "at timestamp")) {
        assertThat(
                KeyReader.of(KeySpec.parse(spec), ours)
                    .read("t", null, hex("0000000008 02"), null, null))
            .hasToString("1970-01-01T00:00:00.001Z");
      }
      assertThat(registry.requests).hasSize(1);
    }
  }

  @Test
  void aRecordThatHoldsItselfOrAMapStillGivesItsOtherFields() {
    Schema node =
        recordSchema(
            "Node", "tags:{'type':'map','values':'int'}", "next:['null','Node']", "id:'int'");
    GenericRecord record = record(node, Map.of("a", 1), record(node, Map.of(), null, 2), 1);

    for (Object key : List.of(record, WRITER.serialize("t", record))) {
      assertThat(read("id", key)).hasToString("1");
      assertThat(read("next.id, next.next.id", key)).hasToString("2,null");
      assertThatThrownBy(() -> read("*", key)).hasMessageContaining("in no fixed order");
    }
  }

  @Test
  void underAKeySpecNoSchemaChangeMovesAKey() {
    Schema reordered = recordSchema("OrderKey", "order:'long'", "tenant:'string'");
    Schema wider =
        recordSchema("OrderKey", "note:'string'", "tenant:['null','string']", "order:'int'");
    Schema sameButNewId =
        Avros.schema(ORDER_KEY.toString().replaceFirst("\\{", "{'doc':'2','v':2,"));
    Router bySpec =
        Plan.hash(KeyHash.SQL, KeySpec.parse("tenant string, order bigint"), 12).router(FRAMED);
    Router byBytes = Plan.kafkaDefault(12).router();

    int keys = 5000;
    int movedByNewId = 0;
    for (int order = 0; order < keys; order++) {
      String tenant = "tenant-" + order % 50;
      List<byte[]> frames =
          Stream.of(
                  record(ORDER_KEY, tenant, (long) order),
                  record(sameButNewId, tenant, (long) order),
                  record(reordered, (long) order, tenant),
                  record(wider, "note " + order, tenant, order))
              .map(record -> WRITER.serialize("t", record))
              .toList();
      assertThat(frames.stream().map(frame -> bySpec.partition("t", frame, frame, null, null)))
          .containsOnly(
              KeyHash.SQL.partition(Key.of(KeySpec.parse("a, b"), tenant, (long) order), 12));
      if (byBytes.partition("t", null, frames.get(0), null, null)
          != byBytes.partition("t", null, frames.get(1), null, null)) {
        movedByNewId++;
      }
    }
    assertThat(movedByNewId / (double) keys).isBetween(0.90, 0.935);
  }

  @Test
  void whatCannotBeReadGetsNoPartition() {
    GenericRecord acme = record(ORDER_KEY, "acme", 1L << 40);
    byte[] frame = WRITER.serialize("t", acme);
    Schema millis = recordSchema("K", "at:" + logical("long", "timestamp-millis"));
    Map<String, Object> unreadable =
        Map.of(
            "tenant string", Arrays.copyOf(frame, frame.length - 1),
            "tenant", hex("00 00003039 00"),
            "order int", frame,
            "order timestamp", acme,
            "at bigint", record(millis, 5L),
            "at", record(millis, Long.MAX_VALUE),
            "order", record(ORDER_KEY, "acme", "forty-two"));

    unreadable.forEach(
        (spec, key) ->
            assertThatThrownBy(() -> read(spec, key)).as(spec).isInstanceOf(KeyException.class));
    assertThatThrownBy(() -> read("tenant, odrer", frame))
        .hasMessageContaining("has the fields [tenant, order]");
  }

  @Test
  void aRegistryThatIsDownGivesNoPartition() {
    Map<String, Object> settings;
    try (StubRegistry gone = new StubRegistry()) {
      settings = gone.settings();
    }
    Router router =
        Plan.hash(KeyHash.SQL, KeySpec.parse("tenant"), 12)
            .router(Decoding.NONE.withKeyDeserializer(Avros.keyDeserializer(settings)));

    assertThatThrownBy(() -> router.partition("t", null, Avros.ACME_42, null, null))
        .isInstanceOf(TimeoutException.class)
        .hasMessageContaining("schema registry");
  }
}
