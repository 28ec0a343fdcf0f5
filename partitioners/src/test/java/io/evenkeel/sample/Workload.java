package io.evenkeel.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.key.Key;
import io.evenkeel.key.KeySpec;
import io.evenkeel.plan.Plan;
import io.evenkeel.plan.Router;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Records to plan from, and the truth about them, counted without the summary. */
final class Workload {
  static final KeySpec TEXT = KeySpec.parse("k string");

  private final List<Key> records;
  private final long[] counts;

  /** The counts are those of the distinct keys, in key order. */
  private Workload(List<Key> records, long[] counts) {
    this.records = records;
    this.counts = counts;
  }

  /** Records in a shuffled order, with each key as often as its count says. */
  static Workload of(Map<String, Integer> counts) {
    List<Key> records = new ArrayList<>();
    Map<Key, Integer> byKey = new TreeMap<>();
    counts.forEach((text, count) -> byKey.put(Key.of(TEXT, text), count));
    byKey.forEach((key, count) -> records.addAll(Collections.nCopies(count, key)));
    Collections.shuffle(records, new Random(1));
    return new Workload(records, byKey.values().stream().mapToLong(Integer::longValue).toArray());
  }

  /** From a resource with a header and rows of key and count. */
  static Workload read(String resource) {
    try (InputStream in = Workload.class.getResourceAsStream(resource)) {
      Map<String, Integer> counts = new TreeMap<>();
      new String(in.readAllBytes(), UTF_8)
          .lines()
          .skip(1)
          .map(line -> line.split(",", -1))
          .forEach(row -> counts.put(row[0], Integer.parseInt(row[1])));
      return of(counts);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Zipf with exponent 1; a key's name says nothing of its rank. */
  static Workload zipf(int keys, int records, long seed) {
    Random random = new Random(seed);
    double[] sums = new double[keys];
    for (int rank = 0; rank < keys; rank++) {
      sums[rank] = (rank == 0 ? 0 : sums[rank - 1]) + 1.0 / (rank + 1);
    }
    int[] byRank = new int[keys];
    for (int i = 0; i < records; i++) {
      byRank[~Arrays.binarySearch(sums, random.nextDouble() * sums[keys - 1])]++;
    }
    List<Integer> names = new ArrayList<>(IntStream.range(0, keys).boxed().toList());
    Collections.shuffle(names, random);
    Map<String, Integer> counts = new TreeMap<>();
    for (int rank = 0; rank < keys; rank++) {
      if (byRank[rank] > 0) {
        counts.put("key-" + names.get(rank), byRank[rank]);
      }
    }
    return of(counts);
  }

  List<Key> records() {
    return records;
  }

  KeySummary summarize(Strategy strategy) {
    KeySummary summary = strategy.newSummary();
    records.forEach(key -> summary.add(key, 10));
    return summary;
  }

  Plan plan(Strategy strategy) {
    return strategy.plan(summarize(strategy));
  }

  long[] loads(Plan plan) {
    Router router = plan.router();
    long[] loads = new long[plan.partitions()];
    records.forEach(key -> loads[router.partition(key)]++);
    return loads;
  }

  double skew(Plan plan) {
    return skew(loads(plan));
  }

  static double skew(long[] loads) {
    return Arrays.stream(loads).max().orElseThrow() / Arrays.stream(loads).average().orElseThrow();
  }

  /** The part of the records whose keys go elsewhere under the second plan. */
  double moved(Plan before, Plan after) {
    Router from = before.router();
    Router to = after.router();
    return records.stream().filter(k -> !from.partitionsOf(k).equals(to.partitionsOf(k))).count()
        / (double) records.size();
  }

  /** The least skew with whole keys. */
  double floor(int partitions) {
    return Math.max(
        1, Arrays.stream(counts).max().orElseThrow() * partitions / (double) records.size());
  }

  /** The least skew with whole keys in ranges. */
  double bestContiguous(int partitions) {
    long low = Arrays.stream(counts).max().orElseThrow();
    long high = records.size();
    while (low < high) {
      long cap = (low + high) / 2;
      int used = 1;
      long load = 0;
      for (long count : counts) {
        used += load + count > cap ? 1 : 0;
        load = load + count > cap ? count : load + count;
      }
      if (used <= partitions) {
        high = cap;
      } else {
        low = cap + 1;
      }
    }
    return low * partitions / (double) records.size();
  }
}
