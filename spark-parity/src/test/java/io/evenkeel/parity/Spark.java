package io.evenkeel.parity;

import static java.util.stream.Collectors.joining;
import static org.apache.spark.sql.functions.spark_partition_id;

import io.evenkeel.key.DataType;
import io.evenkeel.key.KeySpec;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/** One local Spark for all tests, and tables of {@link RandomValues}' keys in it. */
final class Spark {
  static final SparkSession SESSION =
      SparkSession.builder()
          .master("local[2]")
          .config("spark.ui.enabled", false)
          .config("spark.sql.adaptive.enabled", false)
          .config("spark.sql.shuffle.partitions", 3)
          .config("spark.shuffle.sort.bypassMergeThreshold", 0)
          .config("spark.sql.datetime.java8API.enabled", true)
          .config("spark.sql.timeType.enabled", true)
          .config("spark.sql.session.timeZone", "UTC")
          .config("spark.sql.warehouse.dir", "target/warehouse")
          .getOrCreate();

  private Spark() {}

  /** A spec with columns c0, c1 and so on of these types, which may go on to give an order. */
  static KeySpec spec(List<String> types) {
    return KeySpec.parse(
        IntStream.range(0, types.size())
            .mapToObj(i -> "c" + i + " " + types.get(i))
            .collect(joining(", ")));
  }

  /** The keys numbered from 0, under the spec's column names, and their numbers as {@code id}. */
  static Dataset<Row> keys(KeySpec spec, int count) {
    String ddl =
        spec.columns().stream()
            .map(column -> column.name() + " " + column.type().toString().replace("uuid", "string"))
            .collect(joining(", ", "", ", id bigint"));
    return SESSION
        .range(0, count, 1, 2)
        .map(new Rows(spec.toString()), Encoders.row(StructType.fromDDL(ddl)));
  }

  static Column[] columns(KeySpec spec) {
    return spec.columns().stream().map(c -> functions.col(c.name())).toArray(Column[]::new);
  }

  /** The partition that holds each id. */
  static int[] partitions(Dataset<Row> shuffled, int count) {
    int[] partitions = new int[count];
    Arrays.fill(partitions, -1);
    for (Row row : shuffled.select(functions.col("id"), spark_partition_id()).collectAsList()) {
      partitions[(int) row.getLong(0)] = row.getInt(1);
    }
    return partitions;
  }

  private static Object external(DataType type, Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      case UUID -> value.toString();
      case ARRAY -> ((List<?>) value).stream().map(v -> external(type.typeAt(0), v)).toArray();
      case STRUCT ->
          RowFactory.create(
              type.fields().stream()
                  .map(field -> external(field.type(), ((Map<?, ?>) value).get(field.name())))
                  .toArray());
      default -> value;
    };
  }

  private static final class Rows implements MapFunction<Long, Row> {
    private final String specText;
    private transient KeySpec spec;

    Rows(String specText) {
      this.specText = specText;
    }

    @Override
    public Row call(Long id) {
      if (spec == null) {
        spec = KeySpec.parse(specText);
      }
      Object[] key = RandomValues.key(spec, id);
      Object[] row = new Object[key.length + 1];
      Arrays.setAll(row, i -> i < key.length ? external(spec.columns().get(i).type(), key[i]) : id);
      return RowFactory.create(row);
    }
  }
}
