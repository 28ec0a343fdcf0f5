package io.evenkeel.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CsvInputTest {
  private static final String ANALYZE = "analyze --file - --partitions 4 --json";
  private static final String CLEAN = "n,city,note\n1,Zürich,a\n2,Oslo,b\n3,Zürich,c\n";
  private static final Map<String, Long> CITIES = Map.of("Zürich", 2L, "Oslo", 1L);

  static Stream<Arguments> spellings() {
    return Stream.of(
        arguments("clean", CLEAN),
        arguments("semicolons", CLEAN.replace(',', ';')),
        arguments(
            "semicolons and decimal commas", "n;city;note\n1,5;Zürich;a\n2,5;Oslo;b\n3;Zürich;c"),
        arguments("tabs", CLEAN.replace(',', '\t')),
        arguments("a space after each comma", CLEAN.replace(",", ", ")),
        arguments("byte-order mark", (char) 0xfeff + "city\nZürich\nOslo\nZürich"),
        arguments("CRLF", CLEAN.replace("\n", "\r\n")),
        arguments("CR", CLEAN.replace('\n', '\r')),
        arguments("quotes", CLEAN.replaceAll("[^,\n]+", "\"$0\"")),
        arguments("a line break in a cell", CLEAN.replace(",b", ",\"b,\n\nb\"")),
        arguments("blank rows", CLEAN.replace("a\n", "a\n\n  \n,,\n") + "\n,,\n"),
        arguments("a title", "Sales, by city\n\n" + CLEAN),
        arguments("a title that is the column's name", "City,,\n,,\n" + CLEAN),
        arguments("Excel's hint", "sep=;\n" + CLEAN.replace(',', ';')),
        arguments("header in capitals", CLEAN.replace("city", "CITY ")),
        arguments("a comma after each row", CLEAN.replaceAll("([abc])\n", "$1,\n")));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("spellings")
  void readsAFileAsPeopleSaveIt(String name, String file) {
    assertThat(counts(CommandResult.withInput(file, ANALYZE + " --key city"))).isEqualTo(CITIES);
  }

  @Test
  void readsADatabasesExport() {
    String export = "Shop Name,opened\nNULL,2024-01-01\nb,NULL\nb,\\N\n";

    assertThat(CommandResult.withInput(export, ANALYZE, "--key", "Shop Name").expect(2).err())
        .contains("backticks");
    assertThat(counts(CommandResult.withInput(export, ANALYZE, "--key", "`Shop Name`")))
        .isEqualTo(Map.of("NULL", 1L, "b", 2L));
    assertThat(CommandResult.withInput(export, ANALYZE, "--key", "opened date").expect(0).err())
        .contains("null in 2 rows");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "17\n4\n23\n",
        "ORD\nATL\nORD\nSFO\nORD\n",
        "2024-01-01\n2024-01-02\n",
        "user-1\nuser-2\n",
        "a@example.org\nb@example.org\n"
      })
  void refusesAFileWhoseFirstRowIsData(String file) {
    assertThat(CommandResult.withInput(file, ANALYZE).refusal())
        .contains("not a header", "Add a first line");
  }

  @Test
  void refusesGzipCutAtAnyByteWithinAMember() throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    List<Integer> ends = new ArrayList<>();
    for (String part : List.of("k\n" + "a\n".repeat(200_000), "b\nc\n")) {
      try (GZIPOutputStream member = new GZIPOutputStream(zipped)) {
        member.write(part.getBytes(UTF_8));
      }
      ends.add(zipped.size());
    }

    for (int cut = ends.get(0) - 12; cut < ends.get(1); cut++) {
      if (cut != ends.get(0)) {
        CommandResult.withInput(
                Arrays.copyOf(zipped.toByteArray(), cut), "plan --file - --partitions 2 --out -")
            .refusal();
      }
    }
  }

  @Test
  void readsGzipOfSeveralMembersAndRefusesOneCutShort() throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    for (String part : CLEAN.split("(?<=b\n)", -1)) {
      try (GZIPOutputStream member = new GZIPOutputStream(zipped)) {
        member.write(part.getBytes(UTF_8));
      }
    }
    assertThat(counts(CommandResult.withInput(zipped.toByteArray(), ANALYZE + " --key city")))
        .isEqualTo(CITIES);
    assertThat(
            CommandResult.withInput(
                    Arrays.copyOf(zipped.toByteArray(), 30), ANALYZE + " --key city")
                .refusal())
        .contains("Reading failed");
  }

  @Test
  void readsAnotherEncodingOnlyWhenTold() {
    assertThat(
            CommandResult.withInput(CLEAN.getBytes(ISO_8859_1), ANALYZE + " --key city").refusal())
        .contains("not UTF-8", "--encoding");
    assertThat(
            counts(
                CommandResult.withInput(
                    CLEAN.getBytes(UTF_16), ANALYZE + " --key city --encoding UTF-16")))
        .isEqualTo(CITIES);
  }

  @Test
  void neverChangesKeyText() {
    assertThat(
            counts(
                CommandResult.withInput(
                    "k,n\na,1\n a,1\na ,1\nA,1\n007,1\n7,1\n\"\",1\n", ANALYZE + " --key k")))
        .containsOnlyKeys("a", "\" a\"", "\"a \"", "A", "007", "7", "\"\"");
  }

  @Test
  void saysWhatItMadeOfBlankRowsInAFileOfOneColumn() {
    CommandResult run = CommandResult.withInput("word\na\n\n\"\"\n \ntotal\n\n", ANALYZE);
    assertThat(counts(run)).containsOnlyKeys("a", "\"\"", "\" \"", "total");
    assertThat(counts(CommandResult.withInput("sep=,\nword\na\n", ANALYZE))).containsOnlyKeys("a");
    assertThat(run.err())
        .contains("column word", "Skipped 1 empty line;", "Line 5 holds only spaces");
  }

  @Test
  void takesWeightsFromAGroupBy() {
    CommandResult run =
        CommandResult.withInput(
            "key,count,size\na,3000000000,10\nb,2.0,90\nc,0,0\n",
            ANALYZE + " --weight-column COUNT --bytes-column size");
    assertThat(counts(run)).containsOnly(entry("a", 3_000_000_000L), entry("b", 2L));
    assertThat(run.json().at("/bytes/heaviestKeys/0/key").asText()).isEqualTo("b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          timestamp     | 2024-01-31 13:05:00        | 2024-01-31T13:05:00Z
          timestamp     | 2024/1/31 13:05            | 2024-01-31T13:05:00Z
          timestamp     | 1/31/2024 1:05:00 PM       | 2024-01-31T13:05:00Z
          timestamp     | 31/01/2024 14:05:00 +01:00 | 2024-01-31T13:05:00Z
          timestamp     | 2024-01-31 13:05:00.25 UTC | 2024-01-31T13:05:00.250Z
          timestamp_ntz | Jan 31, 2024 12:05 am      | 2024-01-31T00:05
          date          | 02.01.2024                 | 2024-01-02
          date          | 2-Sept-2024                | 2024-09-02
          date          | 3/3/2024                   | 2024-03-03
          int           | 12.0                       | 12
          int           | -2.6E+01                   | -26
          bigint        | 1 234 567                  | 1234567
          double        | 1,5                        | 1.5
          """)
  void readsOtherSpellingsOfTypedValues(String type, String cell, String value) {
    assertThat(
            counts(
                CommandResult.withInput("v;n\n" + cell + ";1\n", ANALYZE + " --key", "v " + type)))
        .containsOnlyKeys(value);
  }

  @Test
  void takesTheOrderOfDayAndMonthFromAnotherRowOrFromTheUser() {
    assertThat(
            counts(
                CommandResult.withInput(
                    "d\n01/02/2024\n13/02/2024\n", ANALYZE + " --key", "d date")))
        .containsOnlyKeys("2024-02-01", "2024-02-13");
    assertThat(
            counts(
                CommandResult.withInput(
                    "d\n01/02/2024\n", ANALYZE + " --date-order month-first --key", "d date")))
        .containsOnlyKeys("2024-01-02");
  }

  @Test
  void takesTheDecimalMarkFromAnotherRowOrFromTheUser() {
    assertThat(
            counts(
                CommandResult.withInput("v;n\n1.234;1\n0,5;1\n", ANALYZE + " --key", "v double")))
        .containsOnlyKeys("1234.0", "0.5");
    assertThat(
            counts(
                CommandResult.withInput("v;n\n1.234;1\n0.5;1\n", ANALYZE + " --key", "v double")))
        .containsOnlyKeys("1.234", "0.5");
    assertThat(
            counts(
                CommandResult.withInput(
                    "k,n\na,\"1,234\"\n", ANALYZE + " --weight-column n --decimal-mark point")))
        .containsOnly(entry("a", 1234L));
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        arguments("", "k", "file is empty"),
        arguments(CLEAN, "town", "no column town; line 1 names n, city, note"),
        arguments("k,k\n1,2\n", "k", "Line 1 names 2 columns k"),
        arguments("n,k\n1,a\n2,Smith, John\n", "k", "Line 3 has 3 cells"),
        arguments("n,k\n1,a\n2\n", "k", "Line 3 has 1 cell,"),
        arguments("n,k\n1,a\n2,\"b\n3,c\n", "k", "Line 3 opens a quote"),
        arguments("n,k\n1,a\n2,\"b\"c\n", "k", "quote is out of place in or soon after line 3"),
        arguments("d,k,n\nx,a,1\nTotal,,1\n", "k", "Line 3, the last, looks like a row of totals"),
        arguments(
            "d\n01/02/2024\n", "d date", "Line 2: \"01/02/2024\" in column d could have its day"),
        arguments(
            "d\n13/02/2024\n02/13/2024\n",
            "d date",
            "Line 3: \"02/13/2024\" in column d is no real"),
        arguments("d\n01/02/24\n", "d date", "four-digit year"),
        arguments("d\n45322\n", "d date", "four-digit year"),
        arguments("v;n\n1.000;1\n", "v int", "thousands separator"),
        arguments("v;n\n1.234;1\n", "v double", "--decimal-mark"),
        arguments("v;n\n1,5;1\n2.5;1\n", "v double", "Line 3: \"2.5\" in column v is not a number"),
        arguments("```\nk\na\n```\n", "k", "code fence"),
        arguments("v\n1.23457E+15\n", "v bigint", "lost its last digits"),
        arguments("v\n1\nn/a\n", "v int", "Line 3: \"n/a\" in column v is not a number"));
  }

  @ParameterizedTest(name = "{2}")
  @MethodSource("faults")
  void refusesWhatIsAmbiguousByLineAndCause(String file, String key, String message) {
    assertThat(CommandResult.withInput(file, ANALYZE + " --key", key).refusal()).contains(message);
  }

  @Test
  void refusesTheRollupOfAGroupByAndNegativeWeights() {
    assertThat(
            CommandResult.withInput("k,n\na,1\nb,2\n,3\n", ANALYZE + " --weight-column n")
                .refusal())
        .contains("Line 4", "totals");
    assertThat(CommandResult.withInput("k,n\na,-1\n", ANALYZE + " --weight-column n").refusal())
        .contains("Line 2", "not a count");
  }

  @Test
  void namesTheFirstFaultOfALongFile() {
    String file = "v,n\n" + "1,1\n".repeat(100_000) + "x,1\n" + "1,1\n".repeat(5000) + "1\n";
    assertThat(CommandResult.withInput(file, ANALYZE + " --key", "v int").refusal())
        .contains("Line 100002:");
  }

  private static Map<String, Long> counts(CommandResult run) {
    Map<String, Long> counts = new HashMap<>();
    for (JsonNode key : run.expect(0).json().at("/records/heaviestKeys")) {
      counts.put(key.get("key").asText(), key.get("atLeast").asLong());
    }
    return counts;
  }

  @Test
  void refusesADecimalCommaAfterCellsThatWereReadWithAPoint() {
    String file = "v,n\n" + "1.234,1\n".repeat(300) + "\"0,5\",1\n1.234,1\n";

    assertThat(CommandResult.withInput(file, ANALYZE + " --key", "v double").refusal())
        .contains("Line 302", "line 2 was read with a decimal point", "--decimal-mark");
    assertThat(
            counts(
                CommandResult.withInput(file, ANALYZE + " --decimal-mark comma --key", "v double")))
        .containsOnly(entry("1234.0", 301L), entry("0.5", 1L));
  }

  @Test
  void aDateInAnotherSpellingDoesNotChangeHowNumbersAreRead() {
    String file = "v,d\n" + "1.234,2024-01-31\n".repeat(300) + "1.234,31.01.2024\n";

    assertThat(counts(CommandResult.withInput(file, ANALYZE + " --key", "v double, d date")))
        .containsOnly(entry("1.234,2024-01-31", 301L));
  }

  @Test
  void refusesSizesThatWouldOverflow() {
    String product = "k,n,v\na,1000000000000000," + "x".repeat(18_447) + "\n";
    String sum = "k,n,v\n" + "a,1,1000000000000000\n".repeat(10_000);

    assertThat(
            CommandResult.withInput(product, ANALYZE + " --weight-column n --value-column v")
                .refusal())
        .contains("line 2", "add up to more than");
    assertThat(
            CommandResult.withInput(sum, ANALYZE + " --weight-column n --bytes-column v").refusal())
        .contains("By line", "add up to more than");
  }
}
