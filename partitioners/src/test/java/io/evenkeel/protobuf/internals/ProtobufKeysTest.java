package io.evenkeel.protobuf.internals;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.EnumValue;
import com.google.protobuf.Field;
import com.google.protobuf.Message;
import com.google.protobuf.StructProto;
import com.google.protobuf.TextFormat;
import com.google.protobuf.TypeProto;
import io.evenkeel.internals.Json;
import io.evenkeel.internals.registry.RegisteredSchema;
import io.evenkeel.internals.registry.SchemaId;
import io.evenkeel.key.DataType;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Format;
import io.evenkeel.key.Formats;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyException;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import io.evenkeel.key.RecordView;
import io.evenkeel.key.internals.Deserializers;
import io.evenkeel.local.LocalRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProtobufKeysTest {
  private static final String SCHEMA =
      """
      syntax = "proto3";
      package shop; /* message Hidden {} */
      import "google/protobuf/timestamp.proto";
      option java_package = "a;b"; // message Gone {}
      message Other { string text = 1; }
      message Outer {
        map<string, int32> counts = 1;
        message Order {
          option (meta) = { params: [{key: "}", value: "{"}] };
          reserved 20 to 30;
          string tenant_id = 1 [(meta) = {doc: "a, b]"}, deprecated = true];
          int64 id = 2;
          optional sint32 rank = 3;
          Kind kind = 4;
          google.protobuf.Timestamp at = 5;
          google.protobuf.StringValue note = 6;
          Other other = 7;
          oneof payment { string card = 8; fixed64 account = 9; }
          repeated uint32 items = 10;
          bytes raw = 11;
          google.type.Date day = 12;
          confluent.type.Decimal price = 13;
          map<string, string> tags = 14;
          double weight = 0x0f;
          unknown.Type foreign = 16;
        }
        enum Kind { option allow_alias = false; RETAIL = 0; BULK = 1 [deprecated = true]; }
      }
      service Shop { rpc Get(Other) returns (Other) { option x = 1; } }
      """;
  private static final Descriptor ORDER =
      parse(SCHEMA).findMessageTypeByName("Outer").findNestedTypeByName("Order");
  private static final List<String> COLUMNS =
      List.of(
          "tenant_id",
          "id",
          "rank",
          "kind",
          "at",
          "note",
          "other.text",
          "card",
          "account",
          "items array<int>",
          "raw",
          "day",
          "price",
          "weight",
          "at.seconds",
          "tenantId");
  private static final List<String> FIELDS =
      List.of(
          "tenant_id: 'é'",
          "id: -7",
          "rank: 0",
          "kind: BULK",
          "at {seconds: 5 nanos: 1000}",
          "note {}",
          "other {text: 'x'}",
          "card: 'c'",
          "account: 9",
          "items: [1, 2]",
          "raw: '\\377'",
          "day {year: 2024 month: 1 day: 2}",
          "price {value: '\\004\\322' precision: 6 scale: 2}",
          "tags {key: 'a' value: 'b'}",
          "weight: 1.5");

  @Test
  void theParserAgreesWithProtocOnProtobufsOwnFiles() throws IOException {
    for (FileDescriptor compiled :
        List.of(DescriptorProtos.getDescriptor(), StructProto.getDescriptor())) {
      try (InputStream text = Message.class.getResourceAsStream("/" + compiled.getName())) {
        assertThat(shape(parse(new String(text.readAllBytes(), UTF_8)).getMessageTypes()))
            .isEqualTo(shape(compiled.getMessageTypes()))
            .isNotEmpty();
      }
    }
  }

  @Test
  void aMessageGivesTheValuesThatItsFieldsStandFor() throws IOException {
    Message full =
        order(
            FIELDS.stream()
                .filter(field -> !field.startsWith("account"))
                .collect(Collectors.joining(" ")));
    Decoding stated = Decoding.NONE.withFormats(Formats.ofKey(Format.PROTOBUF));
    String spec = "tenant_id, id, rank, kind, at, note, other.text, account, day, price";

    assertThat(read(spec + ", tags.a", stated, full))
        .hasToString("é,-7,0,BULK,1970-01-01T00:00:05.000001Z,,x,null,2024-01-02,12.34,b");
    assertThat(read("price", stated, full).type(0)).isEqualTo(DataType.decimal(6, 2));
    assertThat(read(spec, stated, order("")))
        .hasToString(",0,null,RETAIL,null,null,null,null,null,null");
    assertThat(read("rank, other.text", Decoding.NONE, order("")))
        .as("with no format, as the getters give them")
        .hasToString("0,");
    assertThatThrownBy(() -> read("tenant", stated, full))
        .hasMessageContaining("has the fields [tenant_id, id,");
  }

  @Test
  void aGeneratedMessageIsReadAsItsDynamicTwin() {
    Field generated = Field.newBuilder().setTypeUrl("acme").setKind(Field.Kind.TYPE_BOOL).build();
    Message dynamic = DynamicMessage.newBuilder(generated).build();

    assertThat(read("type_url, kind, number", Decoding.NONE, generated))
        .hasToString("acme,TYPE_BOOL,0")
        .isEqualTo(read("type_url, kind, number", Decoding.NONE, dynamic));
    assertThat(read("typeUrl", Decoding.NONE, generated)).hasToString("acme");
    assertThat(
            read(
                    "*",
                    Decoding.NONE,
                    com.google.protobuf.SourceContext.newBuilder().setFileName("a").build())
                .type(0))
        .hasToString("struct<file_name:string>");
  }

  @Test
  void framedBytesGiveTheKeyOfTheMessageThatTheyParseTo() throws IOException {
    Random random = new Random(13);
    try (LocalRegistry registry = LocalRegistry.start();
        Deserializers deserializers = new Deserializers(registry.serdeConfig())) {
      int id =
          registry.register(
              Json.write(new Json.Members().add("schemaType", "PROTOBUF").add("schema", SCHEMA)));
      Decoding decoding = deserializers.decoding(Formats.ofKey(Format.PROTOBUF));
      for (int i = 0; i < 1500; i++) {
        // Messages that are written one after another merge.
        ByteString body = ByteString.EMPTY;
        for (int fields = random.nextInt(12); fields > 0; fields--) {
          body = body.concat(order(FIELDS.get(random.nextInt(FIELDS.size()))).toByteString());
        }
        String spec =
            COLUMNS.get(random.nextInt(COLUMNS.size()))
                + ", "
                + COLUMNS.get(random.nextInt(COLUMNS.size()));
        byte[] frame =
            ByteBuffer.allocate(8 + body.size())
                .put((byte) 0)
                .putInt(id)
                .put(new byte[] {4, 2, 0})
                .put(body.toByteArray())
                .array();

        assertThat(read(spec, decoding, frame))
            .as(spec)
            .isEqualTo(read(spec, decoding, DynamicMessage.parseFrom(ORDER, body)));
      }
      int avro = registry.register("{\"schema\":\"\\\"string\\\"\"}");
      assertThatThrownBy(() -> read("id", decoding, new byte[] {0, 0, 0, 0, (byte) avro, 0}))
          .hasMessageContaining("as AVRO, not Protobuf");
      assertThatThrownBy(() -> read("id", decoding, new byte[] {0, 0, 0, 0, (byte) id, 2, 8}))
          .hasMessageContaining("a message that the schema lacks");
      assertThatThrownBy(
              () -> read("text", decoding, new byte[] {0, 0, 0, 0, (byte) id, 0, 10, 9, 1}))
          .isInstanceOf(KeyException.class);
    }
  }

  @Test
  void aDescriptorFileReadsBytesWithAFrameOrNone(@TempDir Path folder) throws IOException {
    Path file =
        Files.write(
            folder.resolve("type.desc"),
            FileDescriptorSet.newBuilder()
                .addFile(TypeProto.getDescriptor().toProto())
                .build()
                .toByteArray());
    byte[] bare = EnumValue.newBuilder().setName("acme").setNumber(7).build().toByteArray();
    byte[] prefix = {0, 0, 0, 0, 9, 2, 6};
    byte[] framed = ByteBuffer.allocate(prefix.length + bare.length).put(prefix).put(bare).array();
    Map<String, Object> unnamed =
        Map.of(
            "evenkeel.key.format",
            "protobuf",
            "evenkeel.protobuf.descriptor.file",
            file.toString());
    Map<String, Object> named = new HashMap<>(unnamed);
    named.put("evenkeel.key.message", "google.protobuf.EnumValue");

    try (Deserializers byName = new Deserializers(named);
        Deserializers byFrame = new Deserializers(unnamed)) {
      assertThat(read("name, number", byName.decoding(), bare)).hasToString("acme,7");
      assertThat(read("name, number", byName.decoding(), framed)).hasToString("acme,7");
      assertThat(read("name, number", byFrame.decoding(), framed)).hasToString("acme,7");
      assertThat(
              KeyReader.of(KeySpec.parse("name, number"), byFrame.decoding())
                  .read(
                      new RecordView(
                          "t",
                          null,
                          bare,
                          null,
                          null,
                          new RecordHeaders().add("__key_schema_id", prefix))))
          .hasToString("acme,7");
      assertThatThrownBy(() -> read("name", byFrame.decoding(), bare))
          .hasMessageContaining("evenkeel.key.message");
      for (String text : List.of("acme", "{\"name\":1}", "x1", "1001")) {
        assertThatThrownBy(() -> read("name", byName.decoding(), text.getBytes(UTF_8)), text)
            .isInstanceOf(KeyException.class);
      }
    }
  }

  @Test
  void aSchemaThatCannotBeReadSaysWhatToDo() {
    for (String text :
        List.of("edition = \"2023\";", "message A { int32 a = ", "message A {".repeat(200))) {
      assertThatThrownBy(() -> parse(text))
          .hasMessageContaining("evenkeel.protobuf.descriptor.file");
    }
  }

  private static List<String> shape(List<Descriptor> messages) {
    List<String> lines = new ArrayList<>();
    for (Descriptor message : messages) {
      for (FieldDescriptor field : message.getFields()) {
        Object absent = field.hasDefaultValue() ? field.getDefaultValue() : "";
        lines.add(
            List.of(
                    field.getFullName(),
                    field.getNumber(),
                    field.getType(),
                    field.isRepeated(),
                    field.isMapField(),
                    field.hasPresence(),
                    absent)
                .toString());
      }
      lines.addAll(
          shape(
              message.getNestedTypes().stream()
                  .filter(type -> !type.getOptions().getMapEntry())
                  .toList()));
    }
    return lines;
  }

  private static FileDescriptor parse(String text) {
    return Schemas.parse(new RegisteredSchema(new SchemaId.Serial(1), text, List.of()));
  }

  private static Message order(String text) throws IOException {
    DynamicMessage.Builder order = DynamicMessage.newBuilder(ORDER);
    TextFormat.merge(text, order);
    return order.build();
  }

  private static Key read(String spec, Decoding decoding, Object key) {
    return KeyReader.of(KeySpec.parse(spec), decoding).read("t", key, null, null, null);
  }
}
