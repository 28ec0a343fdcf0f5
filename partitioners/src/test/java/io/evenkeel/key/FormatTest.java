package io.evenkeel.key;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FormatTest {
  private static final UUID ID = UUID.fromString("123e4567-e89b-12d3-a456-426614174000");
  private static final String GLUE_FRAME =
      "0300" + "123e4567e89b12d3a456426614174000" + "0861636d65";

  @Test
  void oneNumberIsOneKeyInEveryFormat() {
    Map<String, byte[]> spellings =
        Map.of(
            "kafka", hex("000003e9"),
            "text", utf8("1001"),
            "json", utf8("1001"),
            "json-schema", hex("000000000731303031"),
            "windowed:kafka", hex("000003e9" + "0000018f00000000"),
            "session:text", hex("31303031" + "0000018f00000000".repeat(2)));

    spellings.forEach(
        (format, bytes) ->
            assertThat(read("id int", format, bytes)).as(format).isEqualTo(key("id int", 1001)));
    assertThat(read("id int", "json", utf8("{\"schema\":{\"type\":\"int32\"},\"payload\":1001}")))
        .isEqualTo(key("id int", 1001));
    assertThat(read("id uuid", "uuid", hex("123e4567e89b12d3a456426614174000")))
        .isEqualTo(read("id uuid", "text", utf8(ID.toString())));
  }

  @Test
  void bytesInAnotherFormatAreRefused() {
    Map<String, byte[]> spellings =
        Map.of(
            "kafka", hex("0000000000000031"),
            "text", utf8("49"),
            "json", utf8("{\"id\":49}"),
            "json-schema", hex("00000000073439"),
            "uuid", hex("123e4567e89b12d3a456426614174000"),
            "windowed:text", hex("3439" + "0000018f00000000"),
            "session:text", hex("3439" + "0000018f00000000".repeat(2)),
            "glue", hex(GLUE_FRAME));

    for (String stated :
        List.of("kafka", "text", "json", "json-schema", "uuid", "windowed:text", "session:text")) {
      spellings.forEach(
          (written, bytes) -> {
            // A number in text is JSON too, and means the same.
            if (!written.equals(stated) && !(stated.equals("json") && written.equals("text"))) {
              assertThatThrownBy(
                      () -> read(stated.equals("uuid") ? "id uuid" : "id bigint", stated, bytes),
                      "%s as %s",
                      written,
                      stated)
                  .isInstanceOf(KeyException.class);
            }
          });
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {GLUE_FRAME, "00000000070861636d65", "0000000000000031", "ff61", "61636d6500"})
  void whatIsNotTextIsNotTakenForAString(String bytes) {
    for (Format format : List.of(Format.TEXT, Format.KAFKA, Format.JSON)) {
      Router router =
          Plan.hash(KeyHash.SQL, KeySpec.parse("k string"), 4)
              .withFormats(Formats.ofKey(format))
              .router();
      assertThatThrownBy(() -> router.partition("t", hex(bytes), hex(bytes), null, null))
          .hasMessageContaining("format " + format)
          .hasMessageContaining("evenkeel.key.format");
    }
  }

  @Test
  void aStringIsItsTextUnlessTheFormatIsJson() {
    KeyReader unstated = KeyReader.of(KeySpec.parse("origin string"), Decoding.NONE);

    assertThat(unstated.read("t", "{\"a\":1}", null, null, null)).hasToString("{\"a\":1}");
    assertThat(reader("origin string", "text").read("t", "{\"origin\":1}", null, null, null))
        .hasToString("{\"origin\":1}");
    assertThat(read("origin string", "json", utf8("\"acme\""))).hasToString("acme");
    assertThat(reader("origin string", "json").read("t", "acme", utf8("\"acme\""), null, null))
        .hasToString("acme");
    assertThat(reader("origin string", "json").read("t", "{\"origin\":\"acme\"}", null, null, null))
        .hasToString("acme");
  }

  @Test
  void withNoFormatWhatWouldBeMisreadIsRefusedWithTheUpgradeStep() {
    Router numbers = Plan.hash(KeyHash.SQL, KeySpec.parse("id int"), 1000).router();

    assertThatThrownBy(() -> numbers.partition("t", null, utf8("1001"), null, null))
        .hasMessageContaining("evenkeel.key.format")
        .hasMessageContaining("as before");
    assertThatThrownBy(
            () ->
                KeyReader.of(KeySpec.parse("k string"), Decoding.NONE)
                    .read("t", null, hex(GLUE_FRAME), null, null))
        .hasMessageContaining("declare the column binary");
    assertThat(numbers.partition("t", null, hex("000003e9"), null, null))
        .isEqualTo(numbers.partition(key("id int", 1001)));
    assertThat(numbers.partition("t", null, utf8("1001"), null, null))
        .as("once the writer is known to be binary")
        .isEqualTo(numbers.partition(key("id int", 825241649)));
  }

  @Test
  void theRoutersShortCutsAgreeWithTheReaderInEveryFormat() {
    Random random = new Random(13);
    for (String format : List.of("kafka", "text", "json", "uuid", "windowed:kafka")) {
      for (String spec : List.of("k string", "k int", "k bigint", "k binary")) {
        Router router =
            Plan.hash(KeyHash.SQL, KeySpec.parse(spec), 997)
                .withFormats(Formats.ofKey(Format.named(format)))
                .router();
        for (int i = 0; i < 2000; i++) {
          byte[] bytes = new byte[random.nextInt(3) * 4 + random.nextInt(2) * 4];
          for (int at = 0; at < bytes.length; at++) {
            bytes[at] = (byte) "\0\0".concat("12345\"{}é").charAt(random.nextInt(11));
          }
          assertThat(outcome(() -> router.partition("t", bytes, bytes, null, null)))
              .isEqualTo(outcome(() -> router.partition(read(spec, format, bytes))));
        }
      }
    }
  }

  @Test
  void aJsonNodeIsReadAsItsJson() throws IOException {
    KeyReader reader = KeyReader.of(KeySpec.parse("tenant string, order.id bigint"), Decoding.NONE);

    assertThat(
            reader.read(
                "t",
                new ObjectMapper().readTree("{\"order\":{\"id\":7},\"tenant\":\"acme\"}"),
                null,
                null,
                null))
        .hasToString("acme,7");
    assertThat(
            KeyReader.of(KeySpec.parse("id int"), Decoding.NONE)
                .read("t", new ObjectMapper().readTree("7"), null, null, null))
        .hasToString("7");
    assertThatThrownBy(
            () -> reader.read("t", new ObjectMapper().readTree("{\"other\":1}"), null, null, null))
        .hasMessageContaining("has the fields [other]");
  }

  @Test
  void aPlanTakesTheLowestFormatThatHoldsIt() {
    Plan plain = Plan.hash(KeyHash.SQL, KeySpec.parse("k string"), 4);

    assertThat(plain.toJson()).contains("\"format\": 1");
    for (Plan plan :
        List.of(
            plain.withFormats(new Formats(Format.named("windowed:avro"), Format.JSON)),
            plain.withSubKey(KeySpec.parse("header.user")),
            Plan.hash(KeyHash.SQL, KeySpec.parse("split_part(k, ':', 1)"), 4))) {
      assertThat(plan.toJson()).contains("\"format\": 2");
      assertThat(Plan.fromJson(plan.toJson())).isEqualTo(plan);
    }
  }

  private static Object outcome(IntSupplier partition) {
    try {
      return partition.getAsInt();
    } catch (KeyException e) {
      return e.getMessage();
    }
  }

  private static Key key(String spec, Object value) {
    return Key.of(KeySpec.parse(spec), value);
  }

  private static Key read(String spec, String format, byte[] bytes) {
    return reader(spec, format).read("t", null, bytes, null, null);
  }

  private static KeyReader reader(String spec, String format) {
    return KeyReader.of(
        KeySpec.parse(spec), Decoding.NONE.withFormats(Formats.ofKey(Format.named(format))));
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits);
  }

  private static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }
}
