package io.evenkeel.benchmarks.routing;

import static org.apache.spark.sql.types.DataTypes.StringType;
import static org.apache.spark.sql.types.DataTypes.TimestampType;

import io.evenkeel.benchmarks.Setups;
import io.evenkeel.benchmarks.routing.Keys.Departure;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.IntSupplier;
import org.apache.kafka.common.utils.Utils;
import org.apache.spark.RangePartitioner;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.codegen.LazilyGeneratedOrdering;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;
import scala.math.Ordering;
import scala.reflect.ClassTag;

/**
 * Spark's and Kafka's own code, as loops over all routed keys. Each is handed keys that are already
 * in the form it likes best.
 */
final class Peers implements AutoCloseable {
  private static final int SQL_SEED = 42;
  private static final int RDD_SAMPLES = 20;

  private final JavaSparkContext spark = new JavaSparkContext(Setups.spark("local[1]"));

  /**
   * {@code RangePartitioner.getPartition}; for two columns, with Spark SQL's generated ordering.
   */
  IntSupplier range(Keys keys, int partitions) {
    Object[] routed = keys.map(Peers::sparkForm);
    List<Tuple2<Object, Object>> sample =
        keys.sampled.stream()
            .limit(100_000)
            .map(k -> new Tuple2<>(sparkForm(k), (Object) 0))
            .toList();
    boolean longs = routed[0] instanceof Long;
    RangePartitioner<Object, Object> partitioner =
        new RangePartitioner<>(
            partitions,
            spark.parallelizePairs(sample, 1).rdd(),
            true,
            RDD_SAMPLES,
            ordering(routed[0]),
            ClassTag.apply(longs ? long.class : routed[0].getClass()));
    return () -> {
      int sum = 0;
      for (Object key : routed) {
        sum += partitioner.getPartition(key);
      }
      return sum;
    };
  }

  static IntSupplier murmur3(Keys keys, int partitions) {
    if (keys.objects[0] instanceof Long) {
      return () -> {
        int sum = 0;
        for (Object key : keys.objects) {
          sum += modulo(Murmur3_x86_32.hashLong((Long) key, SQL_SEED), partitions);
        }
        return sum;
      };
    }
    return () -> {
      int sum = 0;
      for (byte[] key : keys.bytes) {
        int hash =
            Murmur3_x86_32.hashUnsafeBytes(key, Platform.BYTE_ARRAY_OFFSET, key.length, SQL_SEED);
        sum += modulo(hash, partitions);
      }
      return sum;
    };
  }

  static IntSupplier murmur2(Keys keys, int partitions) {
    return () -> {
      int sum = 0;
      for (byte[] key : keys.bytes) {
        sum += Utils.toPositive(Utils.murmur2(key)) % partitions;
      }
      return sum;
    };
  }

  @Override
  public void close() {
    spark.close();
  }

  private static int modulo(int hash, int partitions) {
    return org.apache.spark.util.Utils.nonNegativeMod(hash, partitions);
  }

  private static Object sparkForm(Object key) {
    if (!(key instanceof Departure departure)) {
      return key;
    }
    UnsafeRowWriter row = new UnsafeRowWriter(2, 8);
    row.reset();
    row.write(0, UTF8String.fromString(departure.origin()));
    row.write(1, ChronoUnit.MICROS.between(Instant.EPOCH, departure.date()));
    return row.getRow().copy();
  }

  @SuppressWarnings("unchecked")
  private static Ordering<Object> ordering(Object example) {
    Ordering<?> ordering;
    if (example instanceof Long) {
      ordering = Ordering.Long$.MODULE$;
    } else if (example instanceof String) {
      ordering = Ordering.String$.MODULE$;
    } else {
      List<SortOrder> columns = List.of(ascending(0, StringType), ascending(1, TimestampType));
      ordering = new LazilyGeneratedOrdering(CollectionConverters.asScala(columns).toSeq());
    }
    return (Ordering<Object>) ordering;
  }

  private static SortOrder ascending(int position, DataType type) {
    return new SortOrder(
        new BoundReference(position, type, true),
        Ascending$.MODULE$,
        NullsFirst$.MODULE$,
        CollectionConverters.asScala(List.<Expression>of()).toSeq());
  }
}
