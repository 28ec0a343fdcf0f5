package io.evenkeel.parity;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeyReader;
import io.evenkeel.key.KeySpec;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** Keys that come as JSON or as cells of text, against Spark's reading of the same text. */
class TextParityTest {
  private static final List<List<String>> CELLS =
      List.of(
          List.of("boolean", "true", "FALSE", " t ", "yes", "N", "1", "0"),
          List.of("int", "0", "-7", "+7", " 007 ", "2147483647"),
          List.of("bigint", "-9223372036854775808"),
          List.of("float", "0.1", "-0.0", "1e39", "1.0000000596046448", "nan", "-Infinity"),
          List.of("double", "0.1", ".5", "5.", "1e-400", "1E23", "NaN", "inf", "-inf"),
          List.of("decimal(5,2)", "1", "1.005", "-1.005", "0.004", "1e2", " 999.994 ", "-0"),
          List.of("decimal(30,10)", "12345678901234567890.01234567895"),
          List.of("string", "", " a ", "é"),
          List.of("binary", "text", "é"),
          List.of("date", "2024-01-01", "1582-10-10", "0001-01-01", "+10000-01-01"),
          List.of("time", "01:00", "23:59:59.999999", "12:00:00.123456789"),
          List.of(
              "timestamp",
              "2024-01-01",
              "2024-01-01 10:30",
              "2024-01-01T10:30:15Z",
              "2024-01-01 10:30:15.123456789+05:30",
              "2024-01-01T10:30:15-0800",
              "2024-01-01 10:30:15+01",
              "1969-12-31 23:59:59.9999999",
              "1000-01-01 00:00:00"),
          List.of("timestamp_ntz", "2024-03-10 02:30:00", "2024-01-01T10:30:15+05:00"));

  @Test
  void aCellIsReadAsACastReadsIt() {
    record Cell(String type, String text) {}
    List<Cell> cells =
        CELLS.stream()
            .flatMap(row -> row.stream().skip(1).map(text -> new Cell(row.get(0), text)))
            .toList();
    String hashes =
        cells.stream()
            .map(cell -> "hash(cast('" + cell.text() + "' as " + cell.type() + "))")
            .collect(Collectors.joining(", "));
    Row spark = Spark.SESSION.sql("select " + hashes).first();

    for (int i = 0; i < cells.size(); i++) {
      Cell cell = cells.get(i);
      Key key = Key.parse(Spark.spec(List.of(cell.type())), List.of(cell.text()));
      assertThat(KeyHash.SQL.hash(key)).as(cell.toString()).isEqualTo(spark.getInt(i));
    }
  }

  /** Spark leaves null fields out, writes binary in Base64, and NaN as a string. */
  @Test
  void jsonIsReadAsFromJsonReadsIt() {
    KeySpec spec =
        Spark.spec(
            List.of(
                "boolean",
                "tinyint",
                "bigint",
                "float",
                "double",
                "decimal(38,18)",
                "string",
                "binary",
                "date",
                "timestamp",
                "timestamp_ntz",
                "array<binary>",
                "struct<a:int,b:array<double>>"));
    List<Row> rows =
        Spark.keys(spec, 10_000)
            .where("year(c9) between 1 and 9999 and year(c10) between 1 and 9999")
            .drop("id")
            .selectExpr("to_json(struct(*)) as json")
            .selectExpr("json", "hash(from_json(json, '" + spec + "', map('mode', 'FAILFAST')))")
            .collectAsList();

    assertThat(rows).hasSizeGreaterThan(5000);
    KeyReader reader = KeyReader.of(spec, Decoding.NONE);
    for (Row row : rows) {
      String json = row.getString(0);
      Key key = reader.read("t", null, json.getBytes(UTF_8), null, null);
      assertThat(KeyHash.SQL.hash(key)).as(json).isEqualTo(row.getInt(1));
    }
  }

  @Test
  void aPartIsTheOneThatSplitPartGives() {
    Random random = new Random(13);
    List<String> texts =
        IntStream.range(0, 2000)
            .mapToObj(
                i ->
                    random
                        .ints(random.nextInt(9), 0, 4)
                        .mapToObj(c -> "a:é.".substring(c, c + 1))
                        .collect(Collectors.joining()))
            .toList();
    List<String> parts =
        Stream.of(":", "::", "é:", ".", "")
            .flatMap(
                delimiter ->
                    Stream.of(1, 2, 3, -1, -2)
                        .map(n -> "split_part(k, '%s', %d)".formatted(delimiter, n)))
            .toList();
    KeyReader reader = KeyReader.of(KeySpec.parse(String.join(", ", parts)), Decoding.NONE);

    List<Row> rows =
        Spark.SESSION
            .createDataset(texts, Encoders.STRING())
            .toDF("k")
            .selectExpr("k", "array(" + String.join(", ", parts) + ")")
            .collectAsList();

    assertThat(rows)
        .hasSameSizeAs(texts)
        .allSatisfy(
            row ->
                assertThat(reader.read("t", row.getString(0), null, null, null).cells())
                    .as(row.getString(0))
                    .isEqualTo(row.getList(1)));
  }
}
