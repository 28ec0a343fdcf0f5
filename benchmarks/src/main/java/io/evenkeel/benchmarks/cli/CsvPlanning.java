package io.evenkeel.benchmarks.cli;

import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Setups;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.key.KeySpec;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.functions;

/**
 * {@code evenkeel plan --by range} beside the sampling pass of Spark's {@code repartitionByRange},
 * on one file, with both warm. Spark has every core, is given the schema, parses only the key's
 * columns and does not shuffle.
 */
public final class CsvPlanning implements Suite {
  private static final int ROWS = 3_000_000;
  private static final int PARTITIONS = 64;
  private static final String SCHEMA = "date timestamp, origin string, id bigint, session string";
  private static final List<String> KEYS =
      List.of("origin string", "id bigint", "session string", "origin string, date timestamp");

  @Override
  public void run(Report report) throws IOException {
    Path file = Files.createTempFile("evenkeel-", ".csv");
    SparkSession spark =
        SparkSession.builder()
            .config(Setups.spark("local[*]"))
            .config("spark.sql.adaptive.enabled", false)
            .config("spark.sql.session.timeZone", "UTC")
            .getOrCreate();
    try {
      write(file);
      for (String key : KEYS) {
        String[] plan = {
          "plan",
          "--file",
          file.toString(),
          "--key",
          key,
          "--by",
          "range",
          "--partitions",
          "" + PARTITIONS,
          "--out",
          "-"
        };
        double[] seconds =
            Timing.medians(2, 3, () -> Timing.evenkeel(ROWS, plan), () -> sample(spark, file, key));
        report.times(
            "plan, 3 million CSV rows, " + key, "Spark's sampling", "s", seconds[0], seconds[1], 2);
      }
    } finally {
      spark.stop();
      Files.delete(file);
    }
  }

  private static void sample(SparkSession spark, Path file, String key) {
    Column[] columns =
        KeySpec.parse(key).columns().stream()
            .map(c -> functions.col(c.name()))
            .toArray(Column[]::new);
    ShuffleExchangeExec exchange =
        (ShuffleExchangeExec)
            spark
                .read()
                .schema(SCHEMA)
                .option("header", true)
                .csv(file.toString())
                .select(columns)
                .repartitionByRange(PARTITIONS, columns)
                .queryExecution()
                .executedPlan();
    // Asking for the shuffle's partitioner is what runs the sampling job.
    if (exchange.shuffleDependency().partitioner().numPartitions() < 2) {
      throw new IllegalStateException("Spark found no bounds.");
    }
  }

  /** Times in order, a few hundred skewed codes, random longs and random UUIDs. */
  private static void write(Path file) throws IOException {
    Random random = new Random(1);
    LocalDateTime start = LocalDateTime.of(2027, 1, 1, 0, 0);
    try (Writer out = Files.newBufferedWriter(file)) {
      out.write("date,origin,id,session\n");
      for (int row = 0; row < ROWS; row++) {
        String origin =
            Integer.toString(13_330 + 97 * (int) Math.pow(300, random.nextDouble()), 36);
        out.write(
            String.join(
                ",",
                DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(start.plusSeconds(5L * row)),
                origin,
                Long.toString(random.nextLong() >>> 16),
                new UUID(random.nextLong(), random.nextLong()) + "\n"));
      }
    }
  }
}
