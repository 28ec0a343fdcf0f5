package io.evenkeel.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.protobuf.EnumValue;
import io.evenkeel.avro.AvroSerde;
import io.evenkeel.internals.Json;
import io.evenkeel.local.LocalRegistry;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.kstream.TimeWindowedSerializer;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;

/**
 * One way for a record to hold its tenant.
 *
 * @param format that of the part which the spec reads; null for a header
 * @param key the record key for a tenant, as an application holds it
 */
record Carrier(
    String spec, String format, Function<String, Object> key, Serializer<Object> serializer) {
  static final LocalRegistry REGISTRY = LocalRegistry.start();

  private static final Schema AVRO =
      org.apache.avro.SchemaBuilder.record("K").fields().requiredString("name").endRecord();
  private static final int PROTOBUF =
      register("PROTOBUF", "syntax = \"proto3\"; message K { string name = 1; int32 number = 2; }");
  private static final int JSON_SCHEMA = register("JSON", "{\"type\":\"object\"}");
  private static final Serializer<Object> TEXT = (topic, key) -> Traffic.utf8(key.toString());
  private static final Serializer<Object> BYTES = (topic, key) -> (byte[]) key;

  static final Carrier HEADER =
      new Carrier("header.name string", null, tenant -> UUID.randomUUID().toString(), TEXT);
  static final Carrier PREFIX =
      new Carrier(
          "split_part(key, ':', 1) string",
          "text",
          tenant -> tenant + ":" + UUID.randomUUID(),
          TEXT);
  static final Carrier MESSAGE =
      new Carrier(
          "name string",
          "protobuf",
          tenant -> EnumValue.newBuilder().setName(tenant).build(),
          (topic, key) -> framed(PROTOBUF, new byte[] {0}, ((EnumValue) key).toByteArray()));

  static Stream<Carrier> all() {
    return Stream.of(
        HEADER,
        PREFIX,
        MESSAGE,
        new Carrier("name string", "text", tenant -> tenant, TEXT),
        new Carrier("name string", "json", tenant -> "{\"name\":\"" + tenant + "\"}", TEXT),
        new Carrier(
            "name string",
            "json",
            tenant ->
                Traffic.utf8("{\"schema\":{\"type\":\"string\"},\"payload\":\"" + tenant + "\"}"),
            BYTES),
        new Carrier(
            "name string",
            "json-schema",
            tenant -> JsonNodeFactory.instance.objectNode().put("name", tenant),
            (topic, key) -> framed(JSON_SCHEMA, new byte[0], Traffic.utf8(key.toString()))),
        new Carrier(
            "name string",
            "avro",
            Carrier::avro,
            AvroSerde.forKeys(REGISTRY.serdeConfig()).serializer()),
        new Carrier(
            "name string",
            "windowed:text",
            tenant ->
                new Windowed<>(
                    tenant,
                    TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1))
                        .windowsFor(1_700_000_000_000L)
                        .values()
                        .iterator()
                        .next()),
            windowed()),
        new Carrier("value.name string", "json", tenant -> "any", TEXT));
  }

  /** A record with the tenant in its value and its header too. */
  <K> ProducerRecord<K, String> record(String topic, K key, String tenant) {
    ProducerRecord<K, String> record =
        new ProducerRecord<>(topic, key, "{\"name\":\"" + tenant + "\"}");
    record.headers().add("name", Traffic.utf8(tenant));
    return record;
  }

  byte[] keyBytes(String topic, String tenant) {
    return serializer.serialize(topic, key.apply(tenant));
  }

  @Override
  public String toString() {
    return spec + " in " + format;
  }

  @SuppressWarnings("unchecked") // It is given only windowed strings.
  private static Serializer<Object> windowed() {
    return (Serializer<Object>)
        (Serializer<?>) new TimeWindowedSerializer<>(new StringSerializer());
  }

  private static GenericRecord avro(String tenant) {
    GenericRecord record = new GenericData.Record(AVRO);
    record.put("name", tenant);
    return record;
  }

  private static int register(String type, String schema) {
    return REGISTRY.register(
        Json.write(new Json.Members().add("schemaType", type).add("schema", schema)));
  }

  private static byte[] framed(int id, byte[] indexes, byte[] body) {
    return ByteBuffer.allocate(5 + indexes.length + body.length)
        .put((byte) 0)
        .putInt(id)
        .put(indexes)
        .put(body)
        .array();
  }
}
