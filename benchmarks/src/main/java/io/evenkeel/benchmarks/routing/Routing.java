package io.evenkeel.benchmarks.routing;

import com.sun.management.ThreadMXBean;
import io.evenkeel.benchmarks.Report;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecordBuilder;
import org.openjdk.jmh.runner.RunnerException;

/**
 * {@code Partitioner.partition} beside Spark's and Kafka's bare functions. Each kind of key has a
 * JVM of its own, since Spark's lookup is much slower once the compiler has seen several.
 */
public final class Routing {
  private static final List<Integer> PARTITIONS = List.of(12, 60, 600, 6000);
  private static final int HASH_PARTITIONS = 12;
  private static final int PINS = 1_000;
  private static final Schema DEPARTURE =
      new Schema.Parser()
          .parse(
              """
              {"type": "record", "name": "Departure", "fields": [
                {"name": "origin", "type": "string"},
                {"name": "date", "type": {"type": "long", "logicalType": "timestamp-millis"}}]}
              """);

  private record Row(
      String what, IntSupplier ours, String peer, IntSupplier theirs, double target) {}

  private Routing() {}

  public static void scalars(Report report, String kind) throws Exception {
    Keys keys = Keys.scalars(kind);
    try (Ours ours = new Ours()) {
      List<Row> ranges =
          ranges(
              ours,
              keys,
              keys.objects,
              partitions -> partitions < 60 ? 0 : partitions == 60 ? 4 : 2);
      time(report, ranges);
      time(report, hashes(ours, keys));
      report.atMost("allocation per record", "bytes", allocation(ranges.get(0).ours), 0);
    }
  }

  public static void javaRecords(Report report) throws Exception {
    twoColumns(report, key -> key);
  }

  public static void avroRecords(Report report) throws Exception {
    twoColumns(
        report,
        key ->
            new GenericRecordBuilder(DEPARTURE)
                .set("origin", key.origin())
                .set("date", key.date().toEpochMilli())
                .build());
  }

  private static void twoColumns(Report report, Function<Keys.Departure, Object> form)
      throws Exception {
    Keys keys = Keys.departures();
    try (Ours ours = new Ours()) {
      time(
          report,
          ranges(ours, keys, keys.map(key -> form.apply((Keys.Departure) key)), partitions -> 2));
    }
  }

  private static List<Row> ranges(
      Ours ours, Keys keys, Object[] objects, IntToDoubleFunction target) throws IOException {
    List<Row> rows = new ArrayList<>();
    try (Peers peers = new Peers()) {
      for (int partitions : PARTITIONS) {
        rows.add(
            new Row(
                "range, " + partitions,
                ours.plugIn(Ours.rangePlan(keys, partitions), keys, objects),
                "RangePartitioner",
                peers.range(keys, partitions),
                target.applyAsDouble(partitions)));
      }
    }
    return rows;
  }

  private static List<Row> hashes(Ours ours, Keys keys) throws IOException {
    Plan sql = Plan.hash(KeyHash.SQL, KeySpec.WHOLE_KEY, HASH_PARTITIONS);
    Plan kafka = Plan.hash(KeyHash.KAFKA, keys.spec, HASH_PARTITIONS);
    List<Rule> pins =
        keys.sampled.stream()
            .distinct()
            .limit(PINS)
            .map(key -> Rule.pin(Key.of(keys.spec, key), 0))
            .toList();
    Plan pinned = new Plan(keys.spec, HASH_PARTITIONS, kafka.base(), pins, null);
    return List.of(
        new Row(
            "sql hash",
            ours.plugIn(sql, keys, keys.objects),
            "Spark's Murmur3",
            Peers.murmur3(keys, HASH_PARTITIONS),
            0),
        new Row(
            "up to 1,000 pins",
            ours.plugIn(pinned, keys, keys.objects),
            "Kafka's murmur2",
            Peers.murmur2(keys, HASH_PARTITIONS),
            0));
  }

  private static void time(Report report, List<Row> rows) throws RunnerException {
    double[] times =
        Loops.time(rows.stream().flatMap(row -> Stream.of(row.ours, row.theirs)).toList());
    for (int i = 0; i < rows.size(); i++) {
      Row row = rows.get(i);
      report.times(row.what, row.peer, "ns", times[2 * i], times[2 * i + 1], row.target);
    }
  }

  private static double allocation(IntSupplier loop) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    Loops.sink += loop.getAsInt();
    return (double) (threads.getCurrentThreadAllocatedBytes() - before) / Keys.ROUTED;
  }
}
