package io.evenkeel.key;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.evenkeel.hash.KeyHash;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.ConnectException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class KeyReaderTest {
  private static final Instant NOON = Instant.parse("2024-01-01T12:00:00Z");
  private static final UUID ID = UUID.fromString("123e4567-e89b-12d3-a456-426614174000");

  record Order(String tenant, long id) {}

  record Line(Order order, Integer number) {}

  record Cart(List<Line> lines) {}

  public static final class OrderBean {
    public final long id = 7;

    public String getTenant() {
      return "acme";
    }
  }

  private static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }

  private static String json(String text) {
    return text.replace('\'', '"');
  }

  private static Key read(String spec, Object key) {
    return KeyReader.of(KeySpec.parse(spec), Decoding.NONE).read("t", key, null, null, null);
  }

  private static Arguments alike(String spec, String cells, Object... carriers) {
    return arguments(spec, cells, List.of(carriers));
  }

  static Stream<Arguments> carriers() {
    String order = json("{'more':[{'id':1}],'id':7,'tenant':'acme'}");
    return Stream.of(
        alike(
            "k string",
            "é",
            "é",
            'é',
            CharBuffer.wrap("é"),
            Optional.of("é"),
            utf8("é"),
            Bytes.wrap(utf8("é")),
            ByteBuffer.wrap(utf8("xé")).position(1),
            Map.of("k", "é"),
            Map.of("k", ByteBuffer.wrap(utf8("é"))),
            json(" {'K':'\\u00e9'}\n"),
            utf8(json("\n{'k':'é'}"))),
        alike("k string", "MONDAY", DayOfWeek.MONDAY),
        alike("k string", "{not json}", "{not json}", utf8("{not json}")),
        alike("* string", order, order, utf8(order)),
        alike(
            "k bigint",
            "-7",
            -7L,
            -7,
            (short) -7,
            (byte) -7,
            Serdes.Long().serializer().serialize("t", -7L),
            json("{'k':-7}")),
        alike("k smallint", "-7", -7L, Serdes.Short().serializer().serialize("t", (short) -7)),
        alike("k boolean", "true", true, new byte[] {1}, json("{'k':true}")),
        alike(
            "k double",
            "NaN",
            Double.NaN,
            Float.NaN,
            json("{'k':'NaN'}"),
            ByteBuffer.allocate(8).putLong(-1).array()),
        alike(
            "k decimal(5,2)",
            "12.00",
            12,
            (short) 12,
            BigInteger.valueOf(12),
            new BigDecimal("11.995"),
            "12",
            utf8("1.2e1"),
            json("{'k':12.0}")),
        alike("k binary", "0x00ff", new byte[] {0, -1}, json("{'k':'AP8='}")),
        alike(
            "k uuid",
            ID.toString(),
            ID,
            "123E4567-E89B-12D3-A456-426614174000",
            Serdes.UUID().serializer().serialize("t", ID)),
        alike(
            "k date",
            "2024-01-01",
            LocalDate.of(2024, 1, 1),
            java.sql.Date.valueOf("2024-01-01"),
            utf8("2024-01-01")),
        alike(
            "k timestamp",
            "2024-01-01T12:00:00Z",
            NOON,
            NOON.plusNanos(999),
            Date.from(NOON),
            Timestamp.from(NOON),
            NOON.atOffset(ZoneOffset.ofHours(3)),
            NOON.atZone(ZoneId.of("Asia/Tokyo")),
            "2024-01-01 13:00+01"),
        alike(
            "tenant string, id bigint",
            "acme|7",
            new Order("acme", 7),
            new OrderBean(),
            Map.of("id", 7, "TENANT", "acme"),
            new TreeMap<>(Map.of("id", 7, "tenant", "acme")),
            order,
            utf8(order),
            Key.of(KeySpec.parse("id int, x, value.tenant"), 7, "x", "acme")),
        alike(
            "order.id bigint, number int",
            "7|1",
            new Line(new Order("acme", 7), 1),
            json("{'order':{'id':7},'number':1}"),
            Key.of(KeySpec.parse("order.id, number"), 7, 1)),
        alike(
            "k array<int>",
            json("['1',null]"),
            Arrays.asList(1, null),
            new Long[] {1L, null},
            "[1,null]",
            utf8("[1,null]"),
            Key.of(KeySpec.WHOLE_KEY, Arrays.asList(1, null))),
        alike(
            "* struct<tenant:string,id:bigint>",
            json("{'tenant':'acme','id':'7'}"),
            new Order("acme", 7),
            new OrderBean(),
            order,
            utf8(order),
            Key.of(KeySpec.WHOLE_KEY, new Order("acme", 7))));
  }

  @ParameterizedTest(name = "{0}: {1}")
  @MethodSource("carriers")
  void equalValuesGiveEqualKeysWhateverCarriedThem(String spec, String cells, List<?> carriers) {
    Key expected = Key.parse(KeySpec.parse(spec), List.of(cells.split("\\|", -1)));
    for (Object carrier : carriers) {
      Key key = read(spec, carrier);
      assertThat(key).as("from %s", carrier).isEqualTo(expected).hasSameHashCodeAs(expected);
      assertThat(String.join("|", key.cells())).isEqualTo(cells);
      assertThat(KeyHash.SQL.hash(key)).isEqualTo(KeyHash.SQL.hash(expected));
    }
  }

  static Stream<Arguments> unreadableKeys() {
    return Stream.of(
        arguments("k int", 1L << 40, "expects int, but found bigint 1099511627776"),
        arguments("k bigint", "7", "expects bigint, but found string \"7\""),
        arguments("k bigint", new byte[4], "expects bigint in 8 bytes, but found 4 bytes"),
        arguments("k timestamp", 7L, "expects timestamp, but found bigint 7"),
        arguments("k timestamp", Instant.MAX, "expects timestamp"),
        arguments("k date", NOON, "expects date, but found timestamp"),
        arguments("k date", "2023-02-29", "expects date"),
        arguments("k uuid", "1-2-3-4-5", "expects uuid"),
        arguments("k decimal(3,2)", new BigDecimal("9.995"), "expects decimal(3,2)"),
        arguments("k decimal(3,2)", "1e999999999", "expects decimal(3,2)"),
        arguments("k decimal(3,2)", "1".repeat(2_000_000), "expects decimal(3,2)"),
        arguments("k binary", json("{'k':'not base64'}"), "expects binary in Base64"),
        arguments("k int", json("{'k':1.5}"), "expects int"),
        arguments("k", json("{'k':1}"), "has no type, and the JSON number 1"),
        arguments("k", utf8("abc"), "Declare the type"),
        arguments("k string", new byte[] {0, 0, 0, 0, 8, 2, 97}, "a schema registry's framing"),
        arguments("a int, b int", new byte[] {0, 0, 0, 0, 8, 2}, "evenkeel.key.deserializer"),
        arguments("a int, b int", utf8("1,2"), "not JSON"),
        arguments("a int, b int", json("{'a':1,'a':2}"), "not JSON"),
        arguments("a int, b int", "1,2", "expects a record with the field a"),
        arguments("a int, b int", json("{'x\\u001b':1}"), "the JSON has the fields [x?]"),
        arguments("tennant", new Order("acme", 7), "has the fields [tenant, id]"),
        arguments("k", new TreeMap<>(Map.of(1, 2)), "has the fields [1]"),
        arguments("*", Map.of("a", 1), "its fields are in no fixed order"),
        arguments("*", new OrderBean(), "its hashCode may differ between JVMs"),
        arguments("*", Set.of(1), "no one Spark type matches it"));
  }

  @ParameterizedTest(name = "{0}: {2}")
  @MethodSource("unreadableKeys")
  void aKeyThatDoesNotFitIsNeverGuessedAt(String spec, Object key, String message) {
    assertThatThrownBy(() -> read(spec, key))
        .isInstanceOf(KeyException.class)
        .hasMessageContaining(message)
        .message()
        .hasSizeLessThan(400);
  }

  @Test
  void aJavaRecordHasItsDeclaredTypeWhateverIsNull() {
    Cart cart = new Cart(List.of(new Line(null, null), new Line(new Order("acme", 7), 1)));
    Key key = read("*", cart);

    assertThat(key.type(0))
        .hasToString(
            "struct<lines:array<struct<order:struct<tenant:string,id:bigint>,number:int>>>");
    assertThat(KeyHash.SQL.hash(key))
        .isEqualTo(KeyHash.SQL.hash(Key.of(KeySpec.parse("a, b, c"), "acme", 7L, 1)));
  }

  @Test
  void aNullOnTheWayOrAnAbsentJsonFieldIsANullColumn() {
    assertThat(read("order.id, number", new Line(null, 1)).cells()).containsExactly(null, "1");
    assertThat(read("a int, b int", json("{'b':1}")).cells()).containsExactly(null, "1");
    assertThat(read("a int, b int", utf8("{}")).cells()).containsExactly(null, null);
  }

  @Test
  void aNullRecordValueMakesItsColumnsNull() {
    KeyReader reader = KeyReader.of(KeySpec.parse("k, value.id bigint"), Decoding.NONE);

    assertThat(reader.read("t", "a", null, null, utf8(json("{'id':7}")))).hasToString("a,7");
    assertThat(reader.read("t", "a", null, null, null).cells()).containsExactly("a", null);
    assertThat(reader.read("t", null, null, null, null).isAbsent()).isFalse();
    assertThat(read("a, b", null).isAbsent()).isTrue();
  }

  @Test
  void aDeserializerIsAskedOnlyForBytes() {
    Decoding longs = Decoding.NONE.withKeyDeserializer(new LongDeserializer());
    KeyReader reader = KeyReader.of(KeySpec.WHOLE_KEY, longs);

    assertThat(reader.read("t", null, new byte[8], null, null).type(0)).isEqualTo(DataType.BIGINT);
    assertThat(reader.read("t", "a", utf8("a"), null, null)).hasToString("a");
    assertThatThrownBy(() -> reader.read("t", new byte[3], new byte[3], null, null))
        .isInstanceOf(KeyException.class)
        .hasMessageStartingWith("Cannot deserialize the key: Size of data");
  }

  @Test
  void anOutageIsNotBlamedOnTheRecord() {
    Deserializer<Object> cutOff =
        (topic, bytes) -> {
          throw new SerializationException("No schema", new ConnectException("refused"));
        };
    KeyReader reader = KeyReader.of(KeySpec.WHOLE_KEY, Decoding.NONE.withKeyDeserializer(cutOff));

    assertThatThrownBy(() -> reader.read("t", null, new byte[6], null, null))
        .isInstanceOf(TimeoutException.class)
        .hasMessageContaining("cannot reach its schema registry");
  }
}
