package io.evenkeel.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.key.Column.Source;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeySpecTest {
  private static final List<String> TOKENS =
      List.of(
          "a",
          "value",
          "Value",
          "é",
          "`",
          "``",
          "`x y`",
          ".",
          ",",
          " ",
          " ",
          ":",
          "*",
          "@bytes",
          "<",
          ">",
          "(",
          ")",
          "0",
          "38",
          "99999999999",
          "int",
          "string",
          "decimal",
          "array",
          "struct",
          "asc",
          "desc",
          "nulls",
          "first",
          "last",
          "\n",
          "\33",
          "😀",
          "\ud800",
          "İ",
          "%s");
  private static final List<DataType> SCALARS =
      List.of(DataType.STRING, DataType.TIMESTAMP_NTZ, DataType.UUID, DataType.decimal(20, 3));

  private final SplittableRandom random = new SplittableRandom(3);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          origin STRING ,date TimeStamp DESC NULLS LAST | origin string, date timestamp desc
          a long asc nulls last, b desc nulls first     | a bigint nulls last, b desc nulls first
          a: byte, b short, c integer, d real           | a tinyint, b smallint, c int, d float
          a decimal, b numeric(7), c dec( 20 , 2 )      | a decimal(10,0), b decimal(7,0), c decimal(20,2)
          VALUE . order . id                            | value.order.id
          `value`.id, value, `order`.`line no`          | `value`.id, value, order.`line no`
          `a``b` array<struct<x int, `y,`: uuid>>       | `a``b` array<struct<x:int,`y,`:uuid>>
          desc desc, nulls nulls last                   | desc desc, nulls nulls last
          * int desc                                    | * int desc
          @bytes desc, value.id                         | @bytes desc, value.id
          """)
  void spellingsHaveOneCanonicalForm(String text, String canonical) {
    assertThat(KeySpec.parse(text)).hasToString(canonical).isEqualTo(KeySpec.parse(canonical));
  }

  @Test
  void onlyABareValuePrefixReadsTheRecordValue() {
    assertThat(KeySpec.parse("value.id, `value`.id, value").columns())
        .extracting(Column::source)
        .containsExactly(Source.VALUE, Source.KEY, Source.KEY);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ""                      | expected a column name at character 1, but found the end
          a int,                  | expected a column name at character 7
          a strng                 | expected a type (string,
          order-id int            | put odd names in backticks) at character 6, but found '-'
          a int nulls             | expected first or last
          `a int                  | expected a closing backtick
          a decimal(39,0)         | precision runs from 1 to 38
          a decimal(2,3)          | scale from 0 to precision
          a array<int             | expected '>'
          a map<string,int>       | but found 'map'
          a struct<x:int,x:int>   | two fields named x
          """)
  void aMistakeIsPointedAt(String text, String message) {
    assertThatThrownBy(() -> KeySpec.parse(text))
        .isInstanceOf(KeyException.class)
        .hasMessageContaining(message);
  }

  @Test
  void specsPastTheLimitsAreRefusedInFewWords() {
    for (String text : List.of("a " + "array<".repeat(10_000), "a,".repeat(40_000) + "a")) {
      assertThatThrownBy(() -> KeySpec.parse(text))
          .isInstanceOf(KeyException.class)
          .message()
          .containsAnyOf("at most 32 deep", "the limit is 65536")
          .hasSizeLessThan(600);
    }
  }

  @Test
  void everySpecReadsBackFromItsText() {
    for (int i = 0; i < 5000; i++) {
      KeySpec spec = anySpec();
      assertThat(KeySpec.parse(spec.toString())).isEqualTo(spec);
    }
  }

  @Test
  void anyTextGivesASpecOrAClearError() {
    int valid = 0;
    int tries = 40_000;
    for (int i = 0; i < tries; i++) {
      String text = i % 2 == 0 ? tokens(8) : damaged(anySpec().toString());
      KeySpec spec;
      try {
        spec = KeySpec.parse(text);
      } catch (KeyException e) {
        assertThat(e.getMessage())
            .as(text)
            .containsAnyOf(" at character ", "is not a type", "two fields named")
            .doesNotContain("\n", "\33");
        continue;
      }
      valid++;
      assertThat(KeySpec.parse(spec.toString())).as(text).isEqualTo(spec);
    }
    assertThat(valid).isBetween(tries / 10, tries * 9 / 10);
  }

  private String tokens(int most) {
    return String.join(
        "", Stream.generate(() -> anyOf(TOKENS)).limit(random.nextInt(most)).toList());
  }

  private String damaged(String text) {
    int from = random.nextInt(text.length());
    int to = Math.min(text.length(), from + random.nextInt(3));
    return text.substring(0, from) + tokens(2) + text.substring(to);
  }

  private KeySpec anySpec() {
    return new KeySpec(Stream.generate(this::anyColumn).limit(1 + random.nextInt(3)).toList());
  }

  private Column anyColumn() {
    List<String> path = Stream.generate(() -> tokens(3)).limit(random.nextInt(4)).toList();
    Source source =
        anyOf(List.of(Source.KEY, path.isEmpty() ? Source.SERIALIZED_KEY : Source.VALUE));
    DataType type = random.nextInt(4) == 0 ? null : anyType();
    return new Column(
        source,
        path,
        source == Source.SERIALIZED_KEY ? DataType.BINARY : type,
        random.nextBoolean(),
        random.nextBoolean());
  }

  private DataType anyType() {
    return switch (random.nextInt(6)) {
      case 0 -> DataType.array(anyType());
      case 1 ->
          DataType.struct(
              IntStream.range(0, random.nextInt(3))
                  .mapToObj(i -> new DataType.Field(i + tokens(3), anyType()))
                  .toList());
      default -> anyOf(SCALARS);
    };
  }

  private <T> T anyOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
