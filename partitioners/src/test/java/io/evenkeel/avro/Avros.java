package io.evenkeel.avro;

import java.util.HexFormat;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Utils;

/** Short ways to write schemas, records and frames in tests. */
public final class Avros {
  public static final Schema ORDER_KEY =
      recordSchema("OrderKey", "tenant:'string'", "order:'long'");

  /** The tenant acme and order 42, under schema id 8. */
  static final byte[] ACME_42 = hex("00 00000008 08 61636d65 54");

  private Avros() {}

  /** Parses a schema written with single quotes. */
  public static Schema schema(String json) {
    return new Schema.Parser().parse(json.replace('\'', '"'));
  }

  /** A record's schema from fields written {@code name:type}. */
  public static Schema recordSchema(String name, String... fields) {
    StringBuilder json = new StringBuilder();
    for (String field : fields) {
      json.append(json.isEmpty() ? "{'name':'" : ",{'name':'");
      json.append(field.replaceFirst(":", "','type':")).append('}');
    }
    return schema("{'type':'record','name':'" + name + "','fields':[" + json + "]}");
  }

  public static GenericRecord record(Schema schema, Object... values) {
    GenericRecord record = new GenericData.Record(schema);
    for (int i = 0; i < values.length; i++) {
      record.put(i, values[i]);
    }
    return record;
  }

  /** Our key serializer, or under the Maven profile {@code confluent} Confluent's. */
  @SuppressWarnings("unchecked")
  public static Serializer<Object> keySerializer(Map<String, ?> settings) {
    Serializer<Object> serializer =
        named("avro.serializer", AvroSerializer.class, Serializer.class);
    serializer.configure(settings, true);
    return serializer;
  }

  /** Our key deserializer, or under the Maven profile {@code confluent} Confluent's. */
  @SuppressWarnings("unchecked")
  public static Deserializer<Object> keyDeserializer(Map<String, ?> settings) {
    Deserializer<Object> deserializer =
        named("avro.deserializer", AvroDeserializer.class, Deserializer.class);
    deserializer.configure(settings, true);
    return deserializer;
  }

  private static <T> T named(String property, Class<?> ours, Class<T> type) {
    try {
      return Utils.newInstance(System.getProperty(property, ours.getName()), type);
    } catch (ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }

  public static byte[] hex(String text) {
    return HexFormat.of().parseHex(text.replace(" ", ""));
  }
}
