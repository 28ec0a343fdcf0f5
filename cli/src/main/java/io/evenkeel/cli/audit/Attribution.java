package io.evenkeel.cli.audit;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.evenkeel.topic.internals.writers.CandidateRules;
import io.evenkeel.topic.internals.writers.PlacementRule;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Utils;

/**
 * Who wrote a topic, and how much of it.
 *
 * <p>On n partitions any rule explains one key in n by chance. So a rule is named only if it
 * explains far more than that of the distinct placements still unexplained. Chance blurs the shares
 * too: if murmur2 wrote 92% of 15 partitions and CRC32 8%, CRC32 explains 14%. A record that
 * several rules explain is therefore divided among them in proportion to their shares, again and
 * again until the shares settle (expectation maximisation).
 *
 * @param shares the largest first
 * @param unexplained the share of records that no named rule wrote
 * @param strays distinct placements that no named rule explains
 * @param isThin whether there were too few keys, or partitions, to tell one rule from another
 */
record Attribution(
    List<Share> shares,
    double unexplained,
    List<ConsumerRecord<byte[], byte[]>> strays,
    boolean isThin) {

  private static final int TRIAL_SIZE = 400;
  private static final int THIN = 12;

  /**
   * With no key split, a rule that explains less than this may be only a relative of the writer's.
   */
  private static final double NEARLY_ALL = 0.95;

  private static final int ROUNDS = 300;

  record Share(PlacementRule writer, double share) {}

  /**
   * Takes whether some key lies on two partitions, which is what shows that there are two writers.
   */
  static Attribution of(AuditScan scan, boolean hasSplitKeys) {
    if (scan.records == 0) {
      return new Attribution(List.of(), 0, List.of(), false);
    }
    List<ConsumerRecord<byte[], byte[]>> sample = scan.sample();
    // If one rule explains everything, all that matters is whether there are enough placements.
    List<ConsumerRecord<byte[], byte[]>> open =
        distinct(
            sample,
            scan.counterexamples,
            scan.unrefuted.isEmpty() ? Integer.MAX_VALUE : TRIAL_SIZE);
    if (!scan.unrefuted.isEmpty()) {
      PlacementRule fits = scan.unrefuted.get(0);
      boolean shown =
          fits.equals(scan.candidates.firstPlan())
              || CandidateRules.isBeyondChance(
                  open.size(), open.size(), scan.partitions, scan.candidates.all().indexOf(fits));
      return new Attribution(shown ? List.of(new Share(fits, 1)) : List.of(), 0, List.of(), !shown);
    } else if (open.size() < THIN) {
      return new Attribution(List.of(), 0, List.of(), true);
    }
    List<ConsumerRecord<byte[], byte[]>> all = List.copyOf(open);
    List<PlacementRule> named = new ArrayList<>();
    while (!open.isEmpty()) {
      Optional<PlacementRule> next =
          bestBeyondChance(scan, open.subList(0, Math.min(open.size(), TRIAL_SIZE)));
      if (next.isEmpty()) {
        break;
      }
      named.add(next.get());
      open.removeIf(next.get()::explains);
    }
    boolean isPartial =
        open.size() > (1 - NEARLY_ALL) * all.size()
            || (named.size() > 1
                && named.stream()
                    .anyMatch(
                        rule ->
                            rule.isNarrowerThan(scan.partitions) && !grewFrom(rule, named, scan)));
    if (isPartial && !hasSplitKeys) {
      return new Attribution(List.of(), 1, all, false);
    }
    double[] weights = settle(named, sample, open.isEmpty() ? 0 : 1.0 / scan.partitions);
    // What the sample missed is still at least one record.
    double oneRecord = 1.0 / scan.records;
    return new Attribution(
        IntStream.range(0, named.size())
            .mapToObj(i -> new Share(named.get(i), Math.max(weights[i], oneRecord)))
            .sorted(Comparator.comparingDouble(Share::share).reversed())
            .toList(),
        open.isEmpty() ? 0 : Math.max(weights[named.size()], oneRecord),
        open,
        false);
  }

  /**
   * Whether the topic is shown to have had only this rule's partitions: what no other named rule
   * explains came before the first record on any further partition, but for producers that heard
   * late.
   */
  static boolean grewFrom(PlacementRule rule, List<PlacementRule> named, AuditScan scan) {
    long grown = scan.firstTimeFrom(rule.partitions());
    List<ConsumerRecord<byte[], byte[]>> own =
        scan.sample().stream()
            .filter(
                record ->
                    named.stream().allMatch(other -> other.explains(record) == other.equals(rule)))
            .toList();
    return grown != Long.MAX_VALUE
        && own.stream().filter(record -> record.timestamp() <= grown).count()
            > NEARLY_ALL * own.size();
  }

  private static List<ConsumerRecord<byte[], byte[]>> distinct(
      List<ConsumerRecord<byte[], byte[]>> sample,
      List<ConsumerRecord<byte[], byte[]>> more,
      int limit) {
    Set<List<Integer>> seen = new HashSet<>();
    List<ConsumerRecord<byte[], byte[]>> distinct = new ArrayList<>();
    for (ConsumerRecord<byte[], byte[]> record :
        Stream.concat(sample.stream(), more.stream()).toList()) {
      int key = Utils.murmur2(record.key() == null ? new byte[0] : record.key());
      if (seen.add(List.of(key, Arrays.hashCode(record.value()), record.partition()))) {
        distinct.add(record);
      }
      if (distinct.size() == limit) {
        break;
      }
    }
    return distinct;
  }

  private static Optional<PlacementRule> bestBeyondChance(
      AuditScan scan, List<ConsumerRecord<byte[], byte[]>> trial) {
    List<PlacementRule> candidates = scan.candidates.withFewerPartitions();
    PlacementRule best = null;
    int mostHits = 0;
    for (int rank = 0; rank < candidates.size() && mostHits < trial.size(); rank++) {
      PlacementRule writer = candidates.get(rank);
      int reachable = 0;
      int hits = 0;
      for (ConsumerRecord<byte[], byte[]> record : trial) {
        reachable += record.partition() < writer.partitions() ? 1 : 0;
        hits += writer.explains(record) ? 1 : 0;
      }
      if (hits > mostHits
          && CandidateRules.isBeyondChance(hits, reachable, writer.partitions(), rank)) {
        best = writer;
        mostHits = hits;
      }
    }
    return Optional.ofNullable(best);
  }

  /** The writers' shares and, last, that of an unknown one who hits a given partition by chance. */
  private static double[] settle(
      List<PlacementRule> writers, List<ConsumerRecord<byte[], byte[]>> sample, double chance) {
    int unknown = writers.size();
    Map<BitSet, Long> patterns =
        sample.stream().collect(groupingBy(record -> explainers(writers, record), counting()));
    double[] shares = new double[unknown + 1];
    Arrays.fill(shares, 1.0 / shares.length);
    for (int round = 0; round < ROUNDS; round++) {
      double[] before = shares;
      double[] after = new double[shares.length];
      patterns.forEach(
          (pattern, count) -> {
            double total =
                before[unknown] * chance + pattern.stream().mapToDouble(i -> before[i]).sum();
            double scale = count / total / sample.size();
            pattern.stream().forEach(i -> after[i] += before[i] * scale);
            after[unknown] += before[unknown] * chance * scale;
          });
      shares = after;
    }
    return shares;
  }

  private static BitSet explainers(
      List<PlacementRule> writers, ConsumerRecord<byte[], byte[]> record) {
    BitSet explainers = new BitSet();
    for (int i = 0; i < writers.size(); i++) {
      explainers.set(i, writers.get(i).explains(record));
    }
    return explainers;
  }
}
