package io.evenkeel.parity;

import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.avro.functions.from_avro;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.avro.AvroSerde;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.local.LocalRegistry;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Every Avro type, as a record before and after the wire and as framed bytes. */
class AvroParityTest {
  private static final int FRAME_PREFIX = 5;
  private static final List<String> FIELDS =
      List.of(
          "'boolean'",
          "'int'",
          "'long'",
          "'float'",
          "'double'",
          "'string'",
          "'bytes'",
          "'null'",
          "{'type':'string','avro.java.string':'String'}",
          "{'type':'enum','name':'Colour','symbols':['RED','GREEN','blue']}",
          "{'type':'fixed','name':'Three','size':3}",
          "{'type':'fixed','name':'Span','size':12,'logicalType':'duration'}",
          "{'type':'string','logicalType':'uuid'}",
          "{'type':'fixed','name':'Id','size':16,'logicalType':'uuid'}",
          "{'type':'int','logicalType':'date'}",
          "{'type':'int','logicalType':'time-millis'}",
          "{'type':'long','logicalType':'time-micros'}",
          "{'type':'long','logicalType':'timestamp-millis'}",
          "{'type':'long','logicalType':'timestamp-micros'}",
          "{'type':'long','logicalType':'local-timestamp-millis'}",
          "{'type':'long','logicalType':'local-timestamp-micros'}",
          "{'type':'long','logicalType':'unheard-of'}",
          "{'type':'bytes','logicalType':'decimal','precision':18,'scale':2}",
          "{'type':'bytes','logicalType':'decimal','precision':19,'scale':2}",
          "{'type':'fixed','name':'Small','size':8,'logicalType':'decimal','precision':9}",
          "{'type':'fixed','name':'Wide','size':17,'logicalType':'decimal','precision':38,'scale':9}",
          "['null','string']",
          "[{'type':'long','logicalType':'timestamp-millis'},'null']",
          "['int']",
          "['int','long']",
          "['null',{'type':'long','logicalType':'timestamp-millis'},'int']",
          "['float','null','double']",
          "['int','long','string']",
          "['null','Colour','Three',{'type':'int','logicalType':'date'},{'type':'array','items':'long'}]",
          "{'type':'array','items':['null',{'type':'long','logicalType':'timestamp-millis'}]}",
          "{'type':'array','items':{'type':'record','name':'Inner','fields':["
              + "{'name':'n','type':['null','int']},{'name':'d','type':'Small'}]}}",
          "['null','Inner']");
  private static final Schema SCHEMA =
      new Schema.Parser()
          .parse(
              IntStream.range(0, FIELDS.size())
                  .mapToObj(i -> "{'name':'f" + i + "','type':" + FIELDS.get(i) + "}")
                  .collect(joining(",", "{'type':'record','name':'All','fields':[", "]}"))
                  .replace('\'', '"'));

  private final RandomValues random = new RandomValues(7);

  @Test
  void typesAndHashesAreThoseOfFromAvro() {
    try (LocalRegistry registry = LocalRegistry.start()) {
      Map<String, Object> settings = registry.serdeConfig();
      AvroSerde<Object> raw = AvroSerde.forKeys(settings);
      settings.put("avro.use.logical.type.converters", true);
      AvroSerde<Object> converting = AvroSerde.forKeys(settings);
      List<Object> records = Stream.generate(() -> datum(SCHEMA)).limit(3000).toList();
      List<byte[]> frames = records.stream().map(r -> raw.serializer().serialize("t", r)).toList();

      List<String> names = new ArrayList<>(List.of("*"));
      SCHEMA.getFields().forEach(field -> names.add(field.name()));
      Dataset<Row> decoded =
          Spark.SESSION
              .createDataset(
                  frames.stream().map(f -> Arrays.copyOfRange(f, FRAME_PREFIX, f.length)).toList(),
                  Encoders.BINARY())
              .select(from_avro(col("value"), SCHEMA.toString()).as("key"))
              .select("key.*");
      List<Row> hashes =
          decoded
              .selectExpr(names.stream().map(name -> "hash(" + name + ")").toArray(String[]::new))
              .collectAsList();

      Decoding decoding = Decoding.NONE.withKeyDeserializer(raw.deserializer());
      List<KeyReader> readers =
          names.stream().map(name -> KeyReader.of(KeySpec.parse(name), decoding)).toList();
      for (int id = 0; id < records.size(); id++) {
        byte[] frame = frames.get(id);
        Object[] carriers = {
          records.get(id),
          frame,
          raw.deserializer().deserialize("t", frame),
          converting.deserializer().deserialize("t", frame)
        };
        for (int i = 0; i < names.size(); i++) {
          for (Object carrier : carriers) {
            Key key = readers.get(i).read("t", carrier, null, null, null);
            assertThat(KeyHash.SQL.hash(key))
                .as(() -> key.spec() + " of " + carrier)
                .isEqualTo(hashes.get(id).getInt(i));
          }
        }
      }
      DataType ours = readers.get(0).read("t", records.get(0), null, null, null).type(0);
      assertThat(ours.toString())
          .isEqualTo(
              decoded
                  .schema()
                  .catalogString()
                  .replace("time(6)", "time")
                  .replace("void", "string"));
    }
  }

  private Object datum(Schema schema) {
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      BigDecimal value =
          ((BigDecimal) random.of(DataType.decimal(decimal.getPrecision(), decimal.getScale())))
              .setScale(decimal.getScale(), RoundingMode.DOWN);
      return Conversions.convertToRawType(
          value, schema, decimal, new Conversions.DecimalConversion());
    }
    String logical = String.valueOf(schema.getProp("logicalType"));
    return switch (schema.getType()) {
      case NULL -> null;
      case BOOLEAN -> random.of(DataType.BOOLEAN);
      case INT ->
          logical.equals("time-millis") ? random.below(86_400_000) : random.of(DataType.INT);
      case LONG -> {
        long number = (Long) random.of(DataType.BIGINT);
        if (logical.equals("time-micros")) {
          yield Math.floorMod(number, 86_400_000_000L);
        }
        yield logical.endsWith("millis") ? number / 1000 : number;
      }
      case FLOAT -> random.of(DataType.FLOAT);
      case DOUBLE -> random.of(DataType.DOUBLE);
      case STRING -> random.of(logical.equals("uuid") ? DataType.UUID : DataType.STRING).toString();
      case BYTES -> ByteBuffer.wrap((byte[]) random.of(DataType.BINARY));
      case FIXED ->
          new GenericData.Fixed(
              schema, Arrays.copyOf((byte[]) random.of(DataType.BINARY), schema.getFixedSize()));
      case ENUM -> new GenericData.EnumSymbol(schema, anyOf(schema.getEnumSymbols()));
      case UNION -> datum(anyOf(schema.getTypes()));
      case ARRAY ->
          Stream.generate(() -> datum(schema.getElementType())).limit(random.below(4)).toList();
      case RECORD -> {
        GenericRecord record = new GenericData.Record(schema);
        schema.getFields().forEach(field -> record.put(field.pos(), datum(field.schema())));
        yield record;
      }
      case MAP -> throw new IllegalArgumentException("Spark does not hash maps.");
    };
  }

  private <T> T anyOf(List<T> choices) {
    return choices.get(random.below(choices.size()));
  }
}
