package io.evenkeel.parity;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.hash;
import static org.apache.spark.sql.functions.input_file_name;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlHashParityTest {
  private static final List<String> NESTED_TYPES =
      List.of(
          "array<int>",
          "array<array<string>>",
          "struct<a:string,b:double>",
          "array<struct<d:decimal(20,2),s:struct<t:timestamp,f:array<float>>>>");

  /** A million keys in all, through real shuffles. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          150000 |  12 | string
          150000 |  64 | bigint
          150000 |   7 | string; bigint
          150000 | 200 | uuid; timestamp; boolean
          100000 |  97 | binary; tinyint; smallint; int
          100000 |  12 | double; float; date
          100000 |  31 | decimal(18,4); decimal(19,4)
           50000 | 256 | timestamp_ntz; time; decimal(38,18)
           50000 |  12 | array<string>; struct<a:int,b:array<double>>
          """)
  void repartition(int count, int partitions, String types) {
    KeySpec spec = Spark.spec(List.of(types.split(";")));
    int[] spark =
        Spark.partitions(
            Spark.keys(spec, count).repartition(partitions, Spark.columns(spec)), count);

    Placement placement = new Placement(Plan.hash(KeyHash.SQL, spec, partitions));
    for (int id = 0; id < count; id++) {
      placement.expect(spark[id], RandomValues.key(spec, id));
    }
  }

  @Test
  void allThirtyTwoBitsOfEachTypeAlone() {
    List<String> types =
        Stream.concat(RandomValues.SCALAR_TYPES.stream(), NESTED_TYPES.stream()).toList();
    KeySpec all = Spark.spec(types);
    List<Column> hashes = new ArrayList<>();
    Stream.of(Spark.columns(all)).forEach(column -> hashes.add(hash(column)));
    List<Row> rows = Spark.keys(all, 5000).select(hashes.toArray(Column[]::new)).collectAsList();
    List<KeySpec> specs = types.stream().map(type -> Spark.spec(List.of(type))).toList();
    List<Placement> placements =
        specs.stream().map(spec -> new Placement(Plan.hash(KeyHash.SQL, spec, 12))).toList();

    assertThat(rows).hasSize(5000);
    for (int id = 0; id < rows.size(); id++) {
      Object[] values = RandomValues.key(all, id);
      for (int i = 0; i < values.length; i++) {
        int spark = rows.get(id).getInt(i);
        Key key = Key.of(specs.get(i), new Object[] {values[i]});
        assertThat(KeyHash.SQL.hash(key)).as(() -> key.spec() + ": " + key).isEqualTo(spark);
        placements.get(i).expect(Math.floorMod(spark, 12), new Object[] {values[i]});
      }
    }
  }

  @Test
  void bucketBy(@TempDir Path folder) {
    KeySpec spec = Spark.spec(List.of("string", "double", "decimal(20,2)", "int"));
    Spark.keys(spec, 20_000)
        .write()
        .option("path", folder.resolve("table").toString())
        .option("compression", "none")
        .bucketBy(12, "c0", "c1", "c2", "c3")
        .saveAsTable("bucketed");
    List<Row> rows =
        Spark.SESSION.table("bucketed").select(col("id"), input_file_name()).collectAsList();

    assertThat(rows).hasSize(20_000);
    Placement placement = new Placement(Plan.hash(KeyHash.SQL, spec, 12));
    for (Row row : rows) {
      String file = row.getString(1);
      int bucket = file.lastIndexOf('_') + 1;
      placement.expect(
          Integer.parseInt(file, bucket, file.indexOf('.', bucket), 10),
          RandomValues.key(spec, row.getLong(0)));
    }
  }
}
