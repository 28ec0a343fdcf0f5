package io.evenkeel.benchmarks.routing;

import com.sun.management.ThreadMXBean;
import io.evenkeel.benchmarks.Report;
import io.evenkeel.benchmarks.Suite;
import io.evenkeel.benchmarks.routing.Keys.Departure;
import io.evenkeel.hash.KeyHash;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Rule;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecordBuilder;

/** One routing decision beside Spark's and Kafka's. */
public final class Routing implements Suite {
  private static final List<Integer> PARTITIONS = List.of(12, 64, 512, 4096);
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

  private final List<Row> rows = new ArrayList<>();
  private final List<IntSupplier> scalarPlugIns = new ArrayList<>();

  @Override
  public void run(Report report) throws Exception {
    try (Ours ours = new Ours()) {
      try (Peers peers = new Peers()) {
        List<Keys> scalars = Keys.scalars();
        for (Keys keys : scalars) {
          addRanges(keys, ours, peers);
        }
        addTwoColumns(Keys.departures(), peers);
        for (Keys keys : scalars) {
          addHashes(keys, ours);
        }
      }
      List<IntSupplier> loops =
          rows.stream().flatMap(row -> Stream.of(row.theirs, row.ours)).distinct().toList();
      double[] times = Loops.time(loops);
      for (Row row : rows) {
        double time = times[loops.indexOf(row.ours)];
        double peer = times[loops.indexOf(row.theirs)];
        report.times(row.what, row.peer, "ns", time, peer, row.target);
      }
      report.atMost("allocation per record, scalar keys, plug-in", "bytes", allocation(), 0);
    }
  }

  private void addRanges(Keys keys, Ours ours, Peers peers) throws IOException {
    for (int partitions : PARTITIONS) {
      String what = "range, " + keys.name + ", " + partitions;
      Plan plan = Ours.rangePlan(keys, partitions);
      IntSupplier spark = peers.range(keys, partitions);
      double target = partitions < 64 ? 0 : partitions == 64 ? 4 : 2;
      rows.add(new Row(what, objects(plan, keys), "RangePartitioner", spark, target));
      if (partitions == 64) {
        IntSupplier bytes = Ours.router(plan.router(), keys.bytes, keys.bytes);
        rows.add(new Row(what + ", as bytes", bytes, "RangePartitioner", spark, target));
        rows.add(
            new Row(what + ", plug-in", plugIn(ours, plan, keys), "RangePartitioner", spark, 0));
      }
    }
  }

  private void addTwoColumns(Keys keys, Peers peers) {
    Object[] avro =
        keys.map(
            key ->
                new GenericRecordBuilder(DEPARTURE)
                    .set("origin", ((Departure) key).origin())
                    .set("date", ((Departure) key).date().toEpochMilli())
                    .build());
    for (int partitions : PARTITIONS) {
      String what = "range, two columns, " + partitions;
      Plan plan = Ours.rangePlan(keys, partitions);
      IntSupplier spark = peers.range(keys, partitions);
      String peer = "generated ordering";
      rows.add(new Row(what + ", Java record", objects(plan, keys), peer, spark, 2));
      rows.add(
          new Row(what + ", Avro", Ours.router(plan.router(), avro, keys.bytes), peer, spark, 2));
    }
  }

  private void addHashes(Keys keys, Ours ours) throws IOException {
    Plan sql = Plan.hash(KeyHash.SQL, KeySpec.WHOLE_KEY, HASH_PARTITIONS);
    IntSupplier murmur3 = Peers.murmur3(keys, HASH_PARTITIONS);
    String hashing = "sql hash, " + keys.name;
    IntSupplier alone = Ours.sqlHash(keys, HASH_PARTITIONS);
    rows.add(new Row(hashing + ", hash and modulo", alone, "Spark's Murmur3", murmur3, 1));
    rows.add(new Row(hashing, objects(sql, keys), "Spark's Murmur3", murmur3, 1));

    Plan kafka = Plan.hash(KeyHash.KAFKA, keys.spec, HASH_PARTITIONS);
    List<Rule> pins =
        keys.sampled.stream()
            .distinct()
            .limit(PINS)
            .map(key -> Rule.pin(Key.of(keys.spec, key), 0))
            .toList();
    Plan pinned = new Plan(keys.spec, HASH_PARTITIONS, kafka.base(), pins, null);
    IntSupplier murmur2 = Peers.murmur2(keys, HASH_PARTITIONS);
    String what = "1,000 pins, " + keys.name;
    rows.add(new Row(what, objects(pinned, keys), "Kafka's murmur2", murmur2, 0.5));
    rows.add(
        new Row(what + ", plug-in", plugIn(ours, pinned, keys), "Kafka's murmur2", murmur2, 0));
  }

  private static IntSupplier objects(Plan plan, Keys keys) {
    Decoding decoding = Decoding.NONE.withKeySerializer(keys.serializer);
    return Ours.router(plan.router(decoding), keys.objects, keys.bytes);
  }

  private IntSupplier plugIn(Ours ours, Plan plan, Keys keys) throws IOException {
    IntSupplier loop = ours.plugIn(plan, keys);
    scalarPlugIns.add(loop);
    return loop;
  }

  private double allocation() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long bytes = 0;
    for (IntSupplier loop : scalarPlugIns) {
      long before = threads.getCurrentThreadAllocatedBytes();
      Loops.sink += loop.getAsInt();
      bytes += threads.getCurrentThreadAllocatedBytes() - before;
    }
    return (double) bytes / scalarPlugIns.size() / Keys.ROUTED;
  }
}
