package io.evenkeel.parity;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.key.Column;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrderParityTest {
  private static final int KEYS_PER_TYPE = 1500;

  /**
   * One query sorts every type: the id picks the one column of a row that counts, and the others
   * are made null. Ties are broken by id on both sides, so a key that only one side calls equal to
   * another shows too.
   */
  @ParameterizedTest
  @ValueSource(strings = {"asc", "desc", "asc nulls last", "desc nulls first"})
  void orderBy(String order) {
    List<String> types = RandomValues.SCALAR_TYPES;
    KeySpec all = Spark.spec(types);
    Spark.keys(all, KEYS_PER_TYPE * types.size()).createOrReplaceTempView("keys");
    String terms =
        IntStream.range(0, types.size())
            .mapToObj(i -> "if(id %% %d = %d, c%d, null) %s".formatted(types.size(), i, i, order))
            .collect(joining(", "));
    List<Row> sorted =
        Spark.SESSION
            .sql("select id from keys order by id %% %d, %s, id".formatted(types.size(), terms))
            .collectAsList();

    for (int i = 0; i < types.size(); i++) {
      KeySpec spec = Spark.spec(List.of(types.get(i) + " " + order));
      List<Numbered> spark = new ArrayList<>();
      for (Row row : sorted.subList(i * KEYS_PER_TYPE, (i + 1) * KEYS_PER_TYPE)) {
        Object[] value = {RandomValues.key(all, row.getLong(0))[i]};
        spark.add(new Numbered(row.getLong(0), value[0], Key.of(spec, value)));
      }
      assertThat(spark)
          .as(spec.toString())
          .isSortedAccordingTo(Comparator.comparing(Numbered::key).thenComparing(Numbered::id));
      expectRangesToFollow(spec, spark);
    }
  }

  private record Numbered(long id, Object value, Key key) {}

  /** With bounds cut from Spark's order, the keys on a bound stay below it. */
  private static void expectRangesToFollow(KeySpec spec, List<Numbered> sorted) {
    List<Key> bounds =
        IntStream.range(0, sorted.size() / 10)
            .mapToObj(i -> sorted.get(i * 10).key())
            .distinct()
            .toList();
    Placement placement = new Placement(Plan.range(spec, bounds));
    int partition = 0;
    boolean onBound = false;
    for (Numbered next : sorted) {
      if (onBound && !next.key().equals(bounds.get(partition))) {
        partition++;
      }
      onBound = partition < bounds.size() && next.key().equals(bounds.get(partition));
      placement.expect(partition, new Object[] {next.value()});
    }
  }

  /** Spark's bounds are the last keys of its partitions. Given them, we place as it did. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "string",
        "double desc",
        "boolean desc nulls first; tinyint nulls last; binary desc",
        "string desc; date; decimal(20,2) desc nulls first",
        "float nulls last; uuid desc; timestamp"
      })
  void repartitionByRange(String columns) {
    int count = 30_000;
    KeySpec spec = Spark.spec(List.of(columns.split(";")));
    Dataset<Row> shuffled =
        Spark.keys(spec, count)
            .repartitionByRange(
                150,
                spec.columns().stream()
                    .map(OrderParityTest::sortOrder)
                    .toArray(org.apache.spark.sql.Column[]::new));
    int[] spark = Spark.partitions(shuffled, count);
    TreeMap<Integer, Key> last = new TreeMap<>();
    for (int id = 0; id < count; id++) {
      Key key = Key.of(spec, RandomValues.key(spec, id));
      last.merge(spark[id], key, BinaryOperator.maxBy(Comparator.naturalOrder()));
    }
    last.pollLastEntry();

    assertThat(last).hasSizeGreaterThan(100);
    Placement placement = new Placement(Plan.range(spec, List.copyOf(last.values())));
    for (int id = 0; id < count; id++) {
      placement.expect(spark[id], RandomValues.key(spec, id));
    }
  }

  private static org.apache.spark.sql.Column sortOrder(Column ours) {
    var column = org.apache.spark.sql.functions.col(ours.name());
    if (ours.descending()) {
      return ours.nullsFirst() ? column.desc_nulls_first() : column.desc_nulls_last();
    }
    return ours.nullsFirst() ? column.asc_nulls_first() : column.asc_nulls_last();
  }
}
