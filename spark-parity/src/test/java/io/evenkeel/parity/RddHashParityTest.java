package io.evenkeel.parity;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.DataType;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import java.lang.reflect.Constructor;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Tuple2;

class RddHashParityTest {
  /** A prime, so that every bit of a hash counts. */
  private static final int PARTITIONS = 997;

  private static final HashPartitioner SPARK = new HashPartitioner(PARTITIONS);
  private static final List<String> TYPES =
      RandomValues.SCALAR_TYPES.stream().filter(type -> !type.equals("binary")).toList();

  /** The value as a row of that type holds it, and so as a job would key by it. */
  private static Object inRow(DataType type, Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.setScale(type.scale(), RoundingMode.HALF_UP);
    } else if (value instanceof Instant instant) {
      return instant.truncatedTo(ChronoUnit.MICROS);
    }
    return value instanceof LocalDateTime local ? local.truncatedTo(ChronoUnit.MICROS) : value;
  }

  private static Object[] inRow(KeySpec spec, Object[] values) {
    Object[] row = new Object[values.length];
    Arrays.setAll(row, i -> inRow(spec.columns().get(i).type(), values[i]));
    return row;
  }

  @ParameterizedTest
  @FieldSource("TYPES")
  void aScalarAloneAndInAPair(String type) {
    KeySpec alone = Spark.spec(List.of(type));
    KeySpec pair = Spark.spec(List.of(type, type));
    Placement scalars = new Placement(Plan.hash(KeyHash.RDD, alone, PARTITIONS));
    Placement pairs = new Placement(Plan.hash(KeyHash.RDD, pair, PARTITIONS));
    for (int id = 0; id < 25_000; id++) {
      Object[] values = RandomValues.key(pair, id);
      Object[] row = inRow(pair, values);
      scalars.expect(SPARK.getPartition(row[0]), new Object[] {values[0]});
      pairs.expect(SPARK.getPartition(new Tuple2<>(row[0], row[1])), values);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4, 9, 10, 22})
  void longerTuples(int arity) throws ReflectiveOperationException {
    RandomValues random = new RandomValues(arity);
    KeySpec spec =
        Spark.spec(
            Stream.generate(() -> TYPES.get(random.below(TYPES.size()))).limit(arity).toList());
    Constructor<?> tuple = Class.forName("scala.Tuple" + arity).getConstructors()[0];
    Placement placement = new Placement(Plan.hash(KeyHash.RDD, spec, PARTITIONS));
    for (int id = 0; id < 20_000; id++) {
      Object[] values = RandomValues.key(spec, id);
      placement.expect(SPARK.getPartition(tuple.newInstance(inRow(spec, values))), values);
    }
  }

  @Test
  void withNoDeclaredTypeAnObjectGoesByItsOwnHashCode() {
    RandomValues random = new RandomValues(1);
    Placement placement = new Placement(Plan.hash(KeyHash.RDD, KeySpec.WHOLE_KEY, PARTITIONS));
    for (int i = 0; i < 2000; i++) {
      BigDecimal decimal = (BigDecimal) random.of(DataType.decimal(20, 4));
      BigInteger integer = decimal.unscaledValue();
      Instant instant = (Instant) random.of(DataType.TIMESTAMP);
      char letter = (char) random.below(0x10000);
      Object[] keys = {
        decimal,
        integer,
        letter,
        Date.from(instant),
        Timestamp.from(instant),
        instant.atOffset(ZoneOffset.ofHours(2)),
        new java.sql.Date(i * 86_400_000L),
        instant,
        random.of(DataType.TIMESTAMP_NTZ),
        random.of(DataType.UUID),
        random.of(DataType.STRING)
      };
      for (Object key : keys) {
        placement.expect(SPARK.getPartition(key), key);
      }
    }
  }

  @Test
  void aRealShuffle() {
    KeySpec spec = Spark.spec(List.of("string", "bigint"));
    List<Tuple2<Tuple2<Object, Object>, Integer>> pairs =
        IntStream.range(0, 5000)
            .mapToObj(
                id -> {
                  Object[] key = RandomValues.key(spec, id);
                  return new Tuple2<>(new Tuple2<>(key[0], key[1]), id);
                })
            .toList();
    List<List<Integer>> partitions =
        JavaSparkContext.fromSparkContext(Spark.SESSION.sparkContext())
            .parallelizePairs(pairs)
            .partitionBy(new HashPartitioner(12))
            .values()
            .glom()
            .collect();

    assertThat(partitions.stream().mapToInt(List::size).sum()).isEqualTo(pairs.size());
    Placement placement = new Placement(Plan.hash(KeyHash.RDD, spec, 12));
    for (int partition = 0; partition < 12; partition++) {
      for (int id : partitions.get(partition)) {
        placement.expect(partition, RandomValues.key(spec, id));
      }
    }
  }
}
